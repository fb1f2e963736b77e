import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { request as forward } from 'node:http';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { useStage } from '../e2e/support/stage.js';
import { checkServerRendered, startApp } from './server-rendered.js';
import { installApp, run, SLOW } from './support.js';

/** Its import defines the elements, and then it waits to be hydrated. */
const LATE_PAGE = {
  'app/pages/late.vue': `
    <script setup>
    import { vDeferHydration } from 'threadkeep/vue';
    const tools = [{ name: 'look_up', execute: () => 1 }];
    await globalThis.hydration;
    </script>
    <template>
      <agent-chat v-defer-hydration layout="drawer" wait-for-user user-id="a" :tools="tools" />
    </template>`,
};

describe('the Nuxt app', function () {
  this.timeout(SLOW);
  let app;
  before(async () => {
    const folder = await installApp('demo/nuxt', LATE_PAGE);
    await run(folder, 'npm', 'run', 'build');
    app = await startApp(folder, ['.output/server/index.mjs']);
  });
  after(() => app?.stop());
  const stage = useStage();
  // The stage's site has the model, and passes all else on to the app.
  beforeEach(() => {
    stage.site.routes['*'] = ({ url, headers }, response) =>
      forward(app.origin + url, { headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      )
        .on('error', () => response.destroy())
        .end();
  });

  checkServerRendered(stage, {
    home: '/chat',
    pathOf: (id) => `/chat/${id}`,
    late: { path: '/late', settings: { layout: 'drawer', userId: 'a', tools: ['look_up'] } },
  });

  it('has the page that the guide shows', () => {
    const read = (path) => readFileSync(join(root, path), 'utf8');
    const [page] = read('demo/nuxt/app/pages/chat/[[id]].vue').split('\n<style>');
    expect(read('docs/frameworks.md')).to.include(page);
  });
});
