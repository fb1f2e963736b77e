// A claim on a root is a socket in it, on which its process listens. The kernel closes it however
// the process ends, and no pid is involved, since those repeat between containers. Where the kernel
// cannot be asked, as from another machine, a claim stands for as long as its time is renewed.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { ifMissing, listDirectory, statAtOnce } from './disk.js';

/** No user's directory begins with a dot. */
const PREFIX = '.lock-';
const RENEW_MS = 1000;
const LAPSE_MS = 6000;
/** macOS allows the fewest bytes in a socket's path, and Node cuts a longer one short in silence. */
const MAX_SOCKET_PATH = 103;

export interface Claim {
  readonly path: string;
  /** It falls if the root is removed, or if it lapsed and another process cleared it away. */
  stands(): boolean;
  withdraw(): Promise<void>;
}

let kernel: Promise<string> | undefined;

/** How the claims made under this kernel begin. Containers on one machine share its boot id. */
function ownPrefix(): Promise<string> {
  return (kernel ??= readFile('/proc/sys/kernel/random/boot_id', 'utf8')
    .catch(() => hostname())
    .then((id) => `${PREFIX}${createHash('sha256').update(id).digest('hex').slice(0, 8)}-`));
}

const fitsSocket = (path: string) => Buffer.byteLength(path) <= MAX_SOCKET_PATH;

export async function makeClaim(root: string): Promise<Claim> {
  const id = randomBytes(6).toString('hex');
  const path = join(root, (await ownPrefix()) + id);
  // It gets its name once it listens. Until then it would refuse callers, as a dead one does.
  const unnamed = join(root, `.new-${id}`);
  const server = fitsSocket(path) ? await listen(unnamed) : undefined;
  await (server ? rename(unnamed, path) : writeFile(path, ''));
  const end = () => {
    clearInterval(renewal);
    server?.close();
  };
  const renew = () =>
    utimes(path, new Date(), new Date()).catch(
      (error: NodeJS.ErrnoException) => error.code === 'ENOENT' && end(),
    );
  const renewal = setInterval(() => void renew(), RENEW_MS).unref();
  return {
    path,
    stands: () => statAtOnce(path) !== undefined,
    withdraw: () => rm(path, { force: true }).finally(end),
  };
}

/** Gives nothing where a directory cannot hold a socket, as on Windows and some mounted volumes. */
function listen(path: string): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).unref();
  return new Promise((resolve) => {
    server.on('error', () => resolve(undefined));
    // Without `exclusive`, a cluster's primary would hold the socket for its worker.
    server.listen({ path, exclusive: true }, () => resolve(server));
  });
}

/** Whether another living process has a claim. Those of dead ones are cleared away. */
export async function hasRival(root: string, own?: Claim): Promise<boolean> {
  for (const name of await listDirectory(root)) {
    const path = join(root, name);
    if (!name.startsWith(PREFIX) || path === own?.path) continue;
    if (await isAlive(path)) return true;
    await rm(path, { force: true });
  }
  return false;
}

async function isAlive(path: string): Promise<boolean> {
  const found = await stat(path).catch(ifMissing);
  if (!found) return false;
  if (!found.isSocket() || !fitsSocket(path) || !basename(path).startsWith(await ownPrefix())) {
    return Date.now() - found.mtimeMs < LAPSE_MS;
  }
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      ({ code }: NodeJS.ErrnoException) => code !== 'ECONNREFUSED' && code !== 'ENOENT',
    )
    .finally(() => socket.destroy());
}
