import { expect } from 'chai';
import { until } from '../../support/builders.js';
import { chatPage } from '../support/site.js';
import { useStage } from '../support/stage.js';

describe('a reply', () => {
  const stage = useStage();

  async function midReply(attributes = '') {
    const chat = await stage.open(chatPage(attributes));
    await chat.ask('Tell me');
    const reply = (await stage.model.next()).text('alpha ');
    await chat.shows('alpha');
    return { chat, reply };
  }

  it('goes on through a reload, with one request', async () => {
    const { chat, reply } = await midReply();
    expect(await chat.attribute('mode')).to.equal('worker');
    const reloading = chat.reload();
    reply.text('beta ');
    await reloading;
    await chat.shows('alpha beta');
    expect(await chat.attribute('status')).to.equal('streaming');
    reply.text('gamma').end();
    await chat.becomes('idle');
    await chat.shows('alpha beta gamma');
    expect([await chat.count('alpha'), await chat.count('Tell me'), await chat.draft()]).to.eql([
      1,
      1,
      '',
    ]);
    expect(stage.model.requests).to.have.length(1);
  });

  it('is there after a visit to another page', async () => {
    const { chat, reply } = await midReply();
    stage.site.routes['/other'] = '<p>Elsewhere';
    await chat.page.goto(`${stage.site.origin}/other`);
    reply.text('omega').end();
    await chat.run(() => history.back());
    await until(() =>
      chat.text().then(
        (text) => text.includes('alpha omega'),
        () => false,
      ),
    );
    await chat.becomes('idle');
    expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha omega']);
    expect(stage.model.requests).to.have.length(1);
  });

  it('can be stopped after a reload, and nothing restarts', async () => {
    const { chat, reply } = await midReply();
    await (await chat.reload()).press('Stop');
    await until(() => reply.isClosed);
    await chat.becomes('idle');
    expect(await (await chat.reload()).history()).to.eql(['user: Tell me', 'assistant: alpha ']);
    expect(stage.model.requests).to.have.length(1);
  });

  it('keeps its question and partial text without a worker, and Retry works', async () => {
    const { chat } = await midReply('worker="off"');
    expect(await chat.attribute('mode')).to.equal('page');
    await until(async () => (await chat.dump()).includes('alpha'));
    await (await chat.reload()).shows('interrupted');
    expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha ']);
    await chat.press('Retry');
    const again = await stage.model.next();
    expect(again.lines).to.eql(['user: Tell me']);
    again.text('whole').end();
    await chat.shows('whole');
    expect(await chat.count('Tell me')).to.equal(1);
  });

  for (const worker of ['', 'worker="off"']) {
    it(`shows live in a second tab, which can stop it ${worker}`, async () => {
      const { reply } = await midReply(worker);
      const second = await stage.open();
      reply.text('beta');
      await second.shows('alpha beta');
      await second.ask('Me too');
      await second.shows('Withdraw');
      await second.press('Stop');
      await until(() => reply.isClosed);
      const next = await stage.model.next();
      expect(next.lines).to.eql(['user: Tell me', 'assistant: alpha beta', 'user: Me too']);
      next.text('gamma').end();
      await second.becomes('idle');
      expect(await second.draft()).to.equal('');
    });

    it(`is one of two sent at the same moment, and the other waits for it ${worker}`, async () => {
      const tabs = [await stage.open(chatPage(worker)), await stage.open()];
      const send = (boundary, text) => boundary.send(text).catch(({ code }) => code);
      const outcomes = await Promise.all(tabs.map((tab, index) => tab.run(send, `From ${index}`)));
      expect(outcomes).to.eql([true, true]);
      const first = await stage.model.next();
      first.text('One').end();
      const second = await stage.model.next();
      second.text('Two').end();
      const asked = [first.lines.at(-1), second.lines.at(-1)];
      expect(asked).to.have.members(['user: From 0', 'user: From 1']);
      for (const tab of tabs) {
        await tab.shows('Two');
        await tab.becomes('idle');
        expect(await tab.history()).to.eql([
          asked[0],
          'assistant: One',
          asked[1],
          'assistant: Two',
        ]);
      }
    });
  }

  it('written by the host is shown, and restored after a reload', async () => {
    const chat = await stage.open(chatPage());
    await chat.run(async (boundary) => {
      await boundary.appendUserMessage({
        role: 'user',
        contents: [{ type: 'text', text: 'Mine' }],
      });
      await boundary.appendUpdate({ contents: [{ type: 'text', text: 'By hand' }] });
    });
    await chat.shows('By hand');
    await chat.run((boundary) => boundary.completeTurn());
    await (await chat.reload()).shows('By hand');
    expect(stage.model.requests).to.eql([]);
  });
});
