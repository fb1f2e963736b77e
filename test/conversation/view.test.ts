import { expect } from 'chai';
import { readSnapshot } from '../../src/agent/snapshot.js';
import { FIRST_VIEW, reduceView } from '../../src/conversation/view.js';
import { useBrowser } from './tabs.js';

describe('a view that has heard of a turn, and finds no thread in storage', () => {
  const browser = useBrowser();

  async function problemIn(mode) {
    const { workspace } = await browser.open();
    const snapshot = await readSnapshot(workspace.storeOf('missing'));
    const view = reduceView(FIRST_VIEW, { type: 'set-up', setup: { mode } });
    return reduceView(view, { type: 'read', snapshot, heardId: 'turn' }).state.problem?.code;
  }

  it('says that the chat was deleted, if the turn ran in this browser', async () => {
    expect(await problemIn('worker')).to.equal('deleted');
  });

  it('waits for sync to bring the thread, if the turn runs on the server', async () => {
    expect(await problemIn('server')).to.equal(undefined);
  });
});
