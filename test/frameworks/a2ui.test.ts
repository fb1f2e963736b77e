import { expect } from 'chai';
import { build } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { Shell } from '../e2e/support/shell.js';
import { SCRIPT } from '../e2e/support/site.js';
import { useStage } from '../e2e/support/stage.js';
import { answers } from './scenarios.js';

const guide = readFileSync(join(root, 'docs/agent-frameworks.md'), 'utf8');
const [, RECIPE] = /^## A2UI\n.*?```js\n(.*?)```/ms.exec(guide);

const surfaceId = 'booking';
const catalogId = 'https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json';
const action = { event: { name: 'Book', context: { town: { path: '/town' } } } };
const components = [
  { id: 'root', component: 'Column', children: ['town', 'book'] },
  { id: 'town', component: 'TextField', label: 'Town', value: { path: '/town' } },
  { id: 'book', component: 'Button', child: 'label', action },
  { id: 'label', component: 'Text', text: 'Book a table' },
];
const operations = [
  { createSurface: { surfaceId, catalogId } },
  { updateComponents: { surfaceId, components } },
  { updateDataModel: { surfaceId, path: '/', value: { town: 'Rome' } } },
].map((operation) => ({ version: 'v0.9', ...operation }));

const snapshot = (content) => ({
  type: 'ACTIVITY_SNAPSHOT',
  messageId: 'a2ui-surface-1',
  activityType: 'a2ui-surface',
  content,
});
const RUNS = [
  [snapshot({ status: 'building' }), snapshot({ a2ui_operations: operations })],
  [{ type: 'TOOL_CALL_CHUNK', toolCallId: 'c', toolCallName: 'locate', delta: '{}' }],
  [{ type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: 'Booked.' }],
  [{ type: 'TEXT_MESSAGE_CHUNK', messageId: 'n', delta: 'Welcome.' }],
];

describe('The A2UI recipe', () => {
  const stage = useStage();

  it('draws a surface, also after a reload, and sends its action with one run', async () => {
    const contents = `${RECIPE}
      const chat = document.querySelector('agent-chat');
      chat.tools = [{ name: 'locate', execute: () => 'Lisbon' }];
      useA2ui(chat);`;
    const stdin = { contents, resolveDir: join(root, 'test/frameworks') };
    const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
    stage.site.routes['/a2ui.js'] = outputFiles[0].text;
    const heard = [];
    stage.site.routes['/agent'] = async (request, response) => {
      const count = heard.push(Buffer.concat(await request.toArray()).toString());
      const events = [{ type: 'RUN_STARTED' }, ...RUNS[count - 1], { type: 'RUN_FINISHED' }];
      response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    };
    const chat = await Shell.open(
      stage,
      `${SCRIPT}<agent-chat endpoint="/agent" protocol="ag-ui"></agent-chat>
      <script type="module" src="/a2ui.js"></script>`,
    );
    await chat.ask('A table, please');
    await answers(chat, 'Book a table');
    await chat.reload();
    await answers(chat, 'Book a table');
    await chat.run(() => find('input', find('a2ui-surface')).focus());
    await chat.keys('End', 'o');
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
