import type { ChatClient, Connection, HeaderRecord, StreamOptions } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { BUILT_IN_PROTOCOLS } from '../protocols/built-in.js';
import { createHttpClient } from '../protocols/http-client.js';
import type { Protocol } from '../protocols/protocol.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { clearanceFor } from './clearance.js';
import type { TurnPlan } from './commands.js';

/** What a host adds to the engine. */
export interface Extensions {
  /** Answers every request, in place of the endpoint. */
  readonly client?: ChatClient | undefined;
  /** More wire protocols, by the name that `protocol` gives. */
  readonly protocols?: Readonly<Record<string, Protocol>> | undefined;
}

/** The client for a turn. Whoever wrote it, each call is given the page's connection and headers. */
export function connect(
  store: ThreadStore,
  plan: TurnPlan,
  { client: given, protocols }: Extensions,
  askForHeaders: (signal: AbortSignal) => Promise<HeaderRecord | undefined>,
): ChatClient {
  const { connection, refreshesHeaders } = plan.settings;
  const client = given ?? clientOf(connection, protocols);
  const clear = clearanceFor(store, plan);

  async function prepare<Options extends StreamOptions>(options: Options): Promise<Options> {
    // A host's client may send cookies without calling `clear` itself.
    if (given) await clear();
    options.signal.throwIfAborted();
    const refreshHeaders = refreshesHeaders ? () => askForHeaders(options.signal) : undefined;
    return { ...options, connection, refreshHeaders, clear };
  }

  const [rejoin, stop] = [client.rejoin?.bind(client), client.stop?.bind(client)];
  return {
    keepsThread: client.keepsThread,
    async *stream(request, options) {
      yield* client.stream(request, await prepare(options));
    },
    ...(rejoin && {
      async *rejoin(request, options) {
        yield* rejoin(request, await prepare(options));
      },
    }),
    ...(stop && { stop: async (run, options) => stop(run, await prepare(options)) }),
  };
}

function clientOf(connection: Connection | undefined, protocols: Extensions['protocols']) {
  if (!connection) return failing(new ThreadkeepError('no-endpoint'));
  const known = new Map(Object.entries({ ...BUILT_IN_PROTOCOLS, ...protocols }));
  const protocol = known.get(connection.protocol);
  if (protocol) return createHttpClient(protocol, connection);
  const detail = `“${connection.protocol}” is none of ${[...known.keys()].join(', ')}.`;
  return failing(new ThreadkeepError('unknown-protocol', detail));
}

/** A wrong setting fails the turn once it is stored, so that Retry can run it again. */
const failing = (error: ThreadkeepError): ChatClient => ({
  stream() {
    throw error;
  },
});
