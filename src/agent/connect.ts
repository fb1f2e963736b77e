import type { ChatClient, HeaderRecord, StreamOptions } from '../model/client.js';
import { clientOf } from '../protocols/client-of.js';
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
