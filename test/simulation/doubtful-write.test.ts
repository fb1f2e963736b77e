import { expect } from 'chai';
import { ThreadkeepError } from '../../src/model/errors.js';
import { sendOffline, useBrowser } from '../conversation/tabs.js';
import { localServer } from '../remote/local-server.js';
import { newDevice } from '../remote/support.js';
import { begin, turn } from '../storage/store-contract.js';
import { rejection, until } from '../support/builders.js';

describe('A pulled page whose write takes effect and then fails', () => {
  it('is announced to the tabs, since it will not be pulled again', async () => {
    const server = localServer();
    await server.site.entryStore.write('ann', [begin('t'), turn('t', 'a', null, 1)]);
    const { site, sync, turnIds } = newDevice(server.adapter);
    const write = site.entryStore.write.bind(site.entryStore);
    site.entryStore.write = async (userId, writes) => {
      await write(userId, writes);
      if (writes.some(({ kind }) => kind === 'turn')) throw new ThreadkeepError('storage');
    };
    const notices = [];
    site.bus.listen((notice) => notice.threadId && notices.push(notice));
    expect((await rejection(sync())).code).to.equal('storage');
    expect(await turnIds('t')).to.eql(['a']);
    expect(notices).to.eql([{ type: 'changed', userId: 'ann', threadId: 't', isPulled: true }]);
  });
});

describe('A queued message whose turn is stored by a write that then fails', () => {
  const browser = useBrowser();

  it('is shown as a question, and no longer as queued', async () => {
    const tab = await browser.open();
    await sendOffline(browser, tab, 'Hi');
    const { entryStore } = tab.workspace.site;
    const write = entryStore.write.bind(entryStore);
    entryStore.write = async (userId, writes) => {
      await write(userId, writes);
      if (userId === 'ann') throw new ThreadkeepError('storage');
    };
    browser.setOnline(true);
    await until(() => tab.events.some(([name]) => name === 'error'));
    entryStore.write = write;
    await until(() => tab.state.queued.length === 0);
    expect(tab.shown).to.eql(['user: Hi']);
  });
});
