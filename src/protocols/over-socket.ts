import { untilAborted } from '../model/abort.js';
import type { Connection, RunRef } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { JsonObject } from '../model/json.js';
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
    async *decode(events, exchange) {
      const updates = protocol.decode(events, exchange)[Symbol.asyncIterator]();
      for (let hasEnded = false; ;) {
        const reading = updates.next();
        const next: Awaited<typeof reading> | undefined = await (hasEnded
          ? untilAborted(reading, AbortSignal.timeout(TRAILING_MS))
          : reading);
        if (!next || next.done) return;
        hasEnded ||= !!next.value.finishReason;
        yield next.value;
      }
    },
  };
}
