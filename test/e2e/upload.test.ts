import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

describe('uploads, links and people', () => {
  const stage = useStage();
  let folder;
  before(() => void (folder = mkdtempSync(join(tmpdir(), 'threadkeep-'))));
  after(() => rmSync(folder, { recursive: true }));

  async function open(attributes = '') {
    stage.site.routes['*'] = (_, response) => response.end(PNG);
    const page = shellPage(`allow-attachments ${attributes}`, '<main><h1>Shop</h1>');
    return Shell.open(
      stage,
      `${page}<script type="module">
        window.calls = [];
        document.querySelector('agent-chat').upload = (file, context) =>
          new Promise((give, fail) => calls.push({ ...context, give, fail }));
      </script>`,
    );
  }

  async function attach(chat, ...names) {
    for (const name of names) writeFileSync(join(folder, name), PNG);
    const input = await chat.page.waitForSelector('>>> message-input >>> input[type=file]');
    await input.uploadFile(...names.map((name) => join(folder, name)));
  }

  async function audit(chat) {
    await chat.page.evaluate(axe.source);
    const { violations } = await chat.run(() =>
      globalThis.axe.run({ resultTypes: ['violations'] }),
    );
    expect(violations.map(({ id }) => id)).to.eql([]);
  }

  const says = (chat, words) =>
    until(() => chat.run((_, words) => textIn(find('message-input')).includes(words), words));

  it('shows progress, cancels, retries, and sends the URL', async () => {
    const chat = await open();
    await attach(chat, 'a.png', 'b.zip', 'c.png');
    await until(() => chat.run(() => calls.length === 3));
    await chat.run(() => (calls[0].onProgress(0.4), calls[1].fail(new Error('HTTP 500'))));
    await until(() => chat.run(() => find('progress')?.value === 0.4));
    await says(chat, 'b.zip could not be uploaded. HTTP 500');
    await audit(chat);
    await chat.press('Cancel the upload of c.png');
    await until(() => chat.run(() => calls[2].signal.aborted));
    await chat.press('Upload b.zip again');
    await chat.focuses('Message');
    await chat.ask('Look');
    await says(chat, 'will be sent once');
    await chat.run(() => (calls[0].give({ url: '/files/a' }), calls[3].give({ url: '/files/b' })));
    const reply = await stage.model.next();
    reply.text('Seen').end();
    const { origin } = stage.site;
    expect(reply.body.messages[0].content.slice(1)).to.eql([
      { type: 'image_url', image_url: { url: `${origin}/files/a` } },
      { type: 'text', text: `[Attached file "b.zip": ${origin}/files/b ]` },
    ]);
    await chat.shows('Seen');
    await (await chat.reload()).sees(`a[part=file][href$="/files/b"]`);
    await chat.sees('[part=load-image]');
    expect(stage.site.requested).not.to.include('/files/a');
    await chat.press('Load image');
    await until(() => stage.site.requested.includes('/files/a'));
  });

  it('shows who wrote and who is typing, and links only to the web', async () => {
    const chat = await open(`image-origins="${stage.site.origin}"`);
    await chat.run(async (chat) => {
      const link = (url, mediaType) => ({ type: 'uri', url, mediaType, name: url });
      const unsafe = [link('java\tscript:alert(1)'), link('data:text/html,a', 'image/png')];
      const author = { name: 'Support', avatar: '/faces/1' };
      window.seen = [];
      chat.renderers = { blocks: { card: (_, { message }) => void seen.push(message) } };
      const card = { type: 'custom', name: 'card', data: {} };
      await chat.appendMessages([
        { role: 'assistant', author, contents: [link('/files/a', 'image/png'), ...unsafe] },
        { role: 'assistant', id: 'row-7', metadata: { trace: 1 }, contents: [card] },
        { role: 'assistant', author: { name: 'Odd', avatar: 'javascript:1' }, contents: unsafe },
      ]);
      chat.typing = { name: '<b>Billing</b>', avatar: '/faces/2' };
    });
    await until(() =>
      chat.run(() => /<b>Billing<.b> is typing/.test(find('.announcer').textContent)),
    );
    await chat.shows('<b>Billing</b> is typing');
    const urls = (selector) =>
      chat.run((_, each) => findAll(each).map((e) => new URL(e.src ?? e.href).pathname), selector);
    expect(await urls('.scroller img')).to.eql(['/faces/1', '/files/a', '/faces/2']);
    expect(await urls('.scroller a')).to.eql([]);
    expect(await chat.run(() => seen.at(-1))).to.deep.include({
      id: 'row-7',
      metadata: { trace: 1 },
    });
    await audit(chat);
    await chat.run((chat) => (chat.typing = undefined));
    await until(async () => (await chat.count('is typing')) === 0);
  });
});
