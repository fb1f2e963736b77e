import { expect } from 'chai';
import { Versions } from '../../../src/elements/artifacts/versions.js';
import { call, useBrowser } from '../../conversation/tabs.js';
import { question, until } from '../../support/builders.js';

describe('The versions of an artifact', () => {
  const browser = useBrowser();

  it('are found on both sides of the window, and not read again after each turn', async () => {
    const tab = await browser.open();
    const ids = Array.from({ length: 60 }, (_, n) => `call-${n}`);
    const writing = (callId) => [
      { ...call('write', callId), serverRun: true },
      { type: 'tool-result', callId, result: 'Saved' },
    ];
    await tab.conversation.appendMessages(
      ids.flatMap((id) => [question('Again', id), { role: 'assistant', contents: writing(id) }]),
    );
    const { conversation } = await tab.reload();
    let reads = 0;
    const versions = new Versions(conversation, () => reads++);
    const found = () =>
      versions.all({ write: () => ({}) }, { wantsOlder: true }).map(({ call }) => call.callId);
    await until(() => found().length === 60);

    await tab.exchange('Thanks', 'Welcome');
    expect(found()).to.eql(ids);
    const [early] = await conversation.getTurns({ limit: 40 });
    expect(reads).to.equal(1);

    await conversation.reveal(early.id);
    expect(tab.state).to.include({ hasOlder: true, hasNewer: true });
    expect(found()).to.eql(ids);
  });
});
