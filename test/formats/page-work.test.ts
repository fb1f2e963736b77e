import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { MemoryThreadRepository } from 'threadkeep/core';
import { Shell } from '../e2e/support/shell.js';
import { useStage } from '../e2e/support/stage.js';
import { bundle } from '../simulation/launch.js';
import { until } from '../support/builders.js';
import { backendWith, PAGES, ROWS, WIDGET } from './work-sample.js';

const fixture = (name) => readFileSync(new URL(`fixtures/1-work/${name}`, import.meta.url));

describe('A page on the database that an earlier release left', () => {
  const stage = useStage();
  let content;
  before(async () => (content = await bundle(new URL('indexeddb-dump.ts', import.meta.url))));

  async function open(path, routes = {}) {
    Object.assign(stage.site.routes, PAGES, { '/': '' }, routes);
    const { page } = await stage.tab();
    await page.goto(stage.site.origin);
    await page.addScriptTag({ content });
    const frozen = `${fixture('indexeddb.json')}`;
    await page.evaluate((json) => globalThis.bundled.restore('threadkeep', json), frozen);
    return new Shell(page).goto(stage.site.origin + path);
  }

  async function expectWidgetImports(bytes) {
    const root = crypto.randomUUID();
    const repository = new MemoryThreadRepository({ root: () => root });
    await repository.importThreads('ann', new Blob([new Uint8Array(bytes)]));
    const { turns } = await repository.getThread('ann', 'widget');
    expect(turns[0].output[0].contents).to.eql([
      { type: 'text', text: 'Your widget' },
      { type: 'custom', name: 'widget', data: WIDGET },
    ]);
  }

  it('shows a history’s cache while the backend is silent, and then adds only what is new', async () => {
    const chat = await open('/history', { '/list.json': () => {}, '/load.json': () => {} });
    await chat.shows('It ships on Monday.');
    await until(() => chat.run(() => textIn(find('thread-list')).includes('My order')));
    const news = { id: 'row-2', role: 'user', contents: [{ type: 'text', text: 'Thanks' }] };
    Object.assign(stage.site.routes, backendWith([...ROWS, news]));
    await chat.reload();
    await chat.shows('Thanks');
    expect(await chat.history()).to.eql([
      'user: Where is my order?',
      'assistant: It ships on Monday.',
      'user: Thanks',
    ]);
    const versions = (it) => it.conversation.state.turns.map(({ versions }) => versions.length);
    expect(await chat.run(versions)).to.eql([1, 1]);
  });

  it('shows a half-filled form, which can be finished', async () => {
    const chat = await open('/form');
    await until(() => chat.run(() => find('form [type=text]:enabled')?.value === 'Ada Lovelace'));
    await chat.run(() => findAll('form [type=text]')[1].focus());
    await chat.page.keyboard.type('London');
    await chat.press('Submit');
    expect((await stage.model.next()).lines.at(-1)).to.equal(
      'tool: {"name":"Ada Lovelace","size":"M","city":"London"}',
    );
  });

  it('has the state that the page had set, and gives it to the next turn', async () => {
    const state = { basket: ['coat', 'scarf'] };
    const chat = await open('/state');
    await chat.shows('Added');
    expect(await chat.run((it) => it.agentState)).to.eql(state);
    await chat.ask('Pay');
    expect((await stage.model.next()).body.state).to.eql(state);
  });

  it('opens a thread with a part of an unknown type, goes on with it, and exports it', async () => {
    const chat = await open('/widget');
    await chat.shows('Your widget');
    await chat.ask('Thanks');
    (await stage.model.next()).text('Welcome').end();
    await chat.shows('Welcome');
    const exported = await chat.run(async () => {
      const { ChatThreadRepository } = await import('/dist/threadkeep.js');
      const repository = new ChatThreadRepository({ root: () => 'threadkeep' });
      return [...new Uint8Array(await (await repository.exportThreads('anonymous')).arrayBuffer())];
    });
    await expectWidgetImports(exported);
  });

  it('imports that release’s own export of such a thread', () =>
    expectWidgetImports(fixture('widget.zip')));
});
