import { expect } from 'chai';
import { until } from '../support/builders.js';
import { scenes, setUp } from './support/scenes.js';
import { Shell, shellPage } from './support/shell.js';
import { chatPage } from './support/site.js';
import { useStage } from './support/stage.js';
import { texts } from './support/visitor.js';

const COUNT_READS = `<script>
  window.reads = 0;
  const { transaction } = IDBDatabase.prototype;
  IDBDatabase.prototype.transaction = function (names, mode, ...rest) {
    if (mode !== 'readwrite') reads++;
    return transaction.call(this, names, mode, ...rest);
  };
</script>`;

describe('a page reads IndexedDB', () => {
  const stage = useStage();
  const { exchange } = scenes(stage);

  it('at most 12 times for a send', async () => {
    const chat = await stage.open(COUNT_READS + chatPage());
    await exchange(chat, 'Earlier', 'Before');
    await chat.run(() => (reads = 0));
    await exchange(chat);
    expect(await chat.run(() => reads)).to.be.within(1, 12);
  });

  it('at most 7 times for a turn that the host writes', async () => {
    const chat = await stage.open(COUNT_READS + chatPage());
    // Over many turns, since timers add a reading now and then.
    const [count, status, stored] = await chat.run(async (boundary) => {
      const contents = [{ type: 'text', text: 'Hi' }];
      reads = 0;
      for (let turn = 0; turn < 20; turn++) {
        await boundary.appendUserMessage({ id: `m${turn}`, role: 'user', contents });
        await boundary.appendUpdate({ contents });
        await boundary.completeTurn();
      }
      return [reads, boundary.status, (await boundary.getMessageHistory()).length];
    });
    expect([status, stored]).to.eql(['idle', 40]);
    expect(count / 20).to.be.within(1, 7);
  });

  it('at most 30 times to restore a tab that is 500 turns behind', async () => {
    const chat = await stage.open(COUNT_READS + chatPage());
    await exchange(chat);
    const other = await stage.open();
    stage.site.routes['/away'] = 'Away';
    await chat.page.goto(`${stage.site.origin}/away`);
    await other.run((boundary) => {
      const ask = (text) => ({ role: 'user', contents: [{ type: 'text', text }] });
      return boundary.appendMessages(Array.from({ length: 500 }, (_, index) => ask(`Q${index}`)));
    });
    await (await chat.goto(stage.site.origin)).shows('Q499');
    expect(await chat.run(() => reads)).to.be.within(1, 30);
  });
});

describe('the visitor', () => {
  const stage = useStage();
  const { exchange } = scenes(stage);

  it('reads that a call waits, runs, and may have run once it is stopped', async () => {
    const tools = setUp(`boundary.tools = [
      { name: 'look', execute: () => new Promise(() => {}) },
      { name: 'pay', needsApproval: true, execute: () => 'Paid' }];`);
    const chat = await stage.open(chatPage('', tools));
    const reads = (word) =>
      until(async () => (await texts(chat, '[part~=tool]'))[0]?.includes(word));
    await chat.ask('Go');
    (await stage.model.next()).call('c1', 'look').call('c2', 'pay').end('tool_calls');
    await reads('Waiting');
    await chat.press('Reject');
    await reads('Running');
    await chat.press('Stop');
    await reads('it may have run');
  });

  it('loads the timeline only for a chat with work, and finds the same summary after a reload', async () => {
    const tools = setUp(`boundary.tools = [{ name: 'crm', title: 'Find you', execute: () => 1 }];`);
    const chat = await stage.open(chatPage('', tools));
    await exchange(chat, 'Hi', 'Hello');
    expect(stage.site.requested.join()).not.to.include('timeline');
    await chat.ask('Go');
    (await stage.model.next()).call('c1', 'crm').end('tool_calls');
    (await stage.model.next()).call('c2', 'get_order').end('tool_calls');
    (await stage.model.next()).text('Found').end();
    const summary = async () => (await texts(chat, '[part=work-summary]')).join();
    await until(async () => (await texts(chat, '.actions:not(.of-question)')).length === 2);
    const before = await summary();
    expect(before).to.match(/^Worked for \d+ s, 2 steps$/);
    await chat.page.reload();
    await until(async () => (await summary()) === before);
    expect(await texts(chat, '.tool .name')).to.eql(['Find you', 'Get order']);
  });

  it('finds an edit as it was after a reload, and sent text gone from a second tab', async () => {
    const chat = await stage.open(chatPage());
    await exchange(chat, 'Hi', 'Hello');
    await chat.press('Edit');
    await chat.page.keyboard.type(' there');
    await chat.type('Unsent');
    // Each field is saved by itself, in either order.
    for (const typed of ['Hi there', 'Unsent'])
      await until(async () => (await chat.dump()).includes(typed));
    await chat.reload();
    await until(() => chat.run(() => find('[part=editor] textarea')?.value === 'Hi there'));
    const other = await stage.open();
    await until(async () => (await other.draft()) === 'Unsent');
    await chat.ask('');
    expect((await stage.model.next()).lines.at(-1)).to.equal('user: Unsent');
    await other.composerEmpties();
  });

  it('gets back to what was typed in a new chat by pressing New chat', async () => {
    const chat = await Shell.open(stage, shellPage());
    await chat.seed([['Older']]);
    await chat.press('New chat');
    await chat.type('Half a thought');
    await chat.click('.row .name');
    await chat.shows('Yes.');
    await chat.composerEmpties();
    await chat.press('New chat');
    await until(async () => (await chat.draft()) === 'Half a thought');
  });

  it('is no longer told that the assistant cannot be reached once it has been', async () => {
    stage.site.routes['/v1/chat/completions'] = (request) => request.destroy();
    const chat = await stage.open(chatPage('max-retries="0"'));
    const other = await stage.open();
    await chat.ask('Anyone?');
    await chat.shows('Could not reach');
    delete stage.site.routes['/v1/chat/completions'];
    await other.press('Retry');
    (await stage.model.next()).text('Here').end();
    await chat.shows('Here');
    expect(await chat.count('Could not reach')).to.equal(0);
  });
});
