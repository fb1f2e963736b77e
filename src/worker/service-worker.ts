import { ThreadkeepError } from '../model/errors.js';
import { trusted } from './trusted.js';

/** A scope that holds no page, so that the host's own worker keeps every request. */
const scopeOf = (url: string) => `${new URL(url).pathname}/`;

/** The registration of this script, if it is active. Asking does not start the worker. */
export async function findInstalled(url: string): Promise<ServiceWorkerRegistration | undefined> {
  const known = await navigator.serviceWorker.getRegistration(scopeOf(url));
  return known?.active?.scriptURL === url ? known : undefined;
}

/**
 * Gives the function that finds the service worker, which need not control the page. It is looked
 * up each time, since clearing site data takes it away from under an open page.
 */
export function serviceWorkerAt(url: string): () => Promise<ServiceWorker> {
  let hasAskedForRelease = false;
  return async () => {
    // Registering again would queue behind an update, which waits for the network.
    const registration =
      (await findInstalled(url)) ??
      (await navigator.serviceWorker.register(trusted(url), { scope: scopeOf(url) }));
    const { active, waiting, installing } = registration;
    // Browsers look for a new release on navigation into the scope, and there is none.
    if (active && !hasAskedForRelease) registration.update().catch(() => undefined);
    hasAskedForRelease = true;
    if (active) return active;
    const worker = waiting ?? installing;
    while (worker && worker.state !== 'activated' && worker.state !== 'redundant') {
      await new Promise((changed) =>
        worker.addEventListener('statechange', changed, { once: true }),
      );
    }
    if (worker?.state !== 'activated') throw new ThreadkeepError('unsupported');
    return worker;
  };
}
