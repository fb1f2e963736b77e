import { expect } from 'chai';
import { z } from 'zod';
import { engine } from '../../scripts/browsers.js';
import { contentsOf } from '../../src/model/content.js';
import { createId } from '../../src/model/ids.js';
import { toNodeListener } from '../../src/server/node-listener.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { formHandler, scriptedClient } from '../server/form/support.js';
import { createRandom } from '../simulation/random.js';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';
import { enter, makeForm } from './support/zod-forms.js';

/** Each form has every kind of field, so a few go far. */
const SEEDS = Array.from({ length: Number(process.env.THREADKEEP_FORMS ?? 6) }, (_, n) => n + 1);

function formOf(seed: number, offset: string) {
  const form = makeForm(createRandom(seed), offset);
  // Zod lists a field that has a default as required in one of these, and not in the other.
  const json = z.toJSONSchema(form.schema, { io: seed % 2 ? 'input' : 'output' });
  return {
    ...form,
    tool: { name: `form${seed}`, responseSchema: JSON.parse(JSON.stringify(json)) },
  };
}

/** Its source is run in the page, where the compiler's helper for names is missing. */
const entering = (card: string, steps) =>
  `{ const __name = (named) => named; (${enter})(${card}, ${JSON.stringify(steps)}) }`;

describe('A form made from a Zod schema is parsed by Zod to what was entered', () => {
  const stage = useStage();

  it('with script', async () => {
    const chat = await Shell.open(stage, shellPage(''));
    await chat.page.emulateTimezone('Asia/Kolkata');
    for (const seed of SEEDS) {
      const { schema, steps, value, tool } = formOf(seed, '+05:30');
      await chat.run((chat, tool) => void (chat.tools = [tool]), tool);
      await chat.run((chat) => chat.send('Go'));
      (await stage.model.next()).call(`c${seed}`, tool.name, {}).end('tool_calls');
      await chat.sees('[part~=respond]:enabled');
      await chat.run(() => void (window.card = find('.asking')));
      await chat.page.evaluate(entering('window.card', steps));
      await chat.press('Submit');
      const reply = await stage.model.next();
      const answer = JSON.parse(reply.lines.at(-1).replace('tool: ', ''));
      expect(schema.parse(answer), `seed ${seed}`).to.eql(value);
      reply.text(`Thanks ${seed}.`).end();
      await chat.shows(`Thanks ${seed}.`);
      await chat.becomes('idle');
    }
  });

  // Puppeteer turns script off only in Chromium.
  (engine === 'chromium' ? it : it.skip)('with no script', async () => {
    const forms = SEEDS.map((seed) => formOf(seed, '+00:00'));
    const [client, root] = [scriptedClient(), createId()];
    const repository = new MemoryThreadRepository({ root: () => root });
    const tools = forms.map(({ tool }) => tool);
    const handler = formHandler({ repository, client, tools, identify: () => 'ann' });
    stage.site.routes['/form'] = toNodeListener(handler);
    const { page } = await stage.tab();
    await page.setJavaScriptEnabled(false);
    const press = (selector) =>
      page.evaluate((selector) => document.querySelector(selector).click(), selector);
    const has = (selector) =>
      until(() =>
        page
          .evaluate(
            (selector) => document.readyState === 'complete' && !!document.querySelector(selector),
            selector,
          )
          .catch(() => false),
      );
    for (const { schema, steps, value, tool } of forms) {
      await page.goto(`${stage.site.origin}/form?thread=${tool.name}`);
      await page.evaluate(() => void (document.querySelector('textarea').value = 'Go'));
      await press('.send');
      (await client.next()).call('c', tool.name).end();
      await has('[part~=respond]:enabled');
      await page.evaluate(entering('document.querySelector(".asking")', steps));
      await press('[part~=respond]');
      const reply = await client.next();
      const [{ result }] = contentsOf(reply.request.messages, 'tool-result');
      expect(schema.parse(result), tool.name).to.eql(value);
      reply.say('Thanks.').end();
      // A page that was asked for during the reply states no status, and is complete at its end.
      await has('.answered');
      expect(await page.evaluate(() => document.body.innerText)).to.include('Thanks.');
    }
  });
});
