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
    if (request.messages.at(-1)?.role === 'tool' && answers.length > 0)
      return { url, body, talk: goOn(answers, body) };
    const reminder = reminderFor(request, held);
    if (reminder.length > 0) return { url, body, talk: goOn(reminder, body) };
    const runId = createId();
    const { kept, added } = changeFor(request, asObjects(body.messages), held);
    const messages = [...(kept ?? []), ...added];
    const talk: Talk = async function* (open, headers) {
      const socket = await openBare(open, headers);
      for (const answer of answers) socket.send(answer);
      // Once the agent has these, the request holds nothing new, and so drops what it leaves out.
      if (kept && added.length > 0) socket.send({ type: `${PREFIX}chat_messages`, messages });
      const init = { method: 'POST', body: serialize({ ...body, messages }) };
      socket.send({ type: `${PREFIX}use_chat_request`, id: runId, init });
      yield* follow(socket, runId);
    };
    return { url, body, runId, talk };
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
 * The socket that answers is sent the reply only after a handshake, by when a short one is gone.
 * Any other socket hears all of it, so one is opened first to listen.
 */
const goOn = (answers: JsonObject[], { clientTools }: JsonObject): Talk =>
  async function* (open, headers) {
    const listener = await openBare(open, headers);
    const speaker = await open();
    for (const answer of answers)
      speaker.send({ ...answer, clientTools, autoContinue: answer === answers.at(-1) });
    yield* follow(listener);
  };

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
    socket.send({ type: `${PREFIX}stream_resume_request`, probeId: 'probe' });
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
    if (frame.error || frame.outcome === 'skipped') {
      yield JSON.stringify({ type: 'error', errorText: body || 'The agent skipped the message.' });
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
