import { ContextProvider } from '@lit/context';
import { fixture, html, nextFrame } from '@open-wc/testing';
import { Drafts } from '../../src/conversation/drafts.js';
import { RESTORING } from '../../src/conversation/restoring.js';
import { conversationContext } from '../../src/elements/shared/conversation-controller.js';
import '../../src/entries/message-input.js';
import '../../src/entries/message-list.js';
import { question, text, until } from '../support/builders.js';

export const noWork = () => ({ ...RESTORING.work });

/**
 * A conversation whose state the test sets, and which records the commands that it is given. Its
 * drafts are real ones that are never stored.
 */
export function stagedConversation(state = {}) {
  const listeners = { state: new Set<() => void>(), draft: new Set<() => void>() };
  const tell = (kind) => [...listeners[kind]].forEach((listener) => listener());
  const drafts = new Drafts(Promise.reject(new Error('No storage.')), new AbortController().signal);
  drafts.subscribe(() => tell('draft'));
  const conversation = {
    settings: { endpoint: '/chat' },
    calls: [],
    opened: Promise.resolve({ store: { readChildren: async () => [] } }),
    drafts,
    draft: drafts.composer,
    state: { ...RESTORING, status: 'idle', canBranch: true, ...state },
    set(change) {
      conversation.state = { ...conversation.state, ...change };
      tell('state');
    },
    subscribe(listener, kind) {
      listeners[kind].add(listener);
      return () => listeners[kind].delete(listener);
    },
    /** Decides how a send or an edit ends. */
    accept: async () => true,
    send: () => submit(drafts.composer, 'send'),
    async edit(turnId) {
      const isSent = await submit(drafts.editOf(turnId), 'edit', turnId);
      if (isSent) drafts.endEdit(turnId);
      return isSent;
    },
  };
  async function submit(draft, ...call) {
    const taken = draft.take();
    let isSent = false;
    if (taken) conversation.calls.push([...call, taken.contents]);
    try {
      return (isSent = Boolean(taken) && (await conversation.accept()));
    } finally {
      taken?.settle(isSent);
    }
  }
  const commands = `stop retry resume regenerate approve reject rate withdraw showVersion loadOlder
    loadNewer showLatest`;
  for (const name of commands.split(/\s+/)) {
    conversation[name] = async (...args) => void conversation.calls.push([name, ...args]);
  }
  return conversation;
}

/** A turn in view. `asked` is text or input messages; `reply` is text or parts. */
export function view(id, asked, reply, { open = false, versions = [id], ...outcome } = {}) {
  const input = typeof asked === 'string' ? [question(asked, `q-${id}`)] : asked;
  const contents = typeof reply === 'string' ? [text(reply)] : reply;
  const output = contents.length > 0 ? [{ role: 'assistant', contents }] : [];
  const at = Date.UTC(2020, 0, 1, 12);
  return { turn: { id, parentId: null, at, input, output, ...outcome }, versions, open };
}

/** A list and a composer, 400 pixels tall, on a staged conversation. */
export async function stage(state = {}, conversation = stagedConversation(state)) {
  const box = await fixture(
    html`<div style="display:flex;flex-direction:column;height:400px"></div>`,
  );
  const provider = new ContextProvider(box, {
    context: conversationContext,
    initialValue: conversation,
  });
  const list = document.createElement('message-list');
  const input = document.createElement('message-input');
  box.append(list, input);
  const all = (selector) =>
    [list, input].flatMap((e) => [...e.shadowRoot.querySelectorAll(selector)]);
  const one = (selector) => all(selector)[0];
  const painted = async () => {
    await nextFrame();
    await until(() => all('.turn').length === conversation.state.turns.length);
    await nextFrame();
  };
  const set = (change) => (conversation.set(change), painted());
  const button = (name) =>
    all('button').findLast((each) => (each.ariaLabel ?? each.textContent.trim()) === name);
  await painted();
  return { box, provider, conversation, list, input, all, one, set, button, painted };
}

export const call = (callId, name = 'weather', extra = {}) => ({
  type: 'tool-call',
  callId,
  name,
  arguments: { city: 'Oslo' },
  ...extra,
});

export const result = (callId, value, extra = {}) => ({
  type: 'tool-result',
  callId,
  result: value,
  ...extra,
});

export const approval = (approvalId, callId, name = 'pay') => ({
  type: 'approval-request',
  approvalId,
  callId,
  name,
  arguments: { amount: 12 },
  pageTool: true,
});

export const file = (name, type, bytes = 'x') => ({
  type: 'data',
  name,
  blob: new Blob([bytes], { type }),
});
