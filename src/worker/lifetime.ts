import { untilAborted } from '../model/abort.js';

/** A browser kills a worker that spends five minutes on one event, so each message covers less. */
const EXTENSION_MS = 240_000;

interface ExtendableMessageEvent extends MessageEvent<unknown> {
  waitUntil(promise: Promise<unknown>): void;
}

/**
 * Replies to a service worker's messages, and keeps it alive after each until `work` is idle.
 * `answer` gives nothing for a message that is not its own.
 */
export function onMessage<Request>(
  work: { idle(): Promise<void> },
  answer: (request: Request) => Promise<object> | undefined,
): void {
  addEventListener('message', (message) => {
    const event = message as ExtendableMessageEvent;
    const answered = answer((event.data ?? {}) as Request)?.then((reply) => {
      event.ports[0]?.postMessage(reply);
      return untilAborted(work.idle(), AbortSignal.timeout(EXTENSION_MS));
    });
    if (answered) event.waitUntil(answered);
  });
}
