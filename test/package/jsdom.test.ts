import { expect } from 'chai';
import { snippetsOf } from '../backends/support.js';
import { installApp, run, SLOW } from './support.js';

describe('a team’s own tests, under Vitest and jsdom', function () {
  this.timeout(SLOW);

  it('pass, with those of the guide', async () => {
    const [config, tests, ...untested] = snippetsOf('testing.md');
    expect(untested).to.eql([]);
    const files = { 'vitest.config.js': config, 'chat.test.jsx': tests };
    const folder = await installApp('test/package/jsdom-app', files);
    const output = await run(folder, 'npx', '--no', '--', 'vitest', 'run', '--no-color');
    expect(output).to.match(/Test Files +2 passed \(2\)/);
  });
});
