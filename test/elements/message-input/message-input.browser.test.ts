import { expect, nextFrame } from '@open-wc/testing';
import { ThreadkeepError } from '../../../src/model/errors.js';
import { text, until } from '../../support/builders.js';
import { file, stage, stagedConversation, view } from '../staged-conversation.js';

async function composing(...args) {
  const chat = await stage(...args);
  const field = chat.one('textarea');
  return {
    ...chat,
    field,
    type(words) {
      chat.input.focus();
      document.execCommand('insertText', false, words);
      return nextFrame();
    },
    async press(key, init = {}) {
      const options = { key, bubbles: true, composed: true, cancelable: true, ...init };
      const isLeftAlone = field.dispatchEvent(new KeyboardEvent('keydown', options));
      await nextFrame();
      return isLeftAlone;
    },
    /** Browsers do not let a script put files in these events' constructors alike. */
    give(type, files, strings = {}) {
      const data = new DataTransfer();
      for (const each of files) data.items.add(each);
      for (const [format, value] of Object.entries(strings)) data.setData(format, value);
      const event = new Event(type, { bubbles: true, composed: true, cancelable: true });
      return !field.dispatchEvent(
        Object.assign(event, { clipboardData: data, dataTransfer: data }),
      );
    },
    names: () => chat.all('.chip bdi').map((name) => name.textContent),
  };
}

const canvas = new OffscreenCanvas(1, 1);
canvas.getContext('2d');
const png = await canvas.convertToBlob();

function picked(name, type, size = png.size) {
  const start = type === 'image/png' ? png : new Blob();
  return new File([start, new Uint8Array(size - start.size)], name, { type });
}

