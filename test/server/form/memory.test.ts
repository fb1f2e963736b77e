import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { formHandler, scriptedClient, visitor } from './support.js';

describe('a form whose thread has outgrown the budget', () => {
  it('shows where the model’s memory begins, and which files it no longer has', async () => {
    const [root, client] = [createId(), scriptedClient()];
    const repository = new MemoryThreadRepository({ root: () => root });
    const ann = visitor(formHandler({ repository, client, agent: { historyBudget: 150 } }));
    const Attachments = new File(['x'.repeat(500)], '<b>.txt', { type: 'text/plain' });
    let page;
    for (const fields of [{ Attachments }, { UserMessage: 'Two' }, { UserMessage: 'Three' }]) {
      await (
        await ann.form()
      )(fields);
      (await client.next()).say('y'.repeat(60)).end();
      await ann.page('?thread=t');
      page = await ann.page('?thread=t');
    }
    expect(page).to.match(
      /no longer has: &lt;b&gt;\.txt[^]*no longer sees the messages above[^]*Two[^]*Three[^]*too long/,
    );
  });
});
