import type { OpenedStorage } from '../../conversation/open-storage.js';
import { absolute } from '../../conversation/page.js';
import type { Settings } from '../../conversation/settings.js';
import { WorkerLink } from '../../worker/link.js';
import { defaultWorkerUrl } from '../../worker/location.js';

export interface WorkerPlace {
  /** `foreign` is a script that the host has named on another origin, which nothing runs. */
  readonly kind: 'service' | 'shared' | 'frame' | 'foreign';
  readonly url: URL;
}

export const isFrame = (worker = '') => /^[^?#]*\.html(?:[?#]|$)/.test(worker);

/** What the `worker` setting leads to. */
export function workerPlaceOf(worker: string | undefined): WorkerPlace {
  const url = worker ? absolute(worker) : defaultWorkerUrl();
  if (isFrame(worker)) return { kind: 'frame', url };
  if (url.origin === location.origin) return { kind: 'service', url };
  return { kind: worker ? 'foreign' : 'shared', url };
}

/** The worker that could run a page's turns. A frame is none, and nor is one that cannot reach the store. */
export function workerFor({ worker }: Settings, storage: OpenedStorage): WorkerLink | undefined {
  if (worker === 'off' || !globalThis.location) return undefined;
  if (storage.site.database === undefined || storage.staysInPage) return undefined;
  const { kind, url } = workerPlaceOf(worker);
  return kind === 'frame' || kind === 'foreign' ? undefined : WorkerLink.to(url.href, kind);
}