describe('<message-input>', () => {
  it('sends on Enter, but not with Shift, for an IME or when blank', async () => {
    const { conversation, field, press, type } = await composing();
    await type('  ');
    await press('Enter');
    await type('code');
    for (const init of [{ shiftKey: true }, { isComposing: true }, { keyCode: 229 }]) {
      expect(await press('Enter', init)).to.be.true;
    }
    expect(conversation.calls).to.be.empty;
    await press('Enter');
    expect(conversation.calls).to.deep.equal([['send', [text('  code')]]]);
    expect(field.value).to.equal('');
    expect(conversation.draft.text).to.equal('');
  });

  it('grows with its text, up to a limit', async () => {
    const { field, input } = await composing();
    const heightWith = async (lines) => {
      input.value = 'line\n'.repeat(lines);
      await input.updateComplete;
      return field.offsetHeight;
    };
    expect(await heightWith(2)).to.be.above(await heightWith(0));
    expect(await heightWith(100)).to.equal(await heightWith(50));
  });

  it('keeps the text until it is safe, sends it once, and keeps what follows', async () => {
    const { conversation, field, press, type } = await composing();
    const accept = [];
    conversation.accept = () => new Promise((resolve) => accept.push(resolve));
    await type('First');
    await press('Enter');
    await press('Enter');
    await type('Second');
    expect(field.value).to.equal('FirstSecond');
    expect(accept).to.have.length(1);
    accept[0](true);
    await until(() => field.value === 'Second');
    expect(conversation.draft.text).to.equal('Second');
  });

  it('says why a message was refused, for as long as that holds', async () => {
    const { conversation, field, one, press, set, type } = await composing({ status: 'streaming' });
    conversation.accept = () => Promise.reject(new ThreadkeepError('busy'));
    await type('Hi');
    await press('Enter');
    expect(one('.refusals').innerText).to.include('Another reply');
    await set({ status: 'idle' });
    expect(one('.refusals').innerText).to.equal('');
    conversation.accept = async () => false;
    await press('Enter');
    expect(one('.refusals').innerText).to.include('not sent');
    expect(field.value).to.equal('Hi');
  });

  it('turns Send into Stop, which a double click on Send does not press', async () => {
    const { button, conversation, field, input, set } = await composing();
    const send = button('Send');
    await set({ status: 'streaming' });
    expect(button('Stop') === send).to.be.true;
    send.dispatchEvent(new MouseEvent('click', { detail: 2 }));
    expect(conversation.calls).to.be.empty;
    send.click();
    expect(conversation.calls).to.deep.equal([['stop']]);
    expect(input.shadowRoot.activeElement === field).to.be.true;
  });

  it('keeps typing from the page’s shortcuts, but not chords or Escape', async () => {
    const { box, press } = await composing();
    const heard = [];
    box.addEventListener('keydown', ({ key }) => heard.push(key));
    await press('/');
    await press('@', { ctrlKey: true, altKey: true });
    await press('k', { metaKey: true });
    await press('Escape');
    expect(heard).to.deep.equal(['k', 'Escape']);
  });

  it('keeps a draft for each thread, with its files', async () => {
    const { conversation, field, names, provider, type } = await composing();
    const other = stagedConversation();
    other.draft.set('Theirs', [file('a.txt', 'text/plain')]);
    await type('Mine');
    provider.setValue(other);
    await until(() => field.value === 'Theirs' && names().length === 1);
    provider.setValue(conversation);
    await until(() => field.value === 'Mine');
    expect(names()).to.be.empty;
    expect([other.draft.text, other.draft.files.length]).to.eql(['Theirs', 1]);
  });

  it('keeps the next message of a thread that is left during a send', async () => {
    const { conversation, field, press, provider, type } = await composing();
    let finish;
    conversation.accept = () => new Promise((resolve) => (finish = resolve));
    await type('Sent');
    await press('Enter');
    await type('Next');
    const other = stagedConversation();
    other.draft.set('Theirs');
    provider.setValue(other);
    await nextFrame();
    finish(true);
    await until(() => conversation.draft.text === 'Next' && field.value === 'Theirs');
    expect(conversation.calls).to.deep.equal([['send', [text('Sent')]]]);
    expect(other.draft.text).to.equal('Theirs');
  });

  it('refuses files by name and reason, and keeps the others', async () => {
    const { all, button, conversation, give, input, names, press } = await composing();
    expect(give('drop', [picked('early.png', 'image/png')])).to.be.false;
    Object.assign(input, { allowAttachments: true, accept: 'image/*, .TXT' });
    give('drop', [
      picked('fits.png', 'image/png', 10 * 2 ** 20),
      picked('big.png', 'image/png', 10 * 2 ** 20 + 1),
      picked('a.pdf', 'application/pdf'),
      picked('a.tiff', 'image/tiff'),
    ]);
    await until(() => names().length > 0);
    expect(all('.refusals p').map((line) => line.textContent)).to.deep.equal([
      'big.png is too large. The limit is 10 MB.',
      'a.pdf is not a type of file that this chat accepts.',
      'a.tiff is not a type of file that the assistant can read.',
    ]);
    expect(names()).to.deep.equal(['fits.png']);

    button('Remove fits.png').click();
    give('paste', [picked('notes.txt', '')]);
    await press('Enter');
    const [[, contents]] = await until(() => conversation.calls.length > 0 && conversation.calls);
    expect(contents.map(({ name }) => name)).to.deep.equal(['notes.txt']);
  });

  it('refuses text that is not UTF-8 and a damaged picture, and takes text of any name', async () => {
    const { all, conversation, give, input, names, press, type } = await composing();
    input.allowAttachments = true;
    await type('Look');
    give('drop', [
      new File([Uint8Array.of(0x43, 0x72, 0xe8, 0x6d, 0x65)], 'menu.csv', { type: 'text/csv' }),
      new File([Uint8Array.of(0xff, 0xfe, 0x41, 0)], 'wide.txt'),
      new File([png.slice(0, 40)], 'cut.png', { type: 'image/png' }),
      new File([Uint8Array.of(1, 0, 2)], 'core.bin'),
      new File(['\ufeffCrème'], 'marked.csv', { type: 'text/csv' }),
      new File(['a=1'], 'app.properties'),
    ]);
    // Before the files have been looked at.
    await press('Enter');
    await until(() => names().length > 0);
    expect(all('.refusals p').map((line) => line.textContent)).to.deep.equal([
      'menu.csv is not UTF-8 text. Save it as UTF-8, then attach it again.',
      'wide.txt is not UTF-8 text. Save it as UTF-8, then attach it again.',
      'cut.png is damaged, or is not a picture.',
      'core.bin is not a type of file that the assistant can read.',
    ]);
    expect(conversation.calls).to.be.empty;
    await press('Enter');
    const [[, [, ...files]]] = conversation.calls;
    expect(files.map(({ name, blob }) => `${name} ${blob.type}`)).to.deep.equal([
      'marked.csv text/csv',
      'app.properties text/plain',
    ]);
  });

  it('keeps twenty refusals to a few lines, which can be dismissed', async () => {
    const { all, button, field, give, input } = await composing();
    input.allowAttachments = true;
    await input.updateComplete;
    const height = input.offsetHeight;
    give(
      'drop',
      Array.from({ length: 20 }, (_, n) => picked(`${n}.zip`, 'application/zip')),
    );
    await until(() => all('.refusals p').length === 20);
    expect(input.offsetHeight - height).to.be.below(120);
    await expect(input).to.be.accessible();
    button('Dismiss').click();
    await until(() => input.offsetHeight === height);
    expect(input.shadowRoot.activeElement === field).to.be.true;
  });

  it('takes picked files, and pastes a document’s text rather than its picture', async () => {
    const { give, input, names, one } = await composing();
    input.allowAttachments = true;
    await input.updateComplete;
    const strings = { 'text/html': '<b>Hi</b>', 'text/plain': 'Hi' };
    expect(give('paste', [picked('image.png', 'image/png')], strings)).to.be.false;
    const data = new DataTransfer();
    data.items.add(picked('a.png', 'image/png'));
    one('input').files = data.files;
    one('input').dispatchEvent(new Event('change'));
    await until(() => names().length > 0);
    expect(names()).to.deep.equal(['a.png']);
  });

  it('lets an Edit box remove a file that was uploaded', async () => {
    const link = { type: 'uri', url: 'https://example.com/a.pdf', name: 'a.pdf' };
    const asked = [{ role: 'user', contents: [text('Read'), link] }];
    const { button, conversation } = await stage({ turns: [view('t', asked, 'Done')] });
    button('Edit').click();
    (await until(() => button('Remove a.pdf'))).click();
    expect(conversation.drafts.editOf('t').files).to.be.empty;
  });

  it('adds dictation to the text, and stops listening when the visitor types', async () => {
    const made = [];
    const native = window.SpeechRecognition;
    window.SpeechRecognition = class {
      start = () => made.push(this);
      abort = () => made.pop();
    };
    try {
      const { button, field, input, type } = await composing();
      await type('Say');
      input.dictation = true;
      (await until(() => button('Dictate'))).click();
      made[0].onresult({ results: [[{ transcript: 'hello' }]] });
      await until(() => field.value === 'Say hello');
      const hear = (confidence, ...phrases) => {
        made[0].onresult({ results: phrases.map((transcript) => [{ transcript, confidence }]) });
        return input.value;
      };
      expect(hear(0, '', 'where', 'where is', 'Where is my parcel', 'Where is my parcel')).to.equal(
        'Say Where is my parcel',
      );
      expect(hear(0, '我的', '我的包裹')).to.equal('Say 我的包裹');
      expect(hear(0, 'no', ' no thanks')).to.equal('Say no no thanks');
      expect(hear(0.9, 'はい', 'はいそうです')).to.equal('Say はいはいそうです');
      expect(button('Dictate').ariaPressed).to.equal('true');
      await type('!');
      expect(made).to.be.empty;
    } finally {
      window.SpeechRecognition = native;
    }
  });
});
