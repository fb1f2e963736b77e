// A person takes a chat over from the agent. The demo has no staff sign-in, so the operator sees
// only the chats of the visitor whose cookie this browser holds.
import { EventEmitter } from 'node:events';
import { page, refuse } from './http.js';
import { operatorPage } from './pages.js';
import { identify } from './visitors.js';

export const AGENT_ID = 'runs';

/** Passes on the visitors' messages, by user. Give `onMessage` to the thread handler. */
export function createInbox() {
  const inbox = new EventEmitter().setMaxListeners(0);
  return Object.assign(inbox, { onMessage: (heard) => inbox.emit(heard.userId, heard) });
}

const textOf = ({ contents }) =>
  contents.map((part) => (part.type === 'text' ? part.text : '')).join('');

/** What was said on the newest branch. */
function linesOf({ turns }) {
  const byId = new Map(turns.map((turn) => [turn.id, turn]));
  const lines = [];
  for (let turn = turns.at(-1); turn; turn = byId.get(turn.parentId)) {
    const said = [...turn.input, ...turn.output].filter(textOf);
    lines.unshift(...said.map((message) => [nameOf(message, turn.origin), textOf(message)]));
  }
  return lines;
}

/** A device can sync a message under any name, so only the server's own turns are taken at their word. */
function nameOf({ author, role }, origin) {
  if (role === 'user') return 'Visitor';
  const name = author?.name ?? 'Agent';
  if (origin === 'server') return name;
  return `${origin === 'device' ? 'Visitor’s device' : 'Unknown writer'}, as “${name}”`;
}

function goTo(thread) {
  const location = `/operator?${new URLSearchParams({ thread })}`;
  return new Response(null, { status: 303, headers: { location } });
}

export function createOperator(provider, { repository, threads, inbox }) {
  async function show(request) {
    const userId = identify(request);
    const { threads: chats } = await repository.getThreads(userId, { agentId: AGENT_ID });
    const wanted = new URL(request.url).searchParams.get('thread');
    const { id } = chats.find((chat) => chat.id === wanted) ?? chats[0] ?? {};
    // The address names the chat, so that a newer one does not take its place under a reply.
    if (id && id !== wanted) return goTo(id);
    const thread = id && (await repository.getThread(userId, id));
    const open = thread && {
      id,
      lines: linesOf(thread),
      isPaused: await threads.isPaused(userId, id),
    };
    return page(operatorPage(provider, chats, open));
  }

  async function act(request) {
    const userId = identify(request);
    const form = new URLSearchParams(await request.text());
    const threadId = form.get('thread');
    if (!threadId || (await repository.getThread(userId, threadId))?.agentId !== AGENT_ID) {
      return refuse(404, 'There is no such chat.');
    }
    // Writing takes the chat over too.
    await (form.has('resume') ? threads.resume(userId, threadId) : threads.pause(userId, threadId));
    const text = form.get('text')?.trim();
    if (text) {
      const message = {
        role: 'assistant',
        author: { name: 'Operator' },
        contents: [{ type: 'text', text }],
      };
      await repository.appendMessages(userId, threadId, [message]);
    }
    return goTo(threadId);
  }

  /** Server-sent events: each message that the visitor sends, and each change to their chats. */
  function events(request) {
    const userId = identify(request);
    const ended = new AbortController();
    async function start(controller) {
      const send = (event) => controller.enqueue(Buffer.from(`data: ${JSON.stringify(event)}\n\n`));
      const hear = ({ message }) => send({ said: textOf(message) });
      inbox.on(userId, hear);
      ended.signal.addEventListener('abort', () => inbox.off(userId, hear));
      await repository.subscribe(userId, () => send({}), ended.signal);
      if (!ended.signal.aborted) send({});
    }
    return new Response(new ReadableStream({ start, cancel: () => ended.abort() }), {
      headers: { 'content-type': 'text/event-stream' },
    });
  }

  return { show, act, events };
}
