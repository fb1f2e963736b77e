import { expect } from 'chai';
import { build } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { Shell } from '../e2e/support/shell.js';
import { SCRIPT } from '../e2e/support/site.js';
import { useStage } from '../e2e/support/stage.js';
import { until } from '../support/builders.js';
import { answers } from './scenarios.js';

const guide = readFileSync(join(root, 'docs/agent-frameworks.md'), 'utf8');
const [, RECIPE] = /^## A2UI\n.*?```js\n(.*?)```/ms.exec(guide);

const surfaceId = 'booking';
const catalogId = 'https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json';
const action = { event: { name: 'Book', context: { town: { path: '/town' } } } };
const components = [
  { id: 'root', component: 'Column', children: ['town', 'book', 'map', 'tour', 'logo'] },
  { id: 'town', component: 'TextField', label: 'Town', value: { path: '/town' } },
  { id: 'book', component: 'Button', child: 'label', action },
  { id: 'map', component: 'Image', url: { path: '/map' } },
  { id: 'tour', component: 'Video', url: '/tour.webm' },
  { id: 'logo', component: 'Image', url: { path: '/logo' } },
  { id: 'label', component: 'Text', text: 'Book a table' },
];
const operationsWith = (value) =>
  [
    { createSurface: { surfaceId, catalogId } },
    { updateComponents: { surfaceId, components } },
    { updateDataModel: { surfaceId, path: '/', value } },
  ].map((operation) => ({ version: 'v0.9', ...operation }));

const snapshot = (content) => ({
  type: 'ACTIVITY_SNAPSHOT',
  messageId: 'a2ui-surface-1',
  activityType: 'a2ui-surface',
  content,
});
const runsWith = (value) => [
  [snapshot({ status: 'building' }), snapshot({ a2ui_operations: operationsWith(value) })],
  [{ type: 'TOOL_CALL_CHUNK', toolCallId: 'c', toolCallName: 'locate', delta: '{}' }],
  [{ type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: 'Booked.' }],
  [{ type: 'TEXT_MESSAGE_CHUNK', messageId: 'n', delta: 'Welcome.' }],
];

describe('The A2UI recipe', () => {
  const stage = useStage();

  it('draws a surface, asks before it loads media, keeps what is typed, and sends its action with one run', async () => {
    const contents = `${RECIPE}
      const chat = document.querySelector('agent-chat');
      chat.tools = [{ name: 'locate', execute: () => 'Lisbon' }];
      useA2ui(chat);`;
    const stdin = { contents, resolveDir: join(root, 'test/frameworks') };
    const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
    stage.site.routes['/a2ui.js'] = outputFiles[0].text;
    // The test's own site, under its other name.
    const listed = new URL(stage.site.origin);
    listed.hostname = listed.hostname === 'localhost' ? '127.0.0.1' : 'localhost';
    const runs = runsWith({ town: 'Rome', map: '/map.png', logo: `${listed.origin}/logo.png` });
    const heard = [];
    stage.site.routes['/agent'] = async (request, response) => {
      const count = heard.push(Buffer.concat(await request.toArray()).toString());
      const events = [{ type: 'RUN_STARTED' }, ...runs[count - 1], { type: 'RUN_FINISHED' }];
      response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    };
    const chat = await Shell.open(
      stage,
      `${SCRIPT}<agent-chat endpoint="/agent" protocol="ag-ui" image-origins="${listed.origin}"></agent-chat>
      <script type="module" src="/a2ui.js"></script>`,
    );
    await chat.ask('A table, please');
    await answers(chat, 'Book a table');
    await chat.reload();
    await answers(chat, 'Book a table');
    const media = () =>
      chat.run(() =>
        [...find('a2ui-surface').shadowRoot.querySelectorAll('img, video')].map(
          ({ src }) => new URL(src).pathname,
        ),
      );
    await until(async () => (await media()).length > 0);
    await until(() => stage.site.requested.includes('/logo.png'));
    expect(await media()).to.eql(['/logo.png']);
    expect(stage.site.requested).not.to.include('/map.png').and.not.include('/tour.webm');
    await chat.run(() => find('asking-a2ui-image button', find('a2ui-surface')).click());
    await until(() => stage.site.requested.includes('/map.png'));
    expect(await media()).to.eql(['/map.png', '/logo.png']);

    await chat.run(() => find('input', find('a2ui-surface')).focus());
    await chat.keys('End', 'o');
    await until(async () => (await chat.dump()).includes('Romeo'));
    await chat.reload();
    await answers(chat, 'Book a table');
    await until(() => chat.run(() => find('input', find('a2ui-surface')).value === 'Romeo'));
    await chat.press('Book a table');
    await answers(chat, 'Booked.');
    await chat.ask('Thanks');
    await answers(chat, 'Welcome.');

    expect(heard.map((body) => body.includes('a2uiAction'))).to.eql([false, true, false, false]);
    expect(JSON.parse(heard[1]).forwardedProps.a2uiAction.userAction).to.deep.include({
      name: 'Book',
      surfaceId,
      sourceComponentId: 'book',
      context: { town: 'Romeo' },
    });
  });
});
