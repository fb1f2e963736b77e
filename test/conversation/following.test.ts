import { expect } from 'chai';
import { createId } from '../../src/model/ids.js';
import { RECORDS } from '../../src/storage/records.js';
import { text, until } from '../support/builders.js';
import { call, say, useBrowser } from './tabs.js';

describe('The branch in view', () => {
  const browser = useBrowser();
  let tab, one, two;
  const asked = () => tab.shown.filter((line) => line.startsWith('user')).map((l) => l.slice(6));
  const shows = (...questions) =>
    until(() => asked().join() === questions.join()).catch(() => expect(asked()).to.eql(questions));

  /** Stores a turn as sync does, with no word of what it is a version of. */
  async function pull(parentId, words) {
    const store = tab.workspace.storeOf('thread');
    const input = [{ role: 'user', id: createId(), contents: [text(words)] }];
    const at = (await store.readRow()).updatedAt + 1;
    const turn = { id: createId(), parentId, at, input, output: [say('Yes')] };
    await store.write([await store.turnEntry(0, { ...turn, finishReason: 'stop' })]);
    store.post({ type: 'changed', isPulled: true });
    return turn.id;
  }

  beforeEach(async () => {
    tab = await browser.open();
    await tab.exchange('One', 'First');
    await tab.exchange('Two', 'Second');
    [one, two] = tab.turnIds;
  });

  it('follows another device’s edit of any turn, and what comes after it', async () => {
    await pull(one, 'Dos');
    await shows('One', 'Dos');
    await pull(await pull(null, 'Uno'), 'Tres');
    await shows('Uno', 'Tres');
    expect(tab.state.newestId).to.equal(undefined);
  });

  it('follows what happened while the page was away', async () => {
    await tab.close();
    await pull(await pull(one, 'Dos'), 'Tres');
    await tab.load(tab.choice);
    await shows('One', 'Dos', 'Tres');
  });

  it('stays where the visitor has chosen, through a reload, and tells of what is newer', async () => {
    const other = await pull(one, 'Dos');
    await shows('One', 'Dos');
    await tab.conversation.showVersion(two);
    expect([asked(), tab.state.newestId]).to.eql([['One', 'Two'], undefined]);
    const newest = await pull(other, 'Tres');
    await until(() => tab.state.newestId === newest);
    await tab.reload();
    expect([asked(), tab.state.newestId]).to.eql([['One', 'Two'], newest]);
    await tab.conversation.showVersion(newest);
    expect([asked(), tab.state.newestId]).to.eql([['One', 'Dos', 'Tres'], undefined]);
    await pull(null, 'Uno');
    await shows('Uno');
  });

  it('follows again once the visitor has written in the version that they chose', async () => {
    await pull(one, 'Dos');
    await shows('One', 'Dos');
    await tab.conversation.showVersion(two);
    await tab.exchange('Three', 'Third');
    await pull(null, 'Uno');
    await shows('Uno');
  });

  it('stays with a queue that waits behind a failure, and says why it waits', async () => {
    await tab.conversation.send('Three');
    await tab.conversation.send('Four');
    (await browser.model.next()).fail(new Error('Out of order'));
    await until(() => tab.state.isQueuePaused);
    const newest = await pull(null, 'Uno');
    await until(() => tab.state.newestId === newest);
    expect(asked()).to.eql(['One', 'Two', 'Three']);
  });

  it('takes its queue along when another device retries the failure that it waits behind', async () => {
    await tab.conversation.send('Three');
    await tab.conversation.send('Four');
    (await browser.model.next()).fail(new Error('Out of order'));
    await until(() => tab.state.isQueuePaused);
    await pull(two, 'Three again');
    await tab.answer('Fourth');
    await shows('One', 'Two', 'Three again', 'Four');
  });

  it('regenerates another device’s turn from the state that a tool had set there', async () => {
    const execute = (_, { setState }) => setState({ basket: ['jacket'] });
    tab.agent.tools = [{ name: 'add', execute }];
    await tab.conversation.send('Add it');
    (await browser.model.next()).add(call('add')).end();
    await tab.answer('Added');
    // The other device has the turns, and none of this one's local records.
    await tab.workspace.storeOf('thread').erase(RECORDS.agentState);
    await tab.reload();
    await tab.conversation.regenerate(tab.turnIds.at(-1));
    expect((await tab.answer('Again')).request.state).to.eql({ basket: ['jacket'] });
  });

  for (const asksMore of [false, true]) {
    it(`returns to a later question’s chosen version${asksMore ? ', and to what was asked there' : ''}`, async () => {
      const uno = await pull(null, 'Uno');
      await pull(one, 'Dos');
      await shows('One', 'Dos');
      await tab.conversation.showVersion(two);
      if (asksMore) await tab.exchange('Three', 'Third');
      await tab.conversation.showVersion(uno);
      await tab.reload();
      await tab.conversation.showVersion(one);
      expect(asked()).to.eql(['One', 'Two', ...(asksMore ? ['Three'] : [])]);
    });
  }
});
