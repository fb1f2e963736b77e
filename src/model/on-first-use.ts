import { ThreadkeepError } from './errors.js';

/** Gives a function that loads once. A load that fails, as it does offline, is tried again. */
export function onFirstUse<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}

/** Fetches a module once. Rejects as `not-loaded`, whose words a visitor can act on. */
export interface LateModule<T> {
  (): Promise<T>;
  /** The module, once it has arrived. */
  value?: T;
  /** When an attempt last failed, if one has. */
  failedAt?: number;
}

/** The one way in which the kit loads code late. `vite.config.ts` says which chunk holds it. */
export function importOnFirstUse<T>(importModule: () => Promise<T>): LateModule<T> {
  const load: LateModule<T> = onFirstUse(async () => {
    try {
      return (load.value = await importModule());
    } catch (cause) {
      load.failedAt = Date.now();
      throw new ThreadkeepError('not-loaded', undefined, { cause });
    }
  });
  return load;
}

/** Fetches modules before they are needed. After a failure, the call that needs one tries again. */
export function preload(...modules: LateModule<unknown>[]): void {
  // Firefox remembers a failed import until the next reload.
  if (globalThis.navigator?.onLine) for (const load of modules) load().catch(() => undefined);
}
