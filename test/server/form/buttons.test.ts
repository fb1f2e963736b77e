import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { ServerRuns } from '../../../src/server/runs/server-runs.js';
import { createRedactor } from '../../../src/storage/policy/redaction.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { lines, question, until } from '../../support/builders.js';
import { formHandler, scriptedClient, visitor, watch } from './support.js';

describe('a form’s buttons', () => {
  const tools = [
    { name: 'pay', needsApproval: true, execute: () => 'Paid' },
    { name: 'wait', execute: () => new Promise(() => undefined) },
  ];
  let client, repository, ann, post, logged;
  const instance = (options = {}) => {
    const logger = { warn: (words) => logged.push(words) };
    return visitor(formHandler({ repository, client, tools, logger, ...options }));
  };
  const page = (on = ann) => on.page('?thread=t&snapshot');
  const reaches = (status) => until(async () => (await page()).includes(`status="${status}"`));
  const states = async () => (await page()).match(/(?<=data-state=")[\w-]+/g);
  const openHost = () => new ServerRuns({ repository, client }).open('ann', 't');

  beforeEach(async () => {
    const root = createId();
    const redactor = createRedactor({ masks: ['email'] });
    [client, logged] = [scriptedClient(), []];
    repository = new MemoryThreadRepository({ root: () => root, redactor });
    ann = instance();
    post = await ann.form();
    await post({ UserMessage: 'Pay' });
    (await client.next()).call('w', 'wait').call('p', 'pay').end();
    await reaches('awaiting-input');
  });

  it('give typed text back unmasked, on any instance, and store it sealed', async () => {
    const Attachments = new File(['x'], 'for-ann.txt');
    await post({ BlockAction: 'reject:p', UserMessage: 'To ann@example.com', Attachments });
    await post({ ThreadAction: 'stop' });
    expect(await instance().page('?thread=t'))
      .to.include('To ann@example.com</textarea>')
      .and.include('choose again: for-ann.txt');
    const { entryStore } = repository[CONTEXT]().site;
    const stored = await entryStore.readRecords('ann', { threadId: 't', prefix: 'draft' });
    expect(stored).to.have.length(1);
    expect(JSON.stringify(stored)).not.to.match(/example\.com|for-ann|\[email/);

    expect(await page(instance({ secret: 'another secret, after a change' }))).to.include(
      '\n</textarea>',
    );
    expect(logged.join()).to.include('A draft could not be opened');

    await post({ UserMessage: 'To ann@example.com' });
    const reply = await client.next();
    reply.end();
    expect(lines(reply.request.messages).at(-1)).to.equal('user: To ann@example.com');
    expect(await ann.page('?thread=t'))
      .to.include('\n</textarea>')
      .and.not.include('choose again');
  });

  it('give back a draft that an earlier release stored', async () => {
    await (
      await openHost()
    ).store.putRecord('draft', { input: [question('Old')] }, { local: true });
    expect(await page()).to.include('Old</textarea>');
  });

  it('show a call as waiting, then running, then cancelled', async () => {
    expect(await states()).to.eql(['waiting']);
    expect((await page()).match(/class="card approval"/g)).to.have.length(1);
    expect(await page()).not.to.include('Running');
    await post({ BlockAction: 'approve:p' });
    await until(async () => `${await states()}` === 'running,done');
    await post({ ThreadAction: 'stop' });
    expect(await states()).to.eql(['cancelled', 'done']);
    expect(await page()).not.to.include('Failed');
  });

  it('say why Approve does nothing during another version, and after it', async () => {
    const other = await openHost();
    const [{ id: replacesId }] = await other.store.readTurns();
    const opening = { turnId: 'v2', parentId: null, input: [question('Pay less')], replacesId };
    await other.execute({ type: 'send', opening });
    const reply = await client.next();
    const refused = await post({ BlockAction: 'approve:p', UserMessage: 'Typed' });
    expect(refused.status).to.equal(409);
    const seen = watch(refused);
    await seen.shows('Another reply is being written');
    reply.say('Done').end();
    const [, composer] = (await seen.done).split('<form-message-input>');
    expect(composer)
      .to.include('That did not go through')
      .and.include('Typed</textarea>')
      .and.not.include('Another reply');
    const late = await post({ BlockAction: 'approve:p' });
    expect([late.status, /out of date/.test(await late.text())]).to.eql([409, true]);
  });

  it('name the files of a post that is refused', async () => {
    const Attachments = new File(['x'], 'a.txt');
    for (const refused of [
      await post({ BlockAction: 'approve:p', Attachments, AntiforgeryToken: '' }),
      await post({ UserMessage: 'Hi', Attachments }, { 'x-user': '' }),
    ]) {
      expect(await refused.text()).to.include('choose again: a.txt');
    }
  });
});
