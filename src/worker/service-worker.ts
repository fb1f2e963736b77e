import { ThreadkeepError } from '../model/errors.js';
import { trusted } from './trusted.js';

/**
 * Gives the function that finds the service worker, which need not control the page. It is looked
 * up each time, since clearing site data takes it away from under an open page.
 */
export function serviceWorkerAt(url: string): () => Promise<ServiceWorker> {
  let hasAskedForRelease = false;
  return async () => {
    const { serviceWorker } = navigator;
    // A scope that holds no page, so that the host's own worker keeps every request.
    const scope = `${new URL(url).pathname}/`;
    // Registering again would queue behind an update, which waits for the network.
    const known = await serviceWorker.getRegistration(scope);
    const registration =
      known?.active?.scriptURL === url
        ? known
        : await serviceWorker.register(trusted(url), { scope });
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
