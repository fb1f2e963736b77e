import { expect } from 'chai';
import { contentsOf } from '../../../src/model/content.js';
import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { until } from '../../support/builders.js';
import { formHandler, scriptedClient, visitor } from './support.js';

describe('a form’s questions', () => {
  const responseSchema = {
    type: 'object',
    properties: { name: { type: 'string', title: '<b>Name</b>' }, size: { enum: ['S', 'M'] } },
    required: ['name', 'size'],
  };
  const extras = { type: 'array', items: { enum: ['Hood', 'Belt'] }, default: ['Hood', 'Belt'] };
  const tools = [
    { name: 'order', responseSchema },
    { name: 'extras', responseSchema: { type: 'object', properties: { extras } } },
    { name: 'pay', needsApproval: true, execute: () => 'Paid' },
  ];
  let client, ann, post;
  const page = () => ann.page('?thread=t&snapshot');

  async function nextResult() {
    const reply = await client.next();
    reply.say('Done').end();
    // This page streams until the run has ended.
    await ann.page('?thread=t');
    return contentsOf(reply.request.messages, 'tool-result')[0].result;
  }

  async function called(name) {
    const root = createId();
    client = scriptedClient();
    ann = visitor(
      formHandler({ repository: new MemoryThreadRepository({ root: () => root }), client, tools }),
    );
    post = await ann.form();
    await post({ UserMessage: 'Go' });
    (await client.next()).call('c', name).end();
    await until(async () => (await page()).includes('status="awaiting-input"'));
  }

  it('come back with what was entered and what is missing, and are answered once', async () => {
    await called('order');
    expect(await page())
      .to.include('name="Answer:c:1"')
      .and.not.include('<b>Name');
    const answer = { BlockAction: 'respond:c', 'Answer:c:0': 'Ada "A"', UserMessage: 'Typed' };
    const refused = await post(answer);
    expect(refused.status).to.equal(422);
    expect(await refused.text())
      .to.include('value="Ada &quot;A&quot;"')
      .and.include('This is needed.')
      .and.include('Typed</textarea>');
    await Promise.all([
      post({ ...answer, 'Answer:c:1': '1' }),
      post({ ...answer, 'Answer:c:1': '1' }),
    ]);
    expect(await nextResult()).to.eql({ name: 'Ada "A"', size: 'M' });
    expect(client.replies).to.have.length(2);
  });

  it('send a list that was unticked as empty', async () => {
    await called('extras');
    await post({ BlockAction: 'respond:c' });
    expect(await nextResult()).to.eql({ extras: [] });
  });

  it('cannot be approved in place of an answer, and can be declined', async () => {
    await called('order');
    expect((await post({ BlockAction: 'approve:c' })).status).to.equal(422);
    await post({ BlockAction: 'reject:c' });
    expect(await nextResult()).to.equal('The user declined to answer.');
  });

  it('pass on the reason for a rejection', async () => {
    await called('pay');
    await post({ BlockAction: 'reject:c', 'Answer:c:reason': ' Too dear ' });
    expect(await nextResult()).to.match(/Their reason: Too dear$/);
  });
});
