import type { ChatClient, Connection } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { BUILT_IN_PROTOCOLS } from './built-in.js';
import { createHttpClient } from './http-client.js';
import type { Protocol } from './protocol.js';

/**
 * The client for a connection, in the page, the worker, the frame and the server alike.
 *
 * @param protocols Laid over the built-in ones. A name with no protocol takes that one away.
 */
export function clientOf(
  connection: Connection | undefined,
  protocols?: Readonly<Record<string, Protocol | undefined>>,
): ChatClient {
  if (!connection) return failing(new ThreadkeepError('no-endpoint'));
  const all = Object.entries({ ...BUILT_IN_PROTOCOLS, ...protocols });
  const known = new Map(all.filter(([, protocol]) => protocol));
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
