import { absolute } from '../../conversation/page.js';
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
