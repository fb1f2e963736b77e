// The WebSocket messages of `AIChatAgent` in `@cloudflare/ai-chat`, which wrap the AI SDK's chunks.
import type { HeaderRecord, RunRef } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { JsonObject } from '../model/json.js';
import { aiSdk } from './ai-sdk.js';
import {
  agentUrl,
  answersFor,
  changeFor,
  readMessages,
  reminderFor,
} from './cloudflare-request.js';
import type { Protocol, Socket, Talk } from './protocol.js';
import { serialize } from './request-body.js';
import { asObject, asObjects, asString, parseJson } from './wire.js';

const PREFIX = 'cf_agent_';
/** An event of our own, which names the reply before its first chunk. */
const RUN = 'run';
/** Asks whether a reply is running. */
const PROBE = { type: `${PREFIX}stream_resume_request`, probeId: 'probe' };
const PROBE_MS = 2000;

/** Cloudflare's chat agents, with one agent for each thread. */
export const cloudflareAgents: Protocol = {
  carriesContext: true,
  keepsThread: true,
  usesSockets: true,
  async encode(request) {
    const { messages, trigger, context, model, system } = await aiSdk.encode(request);
    const clientTools = request.tools.map(({ name, description, parameters }) => {
      return { name, description, parameters };
    });
    return { messages, trigger, clientTools, context, model, system };
  },
  decode: (events, exchange) => aiSdk.decode(withFinishReason(events), exchange),
  async route(body, request, service) {
    const held = await readMessages(service, request.threadId);
    const answers = answersFor(request, held);
    const url = agentUrl(service.endpoint, request.threadId);
    const isAnswer = request.messages.at(-1)?.role === 'tool';
    const reminder = reminderFor(request, held);
    const results = isAnswer && reminder.length === 0 ? answers : reminder;
    if (results.length > 0) {
      const last = { ...results.pop(), clientTools: body.clientTools, autoContinue: true };
      return { url, body, talk: ask([...results, last]) };
    }
    const runId = createId();
    const { kept, added } = changeFor(request, asObjects(body.messages), held);
    const messages = [...(kept ?? []), ...added];
    // Once the agent has these, the request holds nothing new, and so drops what it leaves out.
    const stored = kept && added.length > 0 ? [{ type: `${PREFIX}chat_messages`, messages }] : [];
    const init = { method: 'POST', body: serialize({ ...body, messages }) };
    const question = { type: `${PREFIX}use_chat_request`, id: runId, init };
    return { url, body, runId, talk: ask([...answers, ...stored, question], runId) };
  },
  runs: {
    isAlwaysStopped: true,
    isResumedByDefault: true,
    identify: ({ type, id }) => ({ runId: type === RUN ? asString(id) : undefined }),
    locate: (run, { endpoint }) => ({ url: agentUrl(endpoint, run.threadId), talk: join(run) }),
    stop: (run, service) =>
      service.talk(agentUrl(service.endpoint, run.threadId), join(run, { isStopping: true })),
  },
};

function openBare(open: () => Promise<Socket>, headers: HeaderRecord): Promise<Socket> {
  const [name] = Object.keys(headers);
  if (!name) return open();
  const detail = `A WebSocket cannot carry the header “${name}”. Use cookies, or name it in the endpoint’s query, as in ?token={${name}}.`;
  throw new ThreadkeepError('unsupported', detail);
}

/**
 * A socket that goes on after tools, or that probes, is sent the reply only after a handshake, by
 * when a short one is gone. Any other socket hears all of it, so a second one listens.
 */
const ask = (messages: JsonObject[], runId?: string): Talk =>
  async function* (open, headers) {
    const [listener, speaker] = await Promise.all([
      openBare(open, headers),
      openBare(open, headers),
    ]);
    for (const message of messages) speaker.send(message);
    const events = follow(listener, runId);
    const probing = setTimeout(() => speaker.send(PROBE), PROBE_MS);
    const first = await new Promise<IteratorResult<string>>((resolve, reject) => {
      events.next().then(resolve, reject);
      // If only this socket is lost, the reply still comes on the other.
      watch(speaker, reject).catch(() => undefined);
    }).finally(() => clearTimeout(probing));
    if (!first.done) yield first.value;
    yield* events;
  };

