// Tells the developer when a set-up gives less than the promise that a reply survives a reload.
import { absolute } from '../../conversation/page.js';
import type { Workspace } from '../../conversation/workspace.js';
import { defaultWorkerUrl } from '../../worker/location.js';

const IN_PAGE = 'Replies run in the page, so a reload interrupts them';
const ACCEPT = 'set worker="off" to accept this';

const said = new Set<string>();

/** Call when runs are in the page. Each warning is given once in a page's life. */
export function explainMode(workspace: Workspace): void {
  const { endpoint, client } = workspace.settings;
  const warning = (endpoint ?? client) && globalThis.document && warningFor(workspace);
  if (!warning || said.has(warning)) return;
  said.add(warning);
  console.warn(`Threadkeep: ${warning}`);
}

function warningFor(workspace: Workspace) {
  const { repository, worker } = workspace.opened;
  if (workspace.site.volatile) {
    // A repository in memory is what the host has asked for.
    if (repository) return undefined;
    return 'Threads are kept in memory, and are lost with the page: IndexedDB is blocked or full. Allow site data, give a sandboxed frame allow-same-origin, or free some space.';
  }
  if (worker === 'off') return undefined;
  const [cause, remedy] = causeOf(workspace);
  return `${IN_PAGE}: ${cause}. ${remedy}, or ${ACCEPT}.`;
}

function causeOf({ storage, settings }: Workspace): [cause: string, remedy: string] {
  const { site, staysInPage } = storage;
  const { worker, client, protocols = {}, protocol = '' } = settings;
  if (site.database === undefined)
    return ['the worker cannot reach your own thread or repository', 'Use `history` in its place'];
  if (staysInPage) {
    const cause = 'your own redactor, protector or guard cannot cross to the worker';
    return [cause, 'Use `redact`, `confidential` or a built-in protector'];
  }
  if (client ?? Object.hasOwn(protocols, protocol)) {
    const cause = `your own ${client ? 'client' : 'protocol'} cannot cross to the worker`;
    return [cause, 'Give it to `startWorker` in a worker of your own'];
  }
  if (!isSecureContext) return ['service workers need a secure page', 'Serve it over HTTPS'];
  const url = worker ? absolute(worker) : defaultWorkerUrl();
  const remedy =
    'Serve this release’s threadkeep-worker.js from your origin and name it in `worker`';
  if (url.origin !== location.origin)
    return [`the worker ${url.href} is on another origin`, remedy];
  if (!navigator.serviceWorker)
    return ['this browser allows no service worker here', 'Try another'];
  return [`the worker ${url.href} did not answer`, `${remedy}, with worker-src allowing it`];
}
