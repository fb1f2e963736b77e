import { expect } from 'chai';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '../support/builders.js';
import { chatPage } from './support/site.js';
import { useStage } from './support/stage.js';
import { beginReply, click, converse, drawn, element, texts } from './support/visitor.js';

describe('the composer', () => {
  const stage = useStage();
  let folder;
  before(async () => {
    folder = await mkdtemp(join(tmpdir(), 'threadkeep-files-'));
    await mkdir(join(folder, 'photos'));
    await writeFile(join(folder, 'notes.txt'), 'In the notes');
    await writeFile(join(folder, 'dropped.txt'), 'In the drop');
    await writeFile(join(folder, 'large.png'), Buffer.alloc(11 * 2 ** 20));
  });
  after(() => rm(folder, { recursive: true }));

  const attached = (chat) => texts(chat, '[part=attachment] bdi');
  const holds = (chat, count) => until(async () => (await attached(chat)).length === count);

  async function pick(chat, ...names) {
    const [chooser] = await Promise.all([chat.page.waitForFileChooser(), click(chat, '.attach')]);
    await chooser.accept(names.map((name) => join(folder, name)));
  }

  async function drop(chat, selector, name) {
    const point = await (await chat.page.$(selector)).clickablePoint();
    const data = { items: [], files: [join(folder, name)], dragOperationsMask: 1 };
    await chat.page.mouse.dragEnter(point, data);
    await chat.page.mouse.dragOver(point, data);
    await chat.page.mouse.drop(point, data);
  }

  async function pastePicture(chat) {
    await chat.type('');
    await chat.run(async () => {
      const canvas = new OffscreenCanvas(2, 2);
      canvas.getContext('2d');
      const picture = await canvas.convertToBlob();
      await navigator.clipboard.write([new ClipboardItem({ 'image/png': picture })]);
    });
    await chat.page.keyboard.press('v', { commands: ['Paste'] });
  }

  it('refuses an 11 MiB file, and keeps the rest through an edit and a reload', async () => {
    const chat = await stage.open(chatPage());
    await chat.type('Read this');
    await pick(chat, 'large.png', 'notes.txt');
    await holds(chat, 1);
    expect(await texts(chat, '[part=refusal]')).to.eql([
      'large.png is too large. The limit is 10 MB.',
    ]);
    expect([await chat.draft(), await attached(chat)]).to.eql(['Read this', ['notes.txt']]);
    await converse(stage, chat, '', 'Done');
    expect([await chat.draft(), await attached(chat)]).to.eql(['', []]);

    await (await chat.reload()).press('Edit');
    await element(chat, '.editor textarea:focus');
    await chat.page.keyboard.type(' again\n');
    const { messages } = (await stage.model.next()).body;
    expect(messages).to.have.length(1);
    expect(JSON.stringify(messages)).to.contain('Read this again').and.contain('In the notes');
    await chat.shows('Read this again');
    expect(await chat.count('notes.txt')).to.equal(1);
  });

  it('keeps text, a pasted file and one dropped on the transcript through a reload', async () => {
    const chat = await stage.open(chatPage());
    const typed = '  <b>a</b> *b*  ';
    await chat.type(typed);
    await pastePicture(chat);
    await holds(chat, 1);
    await drop(chat, 'message-list', 'dropped.txt');
    await holds(chat, 2);
    await drop(chat, 'message-input', 'photos');
    await until(async () => /photos is a folder/.test((await texts(chat, '[part=refusal]'))[0]));
    await drop(chat, 'message-input', 'notes.txt');
    await until(async () => (await chat.dump()).includes('In the notes'));
    await holds(await chat.reload(), 3);
    expect(await attached(chat)).to.eql(['image.png', 'dropped.txt', 'notes.txt']);
    expect(await chat.draft()).to.equal(typed);

    const { body } = await converse(stage, chat, '', 'Done');
    expect(JSON.stringify(body)).to.contain('data:image/png').and.contain('In the drop');
    expect(await chat.run(() => find('[part=question-text]').innerText)).to.equal(typed);
  });

  it('leaves a drop to the host’s own file input in the boundary', async () => {
    const chat = await stage.open(chatPage().replace('<message-list', '<input type="file">$&'));
    await drop(chat, 'input', 'notes.txt');
    await until(() => chat.run(() => document.querySelector('input').files.length));
    await drop(chat, 'message-list', 'dropped.txt');
    await holds(chat, 1);
    expect(await attached(chat)).to.eql(['dropped.txt']);
  });

  it('sends nothing on the Enter that confirms an IME’s text', async () => {
    const chat = await stage.open(chatPage());
    const input = await chat.page.createCDPSession();
    await chat.type('');
    await input.send('Input.imeSetComposition', { text: 'に', selectionStart: 1, selectionEnd: 1 });
    const enter = { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 };
    await input.send('Input.dispatchKeyEvent', enter);
    await input.send('Input.insertText', { text: '日本' });
    // Safari's order: the key comes once the composition has ended.
    await input.send('Input.dispatchKeyEvent', enter);
    await chat.ask('!');
    expect((await stage.model.next()).lines).to.eql(['user: 日本!']);
  });

  for (const tag of ['agent-boundary', 'message-input']) {
    const addRemount = (chat) =>
      chat.run((_, tag) => {
        window.remount = () => {
          const old = find(tag);
          old.replaceWith(old.cloneNode(true));
        };
      }, tag);

    it(`keeps its draft and the reply when <${tag}> is mounted anew`, async () => {
      const chat = await stage.open(chatPage());
      const reply = await beginReply(stage, chat, 'One', 'alpha');
      await addRemount(chat);
      await chat.type('Next');
      await chat.run(() => remount());
      reply.text(' beta').end();
      await chat.shows('alpha beta');
      expect(await until(() => chat.draft())).to.equal('Next');
      expect(await texts(chat, '.message')).to.eql(['One', 'alpha beta']);
      expect(stage.model.requests).to.have.length(1);
    });

    it(`does not offer a message again if sending it mounts <${tag}> anew`, async () => {
      const chat = await stage.open(chatPage());
      await addRemount(chat);
      await chat.run(() => addEventListener('threadkeep-send', remount, { once: true }));
      await converse(stage, chat, 'One', 'First');
      await drawn(chat);
      expect([await chat.draft(), stage.model.requests.length]).to.eql(['', 1]);
    });
  }
});