/** An agent that throws before its reply begins tells nobody, but a probe then finds it idle. */
async function watch(speaker: Socket, fail: (error: Error) => void): Promise<void> {
  let hasBegun = false;
  for await (const text of speaker) {
    if (hasBegun) continue;
    const { type, outcome } = asObject(parseJson(text));
    if (type === `${PREFIX}stream_resume_none` || outcome === 'skipped')
      fail(new ThreadkeepError('server-error', 'The agent gave no reply. Its log may say why.'));
    hasBegun = type === `${PREFIX}stream_resuming` || type === `${PREFIX}use_chat_response`;
  }
}

/** Deletes an agent's messages. It confirms that only to its other sockets. */
export const clear: Talk = async function* (open, headers) {
  const type = `${PREFIX}chat_clear`;
  const listener = await openBare(open, headers);
  (await open()).send({ type });
  for await (const text of listener) if (asObject(parseJson(text)).type === type) return yield text;
  throw new ThreadkeepError('network');
};

const join = ({ runId }: RunRef, { isStopping = false } = {}): Talk =>
  async function* (open, headers) {
    const socket = await openBare(open, headers);
    const cancel = (id: string | undefined) => {
      if (isStopping && id) socket.send({ type: `${PREFIX}chat_request_cancel`, id });
    };
    cancel(runId);
    socket.send(PROBE);
    // A reply that was still queued has not heard the first cancel.
    yield* follow(socket, runId || undefined, cancel);
  };

/**
 * The events of one reply, among all that the agent tells its sockets.
 *
 * @param id Without it, the reply that is offered for joining, or else the next continuation.
 * @param onJoin Given if the reply is being joined, and so may be over.
 */
async function* follow(
  socket: Socket,
  id?: string,
  onJoin?: (id: string) => void,
): ReturnType<Talk> {
  let isJoined = false;
  let hasBegun = false;
  for await (const text of socket) {
    const frame = asObject(parseJson(text));
    const type = asString(frame.type).slice(PREFIX.length);
    if (type === 'stream_resuming' && !isJoined) {
      // A running reply is offered unasked. The probe also brings up the last one that failed.
      if (onJoin && !frame.probeId) id ??= asString(frame.id);
      isJoined = id !== undefined && frame.id === id;
      if (isJoined) {
        onJoin?.(asString(id));
        socket.send({ type: `${PREFIX}stream_resume_ack`, id });
      } else if (onJoin) return;
    }
    if (type === 'stream_resume_none' && onJoin && !isJoined) return;
    if (type !== 'use_chat_response') continue;
    if (frame.continuation && !onJoin) id ??= asString(frame.id);
    if (frame.id !== id || (onJoin && !isJoined && !frame.done)) continue;
    // The chunks of a reply that has just ended are gone.
    if (onJoin && !hasBegun && frame.done && !frame.error) return;
    if (!hasBegun) yield JSON.stringify({ type: RUN, id });
    hasBegun = true;
    const body = asString(frame.body);
    if (frame.error) {
      yield JSON.stringify({ type: 'error', errorText: body });
    } else if (frame.done) {
      const wasCut = frame.outcome === 'aborted' || frame.outcome === 'recovering';
      if (wasCut) yield '{"type":"abort"}';
      return yield '[DONE]';
    } else yield body;
  }
}

/** The agent moves the reason into the message's metadata. */
async function* withFinishReason(events: AsyncIterable<JsonObject>) {
  for await (const event of events) {
    const { finishReason, ...rest } = asObject(event.messageMetadata);
    const messageMetadata = Object.keys(rest).length > 0 ? rest : undefined;
    yield event.type === 'finish' ? { finishReason, ...event, messageMetadata } : event;
  }
}
