// The little that the conversation layer needs of a page. In Node there is none of it.
import { untilAborted } from '../model/abort.js';

export const isOnline = () => globalThis.navigator?.onLine !== false;

export const isHidden = () => globalThis.document?.hidden === true;

/** The worker would resolve a relative URL against its own script. */
export const absolute = (url: string) => new URL(url, globalThis.document?.baseURI);

/** Listens to the window and the document until `signal` aborts. */
export function onPage(types: readonly string[], listener: () => void, signal: AbortSignal): void {
  // Listening on the window while capturing also hears the document's events that do not bubble.
  const hear = ({ target }: Event) => target instanceof Element || listener();
  for (const type of types) globalThis.addEventListener?.(type, hear, { signal, capture: true });
}

/** Hears that the address has changed within the page. Without the Navigation API, only Back and Forward. */
export function onNavigation(listener: () => void, signal: AbortSignal): void {
  const { navigation } = globalThis as { navigation?: EventTarget };
  navigation?.addEventListener('currententrychange', listener, { signal });
  onPage(['popstate'], listener, signal);
}

/** Holds a lock of this name until `signal` aborts, where the browser has locks. */
export function holdLock(name: string, signal: AbortSignal): void {
  const hold = async () =>
    navigator.locks.request(name, { mode: 'shared', signal }, () => whenAborted(signal));
  hold().catch(() => undefined);
}

/** The names of the locks that any tab holds. */
export async function heldLocks(): Promise<(string | undefined)[]> {
  const query = async () => (await navigator.locks.query()).held?.map(({ name }) => name);
  return (await query().catch(() => undefined)) ?? [];
}

const whenAborted = (signal: AbortSignal) => untilAborted(new Promise(() => undefined), signal);
