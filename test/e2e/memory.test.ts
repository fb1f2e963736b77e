import { expect } from 'chai';
import { until } from '../support/builders.js';
import { useStage } from './support/stage.js';

const BEGINS = 'The assistant no longer sees the messages above';
const page = (attributes) => `<script type="module" src="/dist/threadkeep.js"></script>
  <agent-boundary endpoint="/v1/chat/completions" ${attributes}>
    <message-list style="height: 400px"></message-list><message-input></message-input>
  </agent-boundary>`;

describe('the edge of the model’s memory', () => {
  const stage = useStage();

  async function answer(chat, words) {
    (await stage.model.next()).text(words).end();
    await chat.shows(words);
    await chat.becomes('idle');
  }

  for (const attributes of ['', 'redact']) {
    it(`is shown with its lost files, after a reload and in a second tab ${attributes}`, async () => {
      const chat = await stage.open(page(`history-budget="150" ${attributes}`));
      await chat.run((boundary) => {
        const blob = new Blob(['x '.repeat(250)], { type: 'text/plain' });
        return boundary.send([{ type: 'data', name: 'big.txt', blob }]);
      });
      await answer(chat, 'a'.repeat(60));
      await chat.ask('Two');
      await answer(chat, 'b'.repeat(60));
      await chat.shows('Two The assistant no longer has: big.txt');
      expect(await chat.count(BEGINS)).to.equal(0);
      await chat.ask('Three');
      await answer(chat, 'c'.repeat(60));
      for (const tab of [await chat.reload(), await stage.open()]) {
        await tab.page.bringToFront();
        await tab.shows(`${BEGINS} Two`);
        expect(await tab.text()).to.match(/a{60} The assistant no longer has: big\.txt/);
        await tab.shows('Three This chat is too long');
      }
    });
  }

  it('is found by paging back, though the newest turn has then left the window', async () => {
    const chat = await stage.open(page('history-budget="1400"'));
    await chat.run((boundary) => {
      const say = (role, text) => ({ role, contents: [{ type: 'text', text }] });
      const exchange = (_, n) => [say('user', `Q${1000 + n}`), say('assistant', `A${1000 + n}`)];
      return boundary.appendMessages(Array.from({ length: 150 }, exchange).flat());
    });
    await chat.ask('Last');
    await answer(chat, 'Done');
    await until(async () => {
      await chat.run(() => void (find('[part=scroller]').scrollTop = 0));
      return (await chat.text()).includes('Q1009');
    });
    expect(await chat.text())
      .to.include(`${BEGINS} Q1010`)
      .and.not.include('Done');
  });
});
