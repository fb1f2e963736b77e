import { expect } from 'chai';
import { createConversation, MemoryThreadRepository } from '../../src/entries/core.js';
import { createId } from '../../src/model/ids.js';
import { rejection } from '../support/builders.js';

describe('A part that the schema does not allow', () => {
  let repository, chat;
  beforeEach(() => {
    const root = createId();
    repository = new MemoryThreadRepository({ root: () => root });
    chat = createConversation({
      repository,
      userId: 'ann',
      threadId: 't',
      client: { stream: () => [] },
    });
  });
  afterEach(() => chat.dispose());

  const said = (part) => [{ role: 'assistant', contents: [part] }];
  const WAYS = {
    send: (part) => chat.send([part]),
    appendMessages: (part) => chat.appendMessages(said(part)),
    'appendMessages, to another thread': (part) =>
      chat.appendMessages(said(part), { threadId: 'u' }),
    'a repository’s appendMessages': (part) => repository.appendMessages('ann', 't', said(part)),
    saveThread(part) {
      const turns = [{ id: 'a', parentId: null, at: 1, input: [], output: said(part) }];
      return repository.saveThread('ann', { id: 't', agentId: 'default', turns });
    },
  };

  for (const [way, give] of Object.entries(WAYS)) {
    for (const [part, name] of [
      [{ type: 'widget', size: 1 }, '"widget"'],
      [{ type: 'tool-result', callId: 'widget', result: undefined }, '.result'],
    ]) {
      it(`is refused by ${way}, which names ${name}`, async () => {
        const error = await rejection(give(part));
        expect(error.code).to.equal('invalid');
        expect(error.detail).to.include(name);
        expect(JSON.stringify(chat.state.turns)).not.to.include('widget');
      });
    }
  }
});
