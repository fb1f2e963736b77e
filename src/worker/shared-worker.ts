// A service worker's file must be on the page's origin. A shared worker can start from a blob, and
// with `extendedLifetime` it outlives its page for long enough that the next one finds it.
import { ThreadkeepError } from '../model/errors.js';
import { MESSAGE_VERSION } from './messages.js';
import { trusted } from './trusted.js';

/**
 * A worker holds a lock named `PREFIX VERSION SCRIPT BLOB` for as long as it lives. Only its blob's
 * URL leads to it, and one that is read from a lock is never left over from an ended worker.
 */
const PREFIX = 'threadkeep:worker';

/**
 * Loads the worker's script, tells each page whether that worked, and hands messages on to it.
 * The script sees the site as its `location`, since the schema library throws on a blob's.
 */
const starterOf = (url: string, lockName: string) => `
  const started = new Promise((resolve) => {
    let url = ${JSON.stringify(url)};
    try {
      url = trustedTypes.createPolicy('threadkeep', { createScriptURL: String }).createScriptURL(url);
    } catch {}
    const lockName = ${JSON.stringify(lockName)} + location;
    Object.defineProperty(self, 'location', { value: new URL(origin) });
    importScripts(url);
    navigator.locks.request(lockName, () => new Promise(() => resolve(true)));
  }).catch(() => false);
  onconnect = async ({ ports: [port] }) => {
    port.postMessage(await started);
    if (!(await started)) close();
    port.onmessage = ({ data, ports }) =>
      dispatchEvent(Object.assign(new MessageEvent('message', { data, ports }), { waitUntil() {} }));
  };`;

/** A browser reads the options that it knows before it refuses the URL, so nothing is started. */
export function hasLastingWorkers(): boolean {
  let isRead = false;
  const options = {
    get extendedLifetime() {
      return (isRead = true);
    },
  };
  try {
    new SharedWorker(trusted('http://'), options as WorkerOptions);
  } catch {
    // The URL is meant to be refused.
  }
  return isRead;
}

/** This page's connections, by the blob's URL. Each keeps its worker alive. */
const ports = new Map<string, Promise<MessagePort>>();

function connect(blobUrl: string): Promise<MessagePort> {
  const port =
    ports.get(blobUrl) ??
    new Promise<MessagePort>((resolve, reject) => {
      const options = { name: 'threadkeep', extendedLifetime: true };
      const worker = new SharedWorker(trusted(blobUrl), options);
      const fail = () => reject(new ThreadkeepError('unsupported'));
      worker.onerror = fail;
      worker.port.onmessage = ({ data }) => (data ? resolve(worker.port) : fail());
    });
  ports.set(blobUrl, port);
  return port;
}

/** Gives the function that finds the shared worker which runs the script at `url`, or starts it. */
export function sharedWorkerAt(url: string): () => Promise<MessagePort> {
  const lockName = `${PREFIX} ${MESSAGE_VERSION} ${url} `;
  let starting: Promise<MessagePort> | undefined;

  function start(): Promise<MessagePort> {
    const blob = new Blob([starterOf(url, lockName)], { type: 'text/javascript' });
    return connect(URL.createObjectURL(blob)).finally(() => (starting = undefined));
  }

  return async () => {
    if (!hasLastingWorkers()) throw new ThreadkeepError('unsupported');
    const { held = [] } = await navigator.locks.query();
    // Tabs that opened together may each have started one. In order, they all choose the same.
    const names = held.flatMap(({ name }) => (name?.startsWith(`${PREFIX} `) ? name : [])).sort();
    // Another release's worker is kept alive too, since it may be writing a reply.
    const found = names.map((name) => connect(name.split(' ').at(-1)!).catch(() => undefined));
    const port = await found[names.findIndex((name) => name.startsWith(lockName))];
    return port ?? (starting ??= start());
  };
}
