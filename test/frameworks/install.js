// Installs the frameworks, unless they are there.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, root } from '../../scripts/run.js';

const changedAt = (path) => statSync(join(root, 'test/frameworks', path)).mtimeMs;
const installed = 'node_modules/.package-lock.json';

if (
  !existsSync(join(root, 'test/frameworks', installed)) ||
  changedAt(installed) < changedAt('package-lock.json')
) {
  await mustRun('cd test/frameworks && npm ci --no-audit --no-fund --loglevel error');
}
