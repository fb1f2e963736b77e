// Fails if what a page or the worker loads from `dist` has grown by far more than was meant.
// These are alarms against accidents, never a reason to cut a library or to squeeze code.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from './run.js';

const dist = join(root, 'dist');
const chunks = readdirSync(join(dist, 'chunks'));
const chunk = (name) => `chunks/${chunks.find((file) => file.startsWith(`${name}-`))}`;

const MAX_CHUNKS = 40;

const BUDGETS = [
  ['A closed bubble', ['threadkeep-launcher.js'], 5000],
  ['Page, until the composer takes text', ['threadkeep.js'], 65_000],
  [
    'Page, through a first Markdown reply',
    ['threadkeep.js', ...['thread', 'markdown'].map(chunk)],
    130_000,
  ],
  // A service worker cannot load code late, so this holds all seven protocols.
  ['Worker', ['threadkeep-worker.js'], 77_000],
];

/** The gzipped bytes of some files and of all that they import statically. */
function sizeOf(files) {
  const loaded = new Set(files.map((file) => join(dist, file)));
  let bytes = 0;
  for (const path of loaded) {
    const code = readFileSync(path, 'utf8');
    bytes += gzipSync(code, { level: 9 }).length;
    for (const [, imported] of code.matchAll(/\b(?:from|import) ?"(\.[^"]+)"/g))
      loaded.add(join(dirname(path), imported));
  }
  return bytes;
}

for (const [name, files, budget] of BUDGETS) {
  const bytes = sizeOf(files);
  console.log(`${name}: ${(bytes / 1000).toFixed(2)} kB gzipped, of ${budget / 1000} kB`);
  if (bytes > budget) process.exitCode = 1;
}

console.log(`Chunks, languages included: ${chunks.length}, of ${MAX_CHUNKS}`);
if (chunks.length > MAX_CHUNKS) process.exitCode = 1;
