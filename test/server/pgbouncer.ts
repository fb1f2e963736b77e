import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DATABASE_URL, listen } from './support.js';

/** A real PgBouncer in transaction mode, in front of one schema of the tests' database. */
export async function startBouncer(schema) {
  const { hostname, port, pathname, username, password } = new URL(DATABASE_URL);
  const free = await listen(() => {});
  free.close();
  const own = new URL(free.url).port;
  const folder = mkdtempSync(join(tmpdir(), 'threadkeep-pgbouncer-'));
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, 'users'), `"${username}" "${decodeURIComponent(password)}"\n`);
  const database = `host=${hostname} port=${port || 5432} dbname=${pathname.slice(1)}`;
  const settings = [
    '[databases]',
    `pooled = ${database} connect_query='SET search_path = ${schema}'`,
    '[pgbouncer]',
    ...['listen_addr = 127.0.0.1', `listen_port = ${own}`, 'unix_socket_dir ='],
    ...['auth_type = md5', `auth_file = ${join(folder, 'users')}`],
    // Few sessions, taken in turn, so that whatever leans on a session goes wrong.
    ...['pool_mode = transaction', 'default_pool_size = 4', 'server_round_robin = 1'],
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  // It refuses to run as root, and Debian keeps it off other users' PATH.
  const user = process.getuid() === 0 ? ['-u', 'nobody'] : [];
  const child = spawn('pgbouncer', [...user, join(folder, 'pgbouncer.ini')], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => (log += text).includes('process up') && resolve());
    child.on('error', reject).on('exit', () => reject(new Error(`PgBouncer ended: ${log}`)));
  });
  child.stderr.removeAllListeners('data').resume();
  return {
    url: `postgres://${username}:${password}@127.0.0.1:${own}/pooled`,
    async close() {
      child.kill('SIGKILL');
      await once(child, 'exit');
      rmSync(folder, { recursive: true });
    },
  };
}
