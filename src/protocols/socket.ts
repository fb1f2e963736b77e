// Makes a talk over WebSockets look like a `fetch` of server-sent events. Refusals, time limits,
// size limits and rejoining are then the same code for both.
import type { HeaderRecord } from '../model/client.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import type { Socket, Talk } from './protocol.js';
import { serialize } from './request-body.js';

/** A normal end, and an end with no code. */
const ENDS = [1000, 1005];
const TOO_BIG = 1009;
/** A close code is this plus an HTTP status. */
const STATUS_BASE = 4000;

export const isSocketUrl = (url: string): boolean => /^wss?:/i.test(url);

/** Answers with 204 if the talk has no event, or with the status of a refusal before the first. */
export async function fetchBySocket(
  url: URL,
  talk: Talk,
  headers: HeaderRecord,
  signal: AbortSignal,
): Promise<Response> {
  const events = talk(() => open(url, signal), headers);
  try {
    let first: IteratorResult<string> | undefined = await events.next();
    if (first.done) return new Response(null, { status: 204 });
    const encoder = new TextEncoder();
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const next = first ?? (await events.next());
        first = undefined;
        if (next.done) controller.close();
        else controller.enqueue(encoder.encode(`${next.value.replace(/^/gm, 'data: ')}\n\n`));
      },
    });
    return new Response(body);
  } catch (error) {
    if (hasCode(error, 'cut-short') && error.status)
      return new Response(error.detail, { status: error.status });
    throw error;
  }
}

/** The socket lasts until `signal` aborts. */
async function open(url: URL, signal: AbortSignal): Promise<Socket> {
  signal.throwIfAborted();
  if (!globalThis.WebSocket)
    throw new ThreadkeepError('unsupported', 'A WebSocket needs Node 22 or later.');
  const socket = new WebSocket(url.href.replace(/^http/, 'ws'));
  socket.binaryType = 'arraybuffer';
  // The close waits in line, since an error would discard the messages before it.
  const inbox = new ReadableStream<MessageEvent<string | ArrayBuffer> | CloseEvent>({
    start(controller) {
      socket.onmessage = socket.onclose = (event: MessageEvent | CloseEvent) =>
        controller.enqueue(event);
      signal.addEventListener('abort', () => {
        socket.onmessage = socket.onclose = null;
        controller.error(signal.reason);
        socket.close();
      });
    },
  }).getReader();
  await new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onerror = () => reject(new ThreadkeepError('network'));
    inbox.closed.catch(reject);
  });
  return {
    send: (message: JsonObject) => socket.send(serialize(message)),
    async *[Symbol.asyncIterator]() {
      for (let event; (event = (await inbox.read()).value);) {
        if ('code' in event) return checkEnd(event);
        yield typeof event.data === 'string' ? event.data : new TextDecoder().decode(event.data);
      }
    },
  };
}

function checkEnd({ code, reason }: CloseEvent): void {
  if (ENDS.includes(code)) return;
  const status = code === TOO_BIG ? 413 : code - STATUS_BASE;
  const refusal = status >= 400 && status < 600 ? { status } : {};
  throw new ThreadkeepError('cut-short', reason || undefined, refusal);
}
