import { expect } from 'chai';
import { join } from 'node:path';
import { useStage } from '../e2e/support/stage.js';
import { until } from '../support/builders.js';
import { checkServerRendered } from './server-rendered.js';
import { expectReplyToSurvive, installApp, run, serve, SLOW, writeFiles } from './support.js';

/** For each app: a file that misuses a property and an event, and the command that must say so. */
const APPS = {
  react: {
    checker: ['tsc'],
    file: 'src/misuse.tsx',
    misuse: `
      import { AgentBoundary } from 'threadkeep/react';
      <AgentBoundary stateful="yes" onTurnEnd={(event) => event.detail.missing} />;`,
  },
  vue: {
    checker: ['vue-tsc'],
    file: 'src/Misuse.vue',
    misuse: `
      <script setup lang="ts"></script>
      <template>
        <agent-boundary :stateful="'yes'" @threadkeep-turn-end="(event) => event.detail.missing" />
      </template>`,
  },
  angular: {
    // The app's own, but for the wait.
    files: {
      'src/main.ts': `
        import { bootstrapApplication } from '@angular/platform-browser';
        import 'threadkeep';
        import { App, config } from './app';
        Promise.resolve(Reflect.get(window, 'hydration')).then(() => bootstrapApplication(App, config));`,
    },
    checker: ['ngc', '--project', '.', '--noEmit'],
    file: 'src/misuse.ts',
    misuse: `
      import { Component, CUSTOM_ELEMENTS_SCHEMA } from '@angular/core';
      @Component({
        schemas: [CUSTOM_ELEMENTS_SCHEMA],
        template: \`<agent-boundary #it (click)="it.stateful = 'yes'" (threadkeep-turn-end)="$event.detail.missing" />\`,
      })
      export class Misuse {}`,
  },
};

for (const [name, { checker, file, misuse, files }] of Object.entries(APPS)) {
  describe(`the ${name} app`, function () {
    this.timeout(SLOW);
    let folder;
    before(async () => {
      folder = await installApp(`demo/${name}`, files);
      await run(folder, 'npm', 'run', 'build');
    });
    const stage = useStage();
    beforeEach(() => {
      serve(stage, join(folder, 'dist'));
      stage.site.routes['/'] = stage.site.routes['/index.html'];
    });

    if (name === 'angular') {
      checkServerRendered(stage, {
        home: '/',
        pathOf: (id) => `/?thread=${id}`,
        late: { path: '/', settings: { tools: ['get_weather'] } },
      });
    }

    it('renders its tool, and shows a reply once through a reload', async () => {
      const chat = await stage.open();
      await chat.ask('What is the weather in Kyoto?');
      (await stage.model.next()).call('call-1', 'get_weather', { city: 'Kyoto' }).end('tool_calls');
      await chat.shows('Kyoto: 21 °C');
      await expectReplyToSurvive(chat, stage.model);
      expect(await chat.count('Kyoto: 21 °C')).to.equal(1);
      await until(() => chat.run(() => find('output').textContent === 'Last turn: stop'));

      await chat.run((boundary) => boundary.newThread());
      await until(() => chat.run(() => !document.body.textContent.includes('°C')));
    });

    if (name === 'react') {
      it('renders a block with a component in <AgentChat>', async () => {
        writeFiles(folder, {
          'src/app.tsx': `
            import { AgentChat } from 'threadkeep/react';
            export const App = () => (
              <AgentChat
                endpoint="/v1/chat/completions"
                components={{ blocks: { order: ({ block }) => <p>Order {String(block.data)}</p> } }}
              />
            );`,
        });
        await run(folder, 'npm', 'run', 'build');
        serve(stage, join(folder, 'dist'));
        const chat = await stage.tab();
        await chat.page.goto(`${stage.site.origin}/index.html`);
        await chat.page.waitForSelector('agent-chat[status=idle]');
        await chat.run(() =>
          find('agent-chat').appendMessages([
            { role: 'assistant', contents: [{ type: 'custom', name: 'order', data: 42 }] },
          ]),
        );
        await chat.page.waitForSelector('agent-chat > div > p', { visible: true });
        await chat.shows('Order 42');
      });
    }

    it('has typed properties and events in its templates', async () => {
      writeFiles(folder, { [file]: misuse });
      const output = await run(folder, 'npx', '--no', '--', ...checker).catch(String);
      expect(output).to.match(/'(string|"yes")' is not assignable to type 'boolean/);
      expect(output).to.include("'missing' does not exist on type 'TurnEndDetail'");
    });
  });
}
