import { expect } from 'chai';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';

function check(files) {
  const folder = mkdtempSync(join(tmpdir(), 'threadkeep-circles-'));
  for (const [name, code] of Object.entries(files)) writeFileSync(join(folder, name), code);
  const script = join(root, 'scripts/circles.js');
  const { status, stderr } = spawnSync(process.execPath, [script, folder], { encoding: 'utf8' });
  rmSync(folder, { recursive: true });
  return { status, stderr };
}

describe('The check for circles of imports', () => {
  it('names a circle that passes through every kind of import', () => {
    const found = check({
      'a.ts': `import { b } from './b.js';`,
      'b.ts': `import type { C } from './c.js';`,
      'c.ts': `export const load = () => import('./d.js');`,
      'd.ts': `export type E = typeof import('./e.js');`,
      'e.ts': `export * from './f.js';`,
      'f.ts': `import './a.js';`,
    });
    const stderr = 'A circle of imports: a.ts → b.ts → c.ts → d.ts → e.ts → f.ts → a.ts\n';
    expect(found).to.eql({ status: 1, stderr });
  });

  it('passes two ways to one file, and an import in a comment', () => {
    const found = check({
      'a.ts': `import './b.js'; import './c.js';`,
      'b.ts': `import './c.js';`,
      'c.ts': `// import './a.js';`,
    });
    expect(found).to.eql({ status: 0, stderr: '' });
  });
});
