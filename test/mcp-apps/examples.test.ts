import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { mustRun, root } from '../../scripts/run.js';
import { Shell } from '../e2e/support/shell.js';
import { useStage } from '../e2e/support/stage.js';
import { until } from '../support/builders.js';
import { bundle, faultsIn, pressIn, viewIn } from './support.js';

const [, GUIDE] = /```html\n([^]*?)```/.exec(readFileSync(join(root, 'docs/mcp.md'), 'utf8'));
const PACKAGES = join(root, 'test/mcp-apps/servers/node_modules/@modelcontextprotocol');

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

describe('the guide’s page, with the official example servers', () => {
  const stage = useStage();
  let port, routes, server, calls;

  before(async function () {
    this.timeout(300_000);
    if (!existsSync(PACKAGES)) {
      await mustRun('npm ci --prefix test/mcp-apps/servers --ignore-scripts --no-audit --no-fund');
    }
    port = await freePort();
    routes = await bundle(GUIDE.replace('localhost:3001', `127.0.0.1:${port}`));
  });
  afterEach(async () => {
    if (server?.kill('SIGKILL')) await once(server, 'exit');
  });

  /** Starts a server, and has the model call its tool. Gives the request that tells of the result. */
  async function use(example, tool) {
    server = spawn(process.execPath, [join(PACKAGES, example, 'dist/index.js')], {
      env: { ...process.env, PORT: port },
    });
    await once(server.stdout, 'data');
    Object.assign(stage.site.routes, routes);
    const chat = await Shell.open(stage, undefined, { height: 1000 });
    calls = 0;
    chat.page.on('request', (request) => request.postData()?.includes('"tools/call"') && calls++);
    await until(() => chat.run((chat) => chat.session?.settings.tools?.length));
    await chat.ask('Show me');
    const first = await stage.model.next();
    expect(first.body.tools.map((each) => each.function.name)).to.eql([tool]);
    first.call('call-1', tool).end('tool_calls');
    await chat.press('Approve');
    const second = await stage.model.next();
    second.text('Here it is.').end();
    await chat.shows('Here it is.');
    await chat.becomes('idle');
    return { chat, told: second.body.messages.at(-1).content };
  }

  it('shows the basic app, and does what its buttons ask once the visitor agrees', async () => {
    const { chat, told } = await use('server-basic-vanillajs', 'get-time');
    const timeIn = (view) => view.$eval('#server-time', (time) => time.textContent);
    let view = await viewIn(chat);
    await until(async () => (await timeIn(view)) === told);
    expect(await chat.attribute('mode')).to.equal('worker');

    await chat.reload();
    view = await viewIn(chat);
    await until(async () => (await timeIn(view)) === told);
    expect(calls).to.equal(1);

    await pressIn(view, '#get-time-btn');
    await chat.shows('Allow this view to use Get Time?');
    expect([calls, await faultsIn(chat)]).to.eql([1, []]);
    await chat.press('Approve');
    await until(async () => Date.parse(await timeIn(view)) > Date.parse(told));

    await pressIn(view, '#send-message-btn');
    await chat.press('Approve');
    const reply = await stage.model.next();
    expect(reply.lines.at(-1)).to.equal('user: This is message text.');
    reply.text('Noted.').end();
    await chat.shows('Noted.');

    stage.site.routes['/linked'] = 'Linked';
    await view.$eval(
      '#link-url',
      (field, url) => (field.value = url),
      `${stage.site.origin}/linked`,
    );
    await pressIn(view, '#open-link-btn');
    await chat.shows(`${stage.site.origin}/linked`);
    await chat.press('Approve');
    await until(() => stage.site.requested.includes('/linked'));
  });

  it('shows the budget planner from what is stored, and tells the model only its summary', async () => {
    const { chat, told } = await use('server-budget-allocator', 'get-budget-data');
    expect(told).to.include('Marketing').and.not.include('"history"');
    const sliders = async () => {
      const view = await viewIn(chat);
      await view.waitForSelector('input[type=range]');
      return view.$$eval('input[type=range]', (all) => all.map(({ value }) => value));
    };
    const before = await sliders();
    expect(before).to.have.length(5);
    await chat.reload();
    expect([await sliders(), calls]).to.eql([before, 1]);
  });
});
