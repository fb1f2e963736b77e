import type { HeaderSource } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { Service } from '../protocols/service.js';

/** How a built-in `history` reaches its backend. */
export interface HistoryAccess {
  /** As the chat's own `endpoint`. A relative one is resolved against the page. */
  readonly endpoint: string;
  readonly headers?: HeaderSource | undefined;
  readonly credentials?: RequestCredentials | undefined;
}

/** Lends `work` a service with fresh headers, and keeps them out of its errors. */
export async function withService<T>(
  { endpoint, headers, credentials }: HistoryAccess,
  signal: AbortSignal = new AbortController().signal,
  work: (service: Service) => Promise<T>,
): Promise<T> {
  if (!endpoint) throw new ThreadkeepError('invalid', 'The history needs an `endpoint`.');
  const isAsked = typeof headers === 'function';
  const connection = {
    endpoint: new URL(endpoint, globalThis.document?.baseURI).href,
    protocol: '',
    headers: isAsked ? await headers({ refresh: false }) : headers,
    credentials,
  };
  const refreshHeaders = isAsked ? async () => headers({ refresh: true }) : undefined;
  const service = new Service(connection, {}, { refreshHeaders }, { signal, onWait() {} });
  try {
    return await work(service);
  } catch (error) {
    throw service.withoutCredentials(error);
  } finally {
    service.close();
  }
}
