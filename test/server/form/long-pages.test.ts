import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { MAX_TEXT_LENGTH } from '../../../src/protocols/limits.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { question, text } from '../../support/builders.js';
import { formHandler, scriptedClient, visitor, watch } from './support.js';

describe('a long form page', () => {
  async function threadOf(...replies) {
    const root = createId();
    const repository = new MemoryThreadRepository({ root: () => root });
    const turns = replies.map((reply, index) => ({
      id: `t${index}`,
      parentId: index > 0 ? `t${index - 1}` : null,
      at: index + 1,
      input: [question(`Question ${index}.`)],
      output: [{ role: 'assistant', contents: [text(reply)] }],
      finishReason: 'stop',
    }));
    await repository.saveThread('ann', { id: 't', agentId: 'default', createdAt: 1, turns });
    const client = scriptedClient();
    const handler = formHandler({
      repository,
      client,
      tools: [{ name: 'clock', execute: () => 12 }],
    });
    return { ...visitor(handler), client, handler, site: repository[CONTEXT]().site };
  }

  it('lets another request be served in the middle of one reply', async () => {
    const ann = await threadOf(
      `First.\n\n${'A **bold** [word][a].\n\n'.repeat(4000)}[a]: /last\n\nLast.`,
    );
    const page = watch(await ann.request('?thread=t'));
    await page.shows('First.');
    expect(await ann.page('?thread=other')).to.include('<textarea');
    expect(page.text.includes('Last.')).to.equal(false);
    const whole = await page.done;
    expect(whole.match(/href="\/last"/g)).to.have.length(4000);
    expect(whole.includes('lit-part')).to.equal(false);
  });

  it('leaves earlier turns to another page once it has as much text as a reply may', async () => {
    const half = 'x'.repeat(MAX_TEXT_LENGTH / 2);
    const ann = await threadOf('Short', half, half);
    const questionsIn = (page) => page.match(/Question \d/g);
    const newest = await ann.page('?thread=t');
    expect(questionsIn(newest)).to.eql(['Question 1', 'Question 2']);
    const older = /href="(\?[^"]*until[^"]*)"/.exec(newest)[1].replace('&amp;', '&');
    expect(questionsIn(await ann.page(older))).to.eql(['Question 0']);
  });

  it('neither reads nor sends its earlier turns again at each step of an answer', async () => {
    const ann = await threadOf(...Array(60).fill('Short'));
    const post = await ann.form();
    await post({ UserMessage: 'Look' });
    let reply = await ann.client.next();
    const whole = await ann.page('?thread=t&snapshot');
    const [, turnId, step] = /data-answering="(.+?)".*?data-step="(.+?)"/.exec(whole);
    const partial = await ann.page(`?thread=t&snapshot&answering=${turnId}`);
    expect(partial)
      .to.match(/class="column"><hr hidden/)
      .and.not.to.include('Question');
    expect(await ann.page('?thread=t&snapshot&answering=other')).to.include('Question 59');

    const page = watch(await ann.request('?thread=t'));
    await page.shows('class="growing');
    const { entryStore } = ann.site;
    const readBranch = entryStore.readBranch.bind(entryStore);
    const read = [];
    entryStore.readBranch = (...query) =>
      readBranch(...query).then((turns) => (read.push(...turns.map(({ id }) => id)), turns));
    const followed = watch(await ann.request(`?thread=t&follow=${step}`));
    reply.call('c1', 'clock').end();
    reply = (await ann.client.next()).say('No clock');
    await Promise.all([followed.done, page.shows('No clock')]);
    reply.end();
    await Promise.all([page.done, ann.handler.close()]);
    expect(read).to.include(turnId).and.not.to.include('t30');
    expect(await ann.page(`?thread=t&snapshot&answering=${turnId}`)).to.include('Question 59');
  });
});
