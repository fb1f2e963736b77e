import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';

describe('<agent-chat>', () => {
  const stage = useStage();
  const open = (body, options?) => Shell.open(stage, body, options);
  const BUBBLE = shellPage('layout="bubble"', '<p>Shop</p><a href="/">Home</a>');

  /** Asks in a bubble, and closes it while the reply is under way. */
  async function askAndClose() {
    const chat = await open(BUBBLE);
    await chat.click('.launcher');
    await chat.becomes('idle');
    await chat.ask('Hello');
    const reply = (await stage.model.next()).text('Half');
    await chat.shows('Half');
    await chat.keys('Escape');
    await chat.focuses('Open chat');
    return { chat, reply };
  }

  it('fills a page that has no CSS, takes no focus, and sends a suggestion', async () => {
    const chat = await open(shellPage(`heading="Help" suggestions='["Where is my order?"]'`));
    await chat.sees('.suggestion');
    expect(await chat.focused()).to.equal('body');
    expect((await chat.box('.panel')).height).to.equal(704);
    expect(await chat.run(() => document.documentElement.scrollHeight)).to.equal(720);
    await chat.click('.suggestion');
    const reply = await stage.model.next();
    expect(reply.lines).to.eql(['user: Where is my order?']);
    reply.text('On its ');
    await chat.focuses('Message');
    await chat.reload();
    reply.text('way.').end();
    await chat.shows('On its way.');
    await chat.lists(['Where is my order?']);
    expect(await chat.isVisible('.suggestion')).to.equal(false);
    expect(await chat.run(() => findAll('[style]').length)).to.equal(0);
  });

  it('has a sidebar or an overlay by its own width', async () => {
    const chat = await open(shellPage('', '<style>.narrow { width: 400px }</style>'));
    await chat.seed([['Lisbon', 'Take the tram.']]);
    await chat.sees('.row');
    await chat.run((chat) => chat.classList.add('narrow'));
    await until(async () => !(await chat.isVisible('nav')));
    await chat.click('.threads-toggle');
    await chat.sees('.overlay');
    await chat.keys('Tab');
    await chat.focuses('New chat');
    await chat.keys('Escape');
    await chat.focuses('Chats');
    await chat.keys('Enter');
    await chat.click('.row .open');
    await chat.shows('Take the tram.');
    expect(await chat.isVisible('nav')).to.equal(false);
    expect(await chat.focused()).to.be.oneOf(['Message', 'Chats']);
  });

  describe('as a bubble', () => {
    it('moves nothing, reads no thread and loads no Markdown while closed', async () => {
      const first = await open(shellPage(), { path: '/first' });
      await first.ask('Hello');
      (await stage.model.next()).text('**Hi**').end();
      await first.sees('strong');
      const needed = stage.site.requested.splice(0);
      await first.page.close();
      const watch = `<script>
        seen = [];
        new PerformanceObserver((list) => seen.push(...list.getEntries().map((e) => e.entryType)))
          .observe({ type: 'layout-shift', buffered: true });
        addEventListener('threadkeep-restore', () => seen.push('restore'));
      </script>`;
      const chat = await open(`${shellPage('layout="bubble"', watch)}<p>After</p>`);
      await chat.page.waitForNetworkIdle({ idleTime: 200 });
      const isMarkdown = (path) => path.includes('/markdown-');
      expect(needed.some(isMarkdown)).to.equal(true);
      expect(stage.site.requested.some(isMarkdown)).to.equal(false);
      expect(await chat.run(() => globalThis.seen)).to.eql([]);
      await chat.click('.launcher');
      await chat.sees('strong');
    });

    it('takes focus when opened, stays open on the next page without it, and gives it back', async () => {
      const chat = await open(BUBBLE);
      await chat.click('.launcher');
      await chat.focuses('Message');
      await chat.reload();
      await chat.sees('textarea');
      expect(await chat.focused()).to.equal('body');
      await chat.click('textarea');
      await chat.keys('Escape');
      await chat.focuses('Open chat');
      await chat.reload();
      expect(await chat.attribute('open')).to.equal(null);
    });

    it('returns focus to the host’s button, and leaves it with a visitor who is typing', async () => {
      const controls = `<input aria-label="Find">
        <button id="help" onclick="document.querySelector('agent-chat').open = true">Help</button>`;
      const chat = await open(shellPage('layout="drawer"', controls));
      await chat.run((chat) => {
        globalThis.seen = [];
        chat.addEventListener('threadkeep-toggle', ({ detail }) =>
          globalThis.seen.push(detail.open),
        );
      });
      await chat.click('#help');
      await chat.focuses('Message');
      await chat.keys('Escape');
      await chat.focuses('Help');
      await chat.click('input');
      await chat.run((chat) => (chat.open = true));
      await chat.sees('textarea');
      expect(await chat.focused()).to.equal('Find');
      expect(await chat.run(() => globalThis.seen)).to.eql([true, false, true]);
    });

    it('marks a reply that ends while it is closed, until it is opened', async () => {
      const { chat, reply } = await askAndClose();
      expect(await chat.isVisible('.unread')).to.equal(false);
      reply.end();
      await chat.sees('.unread');
      await chat.reload();
      await chat.sees('.unread');
      await chat.click('.launcher');
      await chat.shows('Half');
      await chat.focuses('Message');
      await chat.keys('Escape');
      await chat.focuses('Open chat');
      expect(await chat.isVisible('.unread')).to.equal(false);
      await until(async () => !(await chat.dump()).includes('record/unread'));
      await chat.reload();
      expect(await chat.isVisible('.unread')).to.equal(false);
    });

    it('marks a reply that ends on the next page', async () => {
      const { chat, reply } = await askAndClose();
      await chat.reload();
      expect(await chat.isVisible('.unread')).to.equal(false);
      reply.end();
      await chat.sees('.unread');
    });

    it('marks a reply that ends on a page with no chat', async () => {
      const { chat, reply } = await askAndClose();
      await until(async () => (await chat.dump()).includes('record/unread'));
      stage.site.routes['/away'] = 'Away';
      await chat.page.goto(`${stage.site.origin}/away`);
      const isRunning = () => chat.run(async () => (await navigator.locks.query()).held.length > 0);
      expect(await isRunning()).to.equal(true);
      reply.end();
      await until(async () => !(await isRunning()));
      await chat.goto(stage.site.origin);
      await chat.sees('.unread');
    });

    it('fills a phone’s screen, keeps Tab inside, and stays above the keyboard', async () => {
      const chat = await open(BUBBLE, { width: 360, height: 640 });
      await chat.click('.launcher');
      await chat.focuses('Message');
      await chat.settled();
      expect(await chat.box('.panel')).to.include({ x: 0, y: 0, width: 360, height: 640 });
      // As with any modal dialog, Tab passes through the browser's own controls on its way round.
      await chat.keys('Tab', 'Tab', 'Tab');
      await chat.focuses('Chats');
      // A desktop browser has no on-screen keyboard, so this says what a phone's would.
      await chat.run(() => {
        Object.defineProperties(visualViewport, {
          height: { value: 340 },
          offsetTop: { value: 20 },
        });
        visualViewport.dispatchEvent(new Event('resize'));
      });
      expect(await chat.box('.panel')).to.include({ y: 20, height: 340 });
    });
  });

  it('passes settings on, exports parts, and lets the page’s CSS reach rendered nodes', async () => {
    const css = `<style>
      .card { color: rgb(1, 2, 3) }
      agent-chat::part(composer) { border-top-width: 5px }
    </style>`;
    const attributes = `allow-attachments accept=".txt" max-file-size="9" placeholder="Ask"
      dictation read-aloud image-origins="https://a.example"`;
    const chat = await open(shellPage(attributes, css));
    const passed = await chat.run(() => {
      const { allowAttachments, accept, maxFileSize, placeholder, dictation } =
        find('message-input');
      const { readAloud, imageOrigins } = find('message-list');
      return [
        allowAttachments,
        accept,
        maxFileSize,
        placeholder,
        dictation,
        readAloud,
        imageOrigins,
      ];
    });
    expect(passed).to.eql([true, '.txt', 9, 'Ask', true, true, 'https://a.example']);
    await chat.run((chat) => {
      const card = ({ data }) =>
        Object.assign(document.createElement('p'), { className: 'card', textContent: data });
      chat.renderers = { blocks: { card } };
      const contents = [{ type: 'custom', name: 'card', data: 'Sunny' }];
      return chat.appendMessages([{ id: 'm', role: 'assistant', contents }]);
    });
    await chat.shows('Sunny');
    const styles = await chat.run(() => [
      getComputedStyle(find('.card')).color,
      getComputedStyle(find('.composer')).borderTopWidth,
    ]);
    expect(styles).to.eql(['rgb(1, 2, 3)', '5px']);
    await chat.run((chat) => chat.newThread());
    await until(() => chat.run((chat) => chat.childElementCount === 0));
  });

  it('says when sync fails, and when nothing can be stored', async () => {
    const chat = await open(shellPage('remote="/missing"'));
    await chat.sees('.sync.error');
    expect(await chat.isVisible('.storage-note')).to.equal(false);
    const blocked = `<script>
      IDBFactory.prototype.open = () => { throw new DOMException('No', 'SecurityError'); };
    </script>`;
    const other = await open(shellPage('', blocked), { path: '/blocked' });
    await other.sees('.storage-note');
    await other.ask('Hello');
    await other.lists(['Hello']);
  });

  it('follows the page’s language', async () => {
    const chat = await open(shellPage('lang="de"'));
    await chat.shows('Wie kann ich helfen?');
    await chat.press('Neuer Chat');
  });
});
