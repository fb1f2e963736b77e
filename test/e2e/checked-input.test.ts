import { expect } from 'chai';
import { chatPage } from './support/site.js';
import { useStage } from './support/stage.js';

describe('What the built package checks before it acts or stores', () => {
  const stage = useStage();

  it('has the worker refuse a call that does not fit, and mask a password by its key', async () => {
    const tools = `<script type="module">
      window.seen = [];
      document.querySelector('agent-boundary').tools = [{
        name: 'refund',
        parameters: { properties: { amount: { type: 'number', minimum: 1, maximum: 50 } } },
        needsApproval: (input) => seen.push(input) > 0,
        execute: (input) => seen.push(input),
      }];
    </script>`;
    const chat = await stage.open(chatPage('redact="secret"', tools));
    await chat.ask('Refund me');
    const input = { amount: '-999', password: 'hunter2secret' };
    (await stage.model.next()).call('c1', 'refund', input).end('tool_calls');
    const reply = await stage.model.next();
    expect(reply.headers.referer).to.include('threadkeep-worker.js');
    expect(reply.lines.at(-1)).to.match(/not run.*\namount: /);
    reply.text('Sorry').end();
    await chat.shows('Sorry');
    await chat.becomes('idle');
    expect(await chat.run(() => window.seen)).to.eql([]);
    expect(await chat.dump())
      .to.include('-999')
      .and.not.include('hunter2secret');
  });

  it('refuses an update with a part of an unknown type, by its name', async () => {
    const chat = await stage.open(chatPage());
    const refusal = await chat.run(async (boundary) => {
      await boundary.appendUserMessage({ role: 'user', contents: [{ type: 'text', text: 'Hi' }] });
      const update = { contents: [{ type: 'widget' }] };
      return boundary.appendUpdate(update).catch(({ code, detail }) => `${code}: ${detail}`);
    });
    expect(refusal).to.match(/^invalid: .*"widget"/);
  });
});
