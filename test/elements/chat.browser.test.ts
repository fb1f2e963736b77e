import { expect, fixture } from '@open-wc/testing';
import '../../src/entries/agent-boundary.js';
import '../../src/entries/message-input.js';
import '../../src/entries/message-list.js';
import { textOf } from '../../src/model/content.js';
import { createId } from '../../src/model/ids.js';
import { text, until } from '../support/builders.js';

/** Echoes each question, calls a tool when asked to pay, and never finishes when asked to wait. */
const client = {
  async *stream({ messages }, { signal }) {
    const asked = textOf(messages.slice(-1));
    if (asked === 'pay') {
      const call = { type: 'tool-call', callId: createId(), name: 'pay', arguments: {} };
      return yield { contents: [call], finishReason: 'tool-calls' };
    }
    yield { contents: [text(`Heard **${asked || 'the tool'}**`)] };
    if (asked === 'wait') await new Promise((resolve) => signal.addEventListener('abort', resolve));
  },
};

async function openChat(userId = createId()) {
  const boundary = document.createElement('agent-boundary');
  boundary.setAttribute('worker', 'off');
  boundary.setAttribute('user-id', userId);
  boundary.client = client;
  boundary.tools = [{ name: 'pay', needsApproval: true, execute: () => 'paid' }];
  boundary.innerHTML = '<message-list></message-list><message-input></message-input>';
  (await fixture('<div></div>')).append(boundary);
  const [list, input] = boundary.children;
  const all = (selector) =>
    [list, input].flatMap((element) => [...element.shadowRoot.querySelectorAll(selector)]);
  const reaches = (status) => until(() => boundary.getAttribute('status') === status);
  const press = async (selector) =>
    (await until(() => all(`${selector}:not([aria-disabled], :disabled)`).at(-1))).click();
  const shown = () => all('.message').map(({ innerText }) => innerText.trim());
  await until(
    () => boundary.getAttribute('status') && boundary.getAttribute('status') !== 'restoring',
  );
  async function send(words) {
    input.value = words;
    await input.updateComplete;
    await press('.send');
    await until(() => input.value === '');
  }
  return { boundary, userId, input, all, press, reaches, send, shown };
}

describe('the list and the composer in a boundary', () => {
  it('hold a conversation, announce the answer, and restore both it and the draft', async () => {
    const chat = await openChat();
    await chat.send('hi');
    await until(() => chat.all('.announcer')[0].textContent.includes('Heard hi'));
    chat.input.value = 'unsent';
    chat.boundary.remove();

    const again = await openChat(chat.userId);
    await until(() => again.input.value === 'unsent' && again.shown().length > 0);
    expect(again.shown()).to.deep.equal(['hi', 'Heard hi']);
    expect(again.all('.announcer')[0].textContent).to.equal('');
  });

  it('stop a reply, keep its text and retry it without doubling the question', async () => {
    const { all, press, reaches, send, shown } = await openChat();
    await send('wait');
    await until(() => shown().length === 2);
    await press('.stop');
    await until(() => all('.notice.stopped')[0]);
    await press('[part~=retry]');
    await reaches('streaming');
    await until(() => !all('.notice.stopped')[0] && shown().length === 2);
    expect(shown()).to.deep.equal(['wait', 'Heard wait']);
    await press('.stop');
  });

  it('approve a tool, regenerate, and step back while the new version waits', async () => {
    const { all, press, send, shown } = await openChat();
    const state = () => all('.tool')[0]?.dataset.state;
    await send('pay');
    await press('[part~=approve]');
    await until(() => shown().at(-1) === 'Heard the tool');
    await press('[aria-label=Regenerate]');
    await until(() => all('[part~=approve]')[0] && !state());
    await press('[aria-label="Previous version"]');
    await until(() => state() === 'done');
    expect(all('[part=version]')[0].textContent).to.equal('1/2');
  });
});
