// Tells the developer when a set-up gives less than the promise that a reply survives a reload.
import type { Settings } from '../../conversation/settings.js';
import type { Workspace } from '../../conversation/workspace.js';
import { abilitiesOf } from '../../protocols/abilities.js';
import { BUILT_IN_PROTOCOLS } from '../../protocols/built-in.js';
import type { Protocol } from '../../protocols/protocol.js';
import { hasLastingWorkers } from '../../worker/shared-worker.js';
import { workerPlaceOf } from './worker-place.js';

const ACCEPT = 'set worker="off" to accept this';

const said = new Set<string>();

/** Call when runs are in the page. Each warning is given once in a page's life. */
export function explainMode(workspace: Workspace, frameFault?: string): void {
  const { endpoint, client } = workspace.settings;
  const warning = (endpoint ?? client) && globalThis.document && warningFor(workspace, frameFault);
  if (!warning || said.has(warning)) return;
  said.add(warning);
  console.warn(`Threadkeep: ${warning}`);
}

function warningFor(workspace: Workspace, frameFault: string | undefined) {
  const { repository, worker } = workspace.opened;
  if (workspace.site.volatile) {
    // A repository in memory is what the host has asked for.
    if (repository) return undefined;
    return 'Threads are kept in memory, and are lost with the page: IndexedDB is blocked or full. Allow site data, give a sandboxed frame allow-same-origin, or free some space.';
  }
  if (worker === 'off') return undefined;
  const isSaved = workspace.site.database !== undefined && rejoinsAfterReload(workspace.settings);
  // Nothing is lost then, but a worker that the host has named should still work.
  if (isSaved && !worker) return undefined;
  const [cause, remedy] = causeOf(workspace, frameFault);
  const harm = isSaved ? '' : ', so a reload interrupts them';
  return `Replies run in the page${harm}: ${cause}. ${remedy}, or ${ACCEPT}.`;
}

/** A bare `resume` with a protocol that names no runs mends only a dropped connection. */
function rejoinsAfterReload(settings: Settings): boolean {
  const { client, resume, protocol = 'openai-chat', protocols } = settings;
  const known: Record<string, Protocol> = { ...BUILT_IN_PROTOCOLS, ...protocols };
  const hasAddress = typeof resume === 'string' && resume !== '';
  return abilitiesOf(settings).rejoins && Boolean(client ?? (hasAddress || known[protocol]?.runs));
}

function causeOf(
  { storage, settings }: Workspace,
  frameFault: string | undefined,
): [cause: string, remedy: string] {
  const { site, staysInPage } = storage;
  const { worker, client, protocols = {}, protocol = '' } = settings;
  const { kind, url } = workerPlaceOf(worker);
  if (site.database === undefined)
    return ['the worker cannot reach your own thread or repository', 'Use `history` in its place'];
  if (staysInPage && kind !== 'frame') {
    const cause = 'your own redactor, protector or guard cannot cross to the worker';
    return [cause, 'Use `redact`, `confidential` or a built-in protector'];
  }
  if (client ?? Object.hasOwn(protocols, protocol)) {
    const cause = `your own ${client ? 'client' : 'protocol'} cannot cross to the worker`;
    return [cause, 'Give it to `startWorker` in a worker of your own'];
  }
  if (!isSecureContext) return ['service workers need a secure page', 'Serve it over HTTPS'];
  if (kind === 'frame') {
    const cause = `the frame ${url.href} cannot hold them. ${frameFault?.replace(/\.$/, '')}`;
    return [
      cause,
      'Serve both files of `framePage` with this site in `origins`, and allow it in frame-src',
    ];
  }
  if (kind === 'shared') {
    return hasLastingWorkers()
      ? [
          `the worker ${url.href} did not start`,
          'Allow blob: in worker-src and that file in script-src',
        ]
      : [
          `the worker ${url.href} is on another origin, and this browser ends a shared worker with its page`,
          'Name in `worker` a copy of it on your origin, or the page that `framePage` gives',
        ];
  }
  const remedy =
    'Serve this release’s threadkeep-worker.js from your origin and name it in `worker`';
  if (kind === 'foreign') return [`the worker ${url.href} is on another origin`, remedy];
  if (!navigator.serviceWorker)
    return ['this browser allows no service worker here', 'Try another'];
  return [`the worker ${url.href} did not answer`, `${remedy}, with worker-src allowing it`];
}
