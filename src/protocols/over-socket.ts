import { untilAborted } from '../model/abort.js';
import type { Connection, RunRef } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import type { Protocol, Talk } from './protocol.js';

/** How long token counts may trail a reply's end, on a socket that the backend leaves open. */
const TRAILING_MS = 1000;

/** A protocol of requests and events, with a WebSocket for each request in place of a POST. */
export function overSocket(protocol: Protocol, connection: Connection): Protocol {
  const { endpoint: url, resume } = connection;

  const talkOf = (type: string, { threadId, runId }: RunRef, body?: JsonObject): Talk =>
    async function* (open, headers) {
      const socket = await open();
      // A backend that needs neither gets the bare body, which is all that most expect.
      if (resume || Object.keys(headers).length > 0)
        socket.send({ type, threadId, runId, headers });
      if (body) socket.send(body);
      yield* socket;
    };

  return {
    ...protocol,
    route(body, { threadId }) {
      if (protocol.route) {
        const detail = `“${connection.protocol}” needs an HTTP endpoint.`;
        throw new ThreadkeepError('unsupported', detail);
      }
      const runId = createId();
      return { url, body, runId, talk: talkOf('start', { threadId, runId }, body) };
    },
    runs: {
      locate: (run) => ({ url, talk: talkOf('resume', run) }),
      stop: (run, service) => service.talk(url, talkOf('stop', run)),
    },
    decode: (events, exchange) => untilQuiet(events, (heard) => protocol.decode(heard, exchange)),
  };
}

/** Ends a finished reply that falls quiet. An event that may begin another run keeps it going. */
async function* untilQuiet(
  events: AsyncIterable<JsonObject>,
  decode: (events: AsyncIterable<JsonObject>) => AsyncIterable<ChatResponseUpdate>,
) {
  let isAtRest = false;
  async function* heard() {
    for await (const event of events) {
      isAtRest = false;
      yield event;
    }
  }
  const updates = decode(heard())[Symbol.asyncIterator]();
  let hasEnded = false;
  for (;;) {
    const reading = updates.next();
    if (isAtRest && !(await untilAborted(reading, AbortSignal.timeout(TRAILING_MS))) && isAtRest)
      return;
    const next = await reading;
    if (next.done) return;
    const { finishReason, contents } = next.value;
    isAtRest = hasEnded = !!finishReason || (hasEnded && contents.length === 0);
    yield next.value;
  }
}
