import { expect } from 'chai';
import { playSchedule } from '../history/campaign.js';
import { until } from '../support/builders.js';
import { useOwnBackend } from './support/own-backend.js';
import { stopWorkers } from './support/faults.js';
import { Shell } from './support/shell.js';
import { useStage } from './support/stage.js';
import { texts } from './support/visitor.js';

const numbered = (count) => Array.from({ length: count }, (_, index) => `m${index}.`);

describe('a chat whose backend owns its threads', () => {
  const stage = useStage();
  const own = useOwnBackend(stage);
  const open = (attributes = '', more = '') => Shell.open(stage, own.page(attributes, more));
  const menu = async (chat, name) => {
    await chat.press(`Options for ${name}`);
    await chat.sees('[role=menu]');
    return texts(chat, '[role=menuitem]');
  };

  it('lists them a page at a time, follows their changes, and draws no control that it cannot serve', async () => {
    const { backend } = own;
    backend.pageSize = 2;
    for (const title of ['C', 'B', 'A']) own.seed(title, `About ${title}`, 'Noted');
    const chat = await open();
    await chat.lists(['A', 'B']);
    await chat.press('Show more');
    await chat.lists(['A', 'B', 'C']);
    expect([await chat.isVisible('.search'), await chat.isVisible('[part=transfer]')]).to.eql([
      false,
      false,
    ]);
    expect(await menu(chat, 'B')).to.eql(['Pin']);
    await chat.keys('Escape');
    await chat.press('B');
    await chat.shows('About B');

    backend.threads.delete('A');
    Object.assign(backend.threads.get('C'), { title: 'Sea', updatedAt: Date.now() });
    await chat.run((chat) => chat.syncNow());
    await chat.lists(['Sea', 'B']);
  });

  it('keeps the cache on screen while the backend fails, with Retry', async () => {
    own.seed('A', 'About A', 'Noted');
    const chat = await open('thread-id="A"');
    await chat.lists(['A']);
    own.backend.before = () => 503;
    await (await chat.reload()).shows('Could not get the latest from the server. HTTP 503');
    await chat.sees('nav .danger');
    await chat.lists(['A']);
    await chat.shows('Noted');
    own.backend.before = () => {};
    own.seed('B', 'About B');
    await chat.click('nav [role=status] button');
    await chat.lists(['B', 'A']);
    await until(async () => (await chat.count('Could not')) === 0);
  });

  it('renames, deletes and searches through the backend, and changes nothing that it refuses', async () => {
    own.seed('B', 'About bees');
    own.seed('A', 'About ants');
    const chat = await open(
      '',
      `window.calls = [];
      history.rename = (id, title) => { calls.push(title); if (title === 'No') throw new Error('Refused.'); };
      history.delete = (id) => calls.push(id);
      history.search = (query) => [{ id: 'B', title: 'B', snippet: 'About <i>' + query }];`,
    );
    await chat.lists(['A', 'B']);
    expect(await menu(chat, 'A')).to.eql(['Rename', 'Pin', 'Delete']);
    await chat.keys('Enter', 'N', 'o', 'Enter');
    await chat.sees('.report.danger');
    await chat.lists(['A', 'B']);
    await chat.keys('F2', 'Z', 'Enter');
    await chat.lists(['Z', 'B']);
    await chat.keys('Delete', 'Tab', 'Enter');
    await chat.lists(['B']);
    expect(await chat.run(() => calls)).to.eql(['No', 'Z', 'A']);
    await chat.click('[type=search]');
    await chat.page.keyboard.type('bees');
    await until(async () => (await texts(chat, '.snippet'))[0] === 'About <i>bees');
    await chat.click('.hit');
    await chat.shows('About bees');
  });

  it('opens 10,000 messages with one load, and loads older ones as the reader scrolls', async () => {
    own.backend.pageSize = 50;
    own.seed('A', ...numbered(10_000));
    const chat = await open('thread-id="A"');
    await chat.shows('m9999.');
    expect(own.backend.count('GET /threads/A')).to.equal(1);
    const scrollUp = () => chat.run(() => (find('.scroller', find('message-list')).scrollTop = 0));
    await until(async () => (await scrollUp(), (await chat.text()).includes('m9880.')));
    expect(await chat.count('m9900.')).to.equal(1);
  });

  it('rejoins in the same turn after its worker has been stopped', async () => {
    const chat = await open();
    await chat.ask('Tell me');
    const run = (await own.backend.next()).say('alpha ');
    await until(async () => (await chat.dump()).includes('alpha'));
    await stopWorkers(chat);
    run.say('beta ');
    await chat.shows('alpha beta');
    run.say('omega').end();
    await chat.becomes('idle');
    expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha beta omega']);
    expect([await chat.attribute('mode'), own.backend.runs.length]).to.eql(['worker', 1]);
  });

  it('caches under the page’s policy, for its user alone', async () => {
    own.seed('A', 'Write to kim@example.com', 'A secret plan');
    const chat = await open(
      'thread-id="A" user-id="ann" redact="email" confidential',
      `const { load } = history;
      history.load = async (...given) => ({ ...(await load(...given)), state: 'kim@example.com' });`,
    );
    await chat.shows('Write to [email]');
    expect(await chat.run((chat) => chat.conversation.state.turns[0].turn.state)).to.equal(
      '[email]',
    );
    await chat.lists(['A']);
    expect(await chat.dump()).not.to.match(/kim@|secret plan/);
    own.backend.threads.clear();
    own.backend.before = () => 503;
    await chat.run((chat) => (chat.userId = 'bob'));
    await chat.shows('Could not get');
    await chat.lists([]);
    expect(await chat.count('secret plan')).to.equal(0);
  });

  it('ends a schedule of faults with the backend’s rows on screen', () =>
    playSchedule(stage.browser, 1));

  it('loads none of this for a page that does not use it', async () => {
    const plain = own.page().replace(' resume', '').replace('chat.history =', '');
    // In a tab of its own: Puppeteer waits for ever for requests that a navigation cut short.
    const { page } = await Shell.open(stage, plain, { path: '/plain' });
    await page.waitForNetworkIdle({ idleTime: 100 });
    expect(stage.site.requested.join()).not.to.include('/history-');
    await open();
    expect(stage.site.requested.join()).to.include('/history-');
  });

  it('has the converters without another fetch', async () => {
    const chat = await open();
    await chat.page.waitForNetworkIdle({ idleTime: 100 });
    stage.site.requested.length = 0;
    const converted = await chat.run(async () => {
      const kit = await import('/dist/threadkeep.js');
      const rows = [
        { id: 'q', role: 'user', content: 'Hi', parts: [{ type: 'text', text: 'Hi' }] },
      ];
      const names = Object.keys(kit).filter((name) => name.startsWith('from'));
      return Promise.all(names.map(async (name) => kit.textOf(await kit[name](rows))));
    });
    expect(converted).to.eql(Array(5).fill('Hi'));
    expect(stage.site.requested.join()).not.to.include('/chunks/');
  });
});
