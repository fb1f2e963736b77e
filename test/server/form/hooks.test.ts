import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { messagesOf } from '../../../src/model/turn.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { lines } from '../../support/builders.js';
import { formHandler, scriptedClient, visitor } from './support.js';

describe('A form handler’s hooks', () => {
  it('hear the message and the turn, with its usage, before it has closed', async () => {
    const [client, root, heard] = [scriptedClient(), createId(), []];
    const handler = formHandler({
      repository: new MemoryThreadRepository({ root: () => root }),
      client,
      onMessage: ({ message }) => heard.push(lines([message])),
      onTurnEnd: ({ userId, threadId, turn }) =>
        heard.push([userId, threadId, turn.usage, ...lines(messagesOf([turn]))]),
    });
    const post = await visitor(handler).form();
    await post({ UserMessage: 'Hi' });
    const usage = { totalTokens: 3 };
    (await client.next()).say('Hello').add({ contents: [], usage }).end();
    await handler.close();
    expect(heard).to.eql([['user: Hi'], ['ann', 't', usage, 'user: Hi', 'assistant: Hello']]);
  });
});
