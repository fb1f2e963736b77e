import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'chai';

describe('Two devices, with each owner, staff, and a server that dies and fills up,', function () {
  this.timeout(300_000);

  it('show the same conversation at rest, and no false status for long', async () => {
    const script = fileURLToPath(new URL('devices/play.ts', import.meta.url));
    const options = ['--import', 'tsx', script, '--schedules', '150'];
    const { stdout } = await promisify(execFile)(process.execPath, options).catch((error) => error);
    expect(stdout.trim()).to.equal('150 schedules, 0 broken');
  });
});
