import { untilAborted } from '../../model/abort.js';
import type { ChatClient, Connection } from '../../model/client.js';
import { fromErrorInfo, ThreadkeepError } from '../../model/errors.js';
import { BUILT_IN_PROTOCOLS } from '../../protocols/built-in.js';
import { createHttpClient } from '../../protocols/http-client.js';
import { forVisitor } from '../provider-faults.js';
import type { RunOptions } from './options.js';

/** The client that answers on a server. Its errors are made safe before they are stored or synced. */
export function agentClient(options: RunOptions, connection: Connection | undefined): ChatClient {
  const { client, logger = console } = options;
  return {
    async *stream(request, streamOptions) {
      try {
        yield* (client ?? connect(options, connection)).stream(request, streamOptions);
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

function connect({ protocols }: RunOptions, connection: Connection | undefined) {
  if (!connection) throw new ThreadkeepError('no-endpoint');
  // LangGraph knows a thread by its id alone, which two of this server's users may share.
  const { langgraph, ...usable } = BUILT_IN_PROTOCOLS;
  const known = new Map(Object.entries({ ...usable, ...protocols }));
  const protocol = known.get(connection.protocol);
  if (protocol) return createHttpClient(protocol, connection);
  const detail = `“${connection.protocol}” is none of ${[...known.keys()].join(', ')}.`;
  throw new ThreadkeepError('unknown-protocol', detail);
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
