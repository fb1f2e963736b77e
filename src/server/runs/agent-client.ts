import { untilAborted } from '../../model/abort.js';
import type { ChatClient, Connection } from '../../model/client.js';
import { fromErrorInfo, ThreadkeepError } from '../../model/errors.js';
import { clientOf } from '../../protocols/client-of.js';
import { forVisitor } from '../provider-faults.js';
import type { RunOptions } from './options.js';

/** These backends know a thread by its id alone, which two of this server's users may share. */
const FOR_PAGES_ONLY = { langgraph: undefined, 'cloudflare-agents': undefined };

/** The client that answers on a server. Its errors are made safe before they are stored or synced. */
export function agentClient(options: RunOptions, connection: Connection | undefined): ChatClient {
  const { client, logger = console } = options;
  const protocols = { ...FOR_PAGES_ONLY, ...options.protocols };
  return {
    async *stream(request, streamOptions) {
      try {
        yield* (client ?? clientOf(connection, protocols)).stream(request, streamOptions);
      } catch (error) {
        streamOptions.signal.throwIfAborted();
        const isOurs = error instanceof ThreadkeepError;
        const shown = forVisitor(isOurs ? error : { code: 'unknown' });
        if (!isOurs || shown.code !== error.code || shown.detail !== error.detail) {
          // A provider's words about the key stay out of the log too.
          const cause = isOurs ? (error.cause ?? error.code) : error;
          logger.warn(shown.detail ?? 'The agent failed.', cause);
        }
        throw fromErrorInfo(shown);
      }
    },
  };
}

/** Fails a reply with the reason of `limit` when that aborts, even if the client takes no notice. */
export function limitedBy(limit: AbortSignal, client: ChatClient): ChatClient {
  return {
    async *stream(request, options) {
      limit.throwIfAborted();
      const signal = AbortSignal.any([options.signal, limit]);
      const updates = client.stream(request, { ...options, signal })[Symbol.asyncIterator]();
      try {
        for (;;) {
          const next = await untilAborted(updates.next(), limit).finally(() =>
            limit.throwIfAborted(),
          );
          if (!next || next.done) return;
          yield next.value;
        }
      } finally {
        updates.return?.().catch(() => undefined);
      }
    },
  };
}
