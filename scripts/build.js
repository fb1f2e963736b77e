import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { mustRun, root } from './run.js';

rmSync(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  // `--bundles` skips the unbundled modules, and with them the type check.
  process.argv.includes('--bundles') || mustRun('npx tsc'),
  ...['page', 'worker', 'frame', 'loader', 'launcher'].map((mode) =>
    build({ root, mode, logLevel: 'warn' }),
  ),
]);
