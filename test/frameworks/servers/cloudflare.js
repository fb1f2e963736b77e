// Bundles cloudflare-worker.js and serves it with workerd, which may reach only this machine.
import { spawn } from 'node:child_process';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import workerd from 'workerd';

const CLASSES = ['Chat', 'Broken'];
const folder = '../node_modules/.cache/workerd';
await rm(folder, { recursive: true, force: true });
await mkdir(`${folder}/state`, { recursive: true });
await writeFile(`${folder}/email.js`, 'export class EmailMessage {}');
await build({
  entryPoints: ['cloudflare-worker.js'],
  outfile: `${folder}/worker.js`,
  bundle: true,
  format: 'esm',
  conditions: ['workerd', 'worker'],
  // This build of workerd lacks that module, and a chat sends no mail.
  alias: { 'cloudflare:email': `${folder}/email.js` },
  external: ['cloudflare:*', 'node:*', 'path'],
});

const variables = ['OPENAI_BASE_URL', 'OPENAI_API_KEY', 'SHOP_URL'].map(
  (name) => `(name = "${name}", fromEnvironment = "${name}")`,
);
await writeFile(
  `${folder}/config.capnp`,
  `using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (
    services = [
      (name = "main", worker = (
        modules = [(name = "worker.js", esModule = embed "worker.js")],
        compatibilityDate = "2026-01-01",
        compatibilityFlags = ["nodejs_compat"],
        bindings = [${CLASSES.map((name) => `(name = "${name}", durableObjectNamespace = "${name}")`)}, ${variables}],
        durableObjectNamespaces = [${CLASSES.map((name) => `(className = "${name}", uniqueKey = "${name}", enableSql = true)`)}],
        durableObjectStorage = (localDisk = "state"),
      )),
      (name = "state", disk = (path = "state", writable = true)),
      (name = "internet", network = (allow = ["local"])),
    ],
    sockets = [(name = "http", address = "127.0.0.1:${process.env.PORT}", http = (), service = "main")],
  );`,
);
spawn(workerd.default, ['serve', 'config.capnp'], { cwd: folder, stdio: 'inherit' }).on(
  'exit',
  (code) => process.exit(code ?? 1),
);
