// A person takes a chat over from the agent. The demo has no staff sign-in, so the operator sees
// only the chats of the visitor whose cookie this browser holds.
import { EventEmitter } from 'node:events';
import { refuse } from './http.js';
import { identify } from './visitors.js';

export const AGENT_ID = 'runs';

const textOf = ({ contents }) =>
  contents.map((part) => (part.type === 'text' ? part.text : '')).join('');

/** Passes events on to each user's open desks. Give `onMessage` to the thread handler. */
export function createInbox() {
  const inbox = new EventEmitter().setMaxListeners(0);
  const onMessage = ({ id, userId, threadId, message }) =>
    inbox.emit(userId, { heard: { id, threadId, text: textOf(message) } });
  return Object.assign(inbox, { onMessage });
}

/** A device can sync a message under any name, so only the server's own turns are taken at their word. */
const claimsIn = ({ turns }) =>
  turns
    .filter(({ origin }) => origin !== 'server')
    .flatMap(({ id, origin, input, output }) =>
      [...input, ...output]
        .filter(({ role, author }) => role !== 'user' || author)
        .map((message) => ({
          turnId: id,
          origin,
          name: message.author?.name ?? 'Agent',
          text: textOf(message),
        })),
    );

export function createOperator({ repository, threads, inbox }) {
  async function find(userId, threadId) {
    if (!threadId || typeof threadId !== 'string') return undefined;
    const thread = await repository.getThread(userId, threadId);
    return thread?.agentId === AGENT_ID ? thread : undefined;
  }

  /** What sync does not tell a page about a chat. With none named, the newest is described. */
  async function describe(request) {
    const userId = identify(request);
    const newest = async () =>
      (await repository.getThreads(userId, { agentId: AGENT_ID, limit: 1 })).threads[0]?.id;
    const wanted = new URL(request.url).searchParams.get('thread');
    const thread = await find(userId, wanted || (await newest()));
    if (!thread) return Response.json(null);
    const { id, title } = thread;
    const isPaused = await threads.isPaused(userId, id);
    return Response.json({ id, title, isPaused, claims: claimsIn(thread) });
  }

  /** Takes a chat over or hands it back, and adds any `reply`, once for each id. */
  async function act(request) {
    const userId = identify(request);
    const { threadId, isPaused, reply } = (await request.json().catch(() => null)) ?? {};
    const isReply = [reply?.id, reply?.text].every((value) => value && typeof value === 'string');
    if (typeof isPaused !== 'boolean' || (reply !== undefined && !isReply)) {
      return refuse(400, 'Give isPaused, and for a reply its id and its text.');
    }
    if (!(await find(userId, threadId))) return refuse(404, 'There is no such chat.');
    await (isPaused ? threads.pause(userId, threadId) : threads.resume(userId, threadId));
    inbox.emit(userId, {});
    if (reply) {
      const contents = [{ type: 'text', text: reply.text }];
      await repository.appendMessages(userId, threadId, [
        { id: reply.id, role: 'assistant', author: { name: 'Operator' }, contents },
      ]);
    }
    return new Response(null, { status: 204 });
  }

  /** Server-sent events: each message that the visitor sends, and each change to their chats. */
  function events(request) {
    const userId = identify(request);
    const ended = new AbortController();
    async function start(controller) {
      const send = (event) => controller.enqueue(Buffer.from(`data: ${JSON.stringify(event)}\n\n`));
      inbox.on(userId, send);
      ended.signal.addEventListener('abort', () => inbox.off(userId, send));
      await repository.subscribe(userId, () => send({}), ended.signal);
      if (!ended.signal.aborted) send({});
    }
    return new Response(new ReadableStream({ start, cancel: () => ended.abort() }), {
      headers: { 'content-type': 'text/event-stream' },
    });
  }

  return { describe, act, events };
}
