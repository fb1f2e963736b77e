import { expect } from 'chai';
import { until } from '../support/builders.js';
import { chatPage } from './support/site.js';
import { useStage } from './support/stage.js';
import { click, converse, element, texts } from './support/visitor.js';

const TRIGGERS = `<script type="module">
  const items = [{ id: 'o-1', label: 'Blue' }, { id: 'o-2', label: 'Blue kettle' }];
  document.querySelector('message-input').triggers = [{ character: '@', search: () => items }];
</script>`;

describe('Writing a message', () => {
  const stage = useStage();
  const lists = (chat, selector, expected) =>
    until(async () => (await texts(chat, selector)).join() === expected).catch(async (error) => {
      expect((await texts(chat, selector)).join()).to.equal(expected);
      throw error;
    });
  const edited = (chat) => chat.run(() => findAll('.editor textarea').map(({ value }) => value));

  async function chord({ page }, ...keys) {
    for (const key of keys) await page.keyboard.down(key);
    for (const key of keys.reverse()) await page.keyboard.up(key);
  }

  /** Browsers do not let a script put files in these events' constructors alike. */
  const give = (chat, selector, type, files) =>
    chat.run(
      (_, selector, type, files) => {
        const data = new DataTransfer();
        for (const [name, text] of Object.entries(files)) data.items.add(new File([text], name));
        const event = new Event(type, { bubbles: true, composed: true, cancelable: true });
        find(selector).dispatchEvent(
          Object.assign(event, { clipboardData: data, dataTransfer: data }),
        );
      },
      ...[selector, type, files],
    );

  it('keeps a mention’s id through undo, redo, cut and paste', async () => {
    const chat = await stage.open(chatPage('', TRIGGERS));
    const holds = async (text, ...ids) => {
      await until(async () => (await chat.draft()) === text);
      const parts = await chat.run(({ conversation }) => conversation.draft.files);
      expect(parts.map(({ data }) => data.id)).to.eql(ids);
    };
    await element(chat, '[role=combobox]');
    await chat.type('@Blue');
    await lists(chat, '[role=option]', 'Blue,Blue kettle');
    await chat.page.keyboard.press('Tab');
    await holds('@Blue ', 'o-1');
    await chord(chat, 'Control', 'z');
    await holds('@Blue');

    await chord(chat, 'Control', 'a');
    await chat.type('请退回@Blue ke');
    await lists(chat, '[role=option]', 'Blue kettle');
    await chat.type('\n');
    await holds('请退回@Blue kettle ', 'o-2');
    await chord(chat, 'Control', 'z');
    await holds('请退回@Blue ke');
    await chord(chat, 'Control', 'Shift', 'Z');
    await holds('请退回@Blue kettle ', 'o-2');
    await chord(chat, 'Control', 'a');
    await chord(chat, 'Control', 'x');
    await holds('');
    await chord(chat, 'Control', 'v');
    await holds('请退回@Blue kettle ', 'o-2');

    // This search offers everything, and yet Enter sends a sentence that has gone on.
    await chat.ask('to @home now');
    const { messages } = (await stage.model.next()).body;
    expect(JSON.stringify(messages)).to.contain('to @home now').and.contain('o-2');
  });

  it('quotes what is selected in an answer, by mouse or keyboard', async () => {
    const chat = await stage.open(chatPage());
    const table = '| Size | Cost |\n|-|-|\n| S | $x^2$ |';
    await converse(
      stage,
      chat,
      'Terms?',
      `Returns are **free** here.\n\n${table}\n\n\`\`\`js\na\n  b\n\`\`\`\n\nDone`,
    );
    await element(chat, 'math');
    await (await element(chat, '.answer p:first-of-type strong')).click({ count: 2 });
    await click(chat, '[part~=quote]');
    await lists(chat, '.composer blockquote', 'free');
    await element(chat, 'textarea:focus');

    await chat.run(() => {
      const answer = find('.answer');
      find('.scroller').focus();
      getSelection().setBaseAndExtent(find('.question'), 0, answer, answer.childNodes.length);
    });
    await element(chat, '[part~=quote]');
    await chat.page.keyboard.press('Tab');
    await chat.page.keyboard.press('Enter');
    const passage = 'Returns are free here.\nSize | Cost\nS | $x^2$\na\n  b\nDone';
    await lists(chat, '.composer blockquote', `free,${passage}`);
    await chat.run(() => find('.composer .quotation button').click());
    await chat.type('Why?');
    await until(async () => (await chat.dump()).includes('Why?'));
    await lists(await chat.reload(), '.composer blockquote', passage);

    const { lines } = await converse(stage, chat, '', 'Because');
    expect(lines.at(-1)).to.equal(`user: ${passage.replace(/^/gm, '> ')}\n\nWhy?`);
    await lists(chat, '.composer blockquote', '');
    await lists(await chat.reload(), '.question blockquote', passage);
  });

  it('keeps an Edit box through a new answer, and gives it pasted and dropped files', async () => {
    const chat = await stage.open(chatPage());
    await converse(stage, chat, 'First', 'One');
    await converse(stage, chat, 'Second', 'Two');
    await chat.press('Edit');
    await element(chat, '.editor textarea:focus');
    await chat.page.keyboard.type(' thoughts');
    const regenerate = async (at, words) => {
      await chat.run(
        ({ conversation }, at) =>
          void conversation.regenerate(conversation.state.turns[at].turn.id),
        at,
      );
      (await stage.model.next()).text(words).end();
      await chat.shows(words);
      await chat.becomes('idle');
      expect(await edited(chat)).to.eql(['Second thoughts']);
    };
    await regenerate(1, 'Deux');
    await element(chat, '.turn .editor');
    await regenerate(0, 'Un');
    await chat.shows('not in view');

    await give(chat, '.editor textarea', 'paste', { 'a.txt': 'Pasted' });
    await give(chat, '.editor', 'drop', { 'B.TXT': 'Dropped', 'c.pdf': '' });
    await lists(chat, '.chip bdi', 'a.txt,B.TXT');
    await lists(chat, '.editor [role=alert]', 'c.pdf is empty.');
    await lists(await chat.reload(), '.editor .chip bdi', 'a.txt,B.TXT');
    await click(chat, '.editor .primary');
    const reply = await stage.model.next();
    expect(JSON.stringify(reply.body.messages)).to.match(
      /First.*One.*Second thoughts.*Pasted.*Dropped/,
    );
    reply.text('Three').end();
    await chat.shows('Three');
    await until(async () => (await edited(chat)).length === 0);
  });

  it('has stored a file by the time that it shows it', async () => {
    const chat = await stage.open(chatPage());
    await chat.run(() => {
      const root = find('message-input').shadowRoot;
      const reload = () => root.querySelector('.chip') && location.reload();
      new MutationObserver(reload).observe(root, { childList: true, subtree: true });
    });
    const reloaded = chat.page.waitForNavigation();
    await chat.run(() => {
      const data = new DataTransfer();
      data.items.add(new File(['x'.repeat(2 ** 20)], 'long.txt'));
      Object.assign(find('[type=file]'), { files: data.files }).dispatchEvent(new Event('change'));
    });
    await reloaded;
    await lists(chat, '.chip bdi', 'long.txt');
  });
});
