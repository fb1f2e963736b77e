import { expect } from 'chai';
import { contentsOf } from '../../../src/model/content.js';
import { ThreadkeepError } from '../../../src/model/errors.js';
import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { keyProtector } from '../../../src/storage/policy/protectors.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { lines, until } from '../../support/builders.js';
import { formHandler, hiddenFields, PNG, scriptedClient, visitor, watch } from './support.js';

describe('the form handler', () => {
  let client, repository, handler, ann, paid;
  const start = (options = {}, repositoryOptions = {}) => {
    const root = createId();
    client = scriptedClient();
    paid = [];
    repository = new MemoryThreadRepository({ root: () => root, ...repositoryOptions });
    const tools = (userId) => [
      { name: 'pay', needsApproval: true, execute: ({ sum }) => paid.push([userId, sum]) },
      { name: 'clock', execute: () => 'noon' },
    ];
    handler = formHandler({ repository, client, tools, ...options });
    ann = visitor(handler);
  };
  const ask = async (UserMessage, fields = {}) => {
    expect((await (await ann.form())({ UserMessage, ...fields })).status).to.equal(303);
    return client.next();
  };
  const settled = async () => {
    await ann.page('?thread=t');
    return ann.page('?thread=t');
  };
  beforeEach(() => start());

  it('names the option that is missing', () => {
    expect(() => start({ identify: undefined })).to.throw('identify');
    expect(() => start({ secret: 'short' })).to.throw('secret');
    expect(() => start({ client: undefined, agent: { endpoint: '/v1' } })).to.throw('absolute');
  });

  it('redirects a post, streams the reply as HTML, and ends with a usable input', async () => {
    const posted = await (await ann.form())({ UserMessage: '<b>Hi</b>\r\nthere' });
    expect([posted.status, posted.headers.get('location')]).to.eql([303, '?thread=t']);
    const reply = await client.next();
    expect(lines(reply.request.messages)).to.eql(['user: <b>Hi</b>\nthere']);
    const page = watch(await ann.request('?thread=t'));
    reply.say('**One** <i>');
    await page.shows('**One** &#60;i&#62;');
    expect(page.text).to.include('<input disabled').and.not.include('<textarea');
    reply.say(' two').end();
    expect(await page.done)
      .to.include('<strong>One</strong>')
      .and.include('<textarea');
    expect(page.text).not.to.match(/<b>|<i> two|<script|<style| style=|lit-part/);
    expect(await ann.page()).to.include('<strong>One</strong>');
  });

  it('sends the same post once, and another message from the same form too', async () => {
    const post = await ann.form();
    const twice = await Promise.all([post({ UserMessage: 'One' }), post({ UserMessage: 'One' })]);
    expect(twice.map(({ status }) => status)).to.eql([303, 303]);
    (await client.next()).say('First').end();
    await settled();
    await post({ UserMessage: 'One' });
    await post({ UserMessage: 'Two' });
    const second = await client.next();
    expect(lines(second.request.messages)).to.eql(['user: One', 'assistant: First', 'user: Two']);
    second.end();
    await settled();
    (await ask('Two')).end();
    expect(client.replies).to.have.length(3);
  });

  it('does nothing with a blank message', async () => {
    expect((await (await ann.form())({ UserMessage: ' \r\n' })).status).to.equal(303);
    expect((await repository.getThread('ann', 't')) ?? null).to.equal(null);
  });

  it('finishes a reply whose reader has gone', async () => {
    const reply = await ask('Hi');
    const reader = (await ann.request('?thread=t')).body.getReader();
    await reader.read();
    await reader.cancel();
    reply.say('All of it').end();
    expect(await settled()).to.include('All of it');
  });

  it('refuses a second message during a reply, and gives its text back', async () => {
    const post = await ann.form();
    const reply = await ask('One');
    const refused = await post({ UserMessage: 'Two' });
    reply.end();
    expect(refused.status).to.equal(409);
    expect(await refused.text())
      .to.include('Another reply')
      .and.include('Two</textarea>');
  });

  it('refuses a missing token, another user’s, and a post from another site', async () => {
    const post = await ann.form();
    const { AntiforgeryToken } = (await visitor(handler, 'bob').form()).fields;
    for (const token of [undefined, 'é.', AntiforgeryToken]) {
      const refused = await post({ UserMessage: '</textarea>', AntiforgeryToken: token });
      expect(refused.status).to.equal(403);
      expect(await refused.text()).to.include('&#60;/textarea&#62;</textarea>');
    }
    const foreign = await post({ UserMessage: 'Planted' }, { 'sec-fetch-site': 'cross-site' });
    expect(foreign.status).to.equal(403);
    expect(await foreign.text()).not.to.include('Planted');
    expect(client.replies).to.eql([]);
  });

  it('gives a post from nobody its text back, in a form that works after signing in', async () => {
    (await ask('Private')).end();
    await settled();
    const post = await ann.form('?site=a&thread=t');
    const Attachments = new File([Buffer.alloc(5 * 2 ** 20)], 'a.txt');
    const refused = await post({ UserMessage: 'Keep <me>', Attachments }, { 'x-user': '' });
    expect([refused.status, refused.headers.get('content-type')]).to.eql([
      401,
      'text/html; charset=utf-8',
    ]);
    const page = await refused.text();
    expect(page)
      .to.include('You are not signed in')
      .and.include('Keep &#60;me&#62;</textarea>')
      .and.include('href="?site=a&amp;thread=t"')
      .and.not.include('Private');
    const body = new URLSearchParams({ ...hiddenFields(page), UserMessage: 'Keep <me>' });
    expect((await ann.request('?thread=t', { method: 'POST', body })).status).to.equal(303);
    const reply = await client.next();
    reply.end();
    expect(lines(reply.request.messages)).to.eql(['user: Private', 'user: Keep <me>']);
  });

  it('drops the text that another site posts without cookies', async () => {
    const headers = { 'x-user': '', 'sec-fetch-site': 'cross-site' };
    const refused = await (await ann.form())({ UserMessage: 'Planted' }, headers);
    expect(refused.status).to.equal(401);
    expect(await refused.text()).not.to.include('Planted');
  });

  it('answers bad requests with their status', async () => {
    const multipart = { 'content-type': 'multipart/form-data; boundary=x' };
    const responses = await Promise.all([
      visitor(handler, '').request(),
      ann.request('', { method: 'PUT' }),
      ann.request('', { method: 'POST', body: '{}' }),
      ann.request('', { method: 'POST', body: 'junk', headers: multipart }),
      ann.request('?thread='),
      ann.request('?thread=%00'),
      ann.request('?thread=t&turn=x&file=length'),
    ]);
    expect(responses.map(({ status }) => status)).to.eql([401, 405, 415, 400, 400, 400, 404]);
  });

  it('runs a tool loop, an approved tool once, and a rejected one never', async () => {
    (await ask('Pay')).call('a', 'clock').end();
    (await client.next()).call('b:1', 'pay', { sum: 5 }).call('c', 'pay', { sum: 9 }).end();
    expect(await settled())
      .to.include('value="approve:b:1"')
      .and.include('noon');
    const post = await ann.form();
    for (const BlockAction of ['approve:nothing', 'approve', 'approve:b:1', 'reject:b:1']) {
      await post({ BlockAction });
    }
    await post({ BlockAction: 'reject:c', UserMessage: 'Half typed' });
    (await client.next()).say('Paid').end();
    await post({ BlockAction: 'approve:c', UserMessage: 'Half typed' });
    const page = await settled();
    expect(page)
      .to.include('Approved')
      .and.include('Rejected')
      .and.include('Half typed</textarea>');
    expect(paid).to.eql([['ann', 5]]);
    (await ask('Half typed')).end();
    expect(await settled()).to.include('\n</textarea>');
  });

  it('stops a reply, keeps its text, and retries it once', async () => {
    const reply = (await ask('Hi')).say('Part');
    const page = watch(await ann.request('?thread=t'));
    await page.shows('Part');
    const post = await ann.form();
    await post({ ThreadAction: 'stop' });
    expect(reply.signal.aborted).to.equal(true);
    const [, ThreadAction] = /was stopped.*value="(retry:\w+)"/s.exec(await page.done);
    await Promise.all([post({ ThreadAction }), post({ ThreadAction })]);
    const again = await client.next();
    expect(lines(again.request.messages)).to.eql(['user: Hi']);
    again.say('Whole').end();
    expect(await settled())
      .to.include('Whole')
      .and.not.include('Part');
    await post({ ThreadAction });
    expect(client.replies).to.have.length(2);
  });

  it('refuses files by name and keeps the text, even past the limit of a body', async () => {
    start({ maxFileSize: 1000, maxBodyBytes: 8000, accept: '.txt' });
    const post = await ann.form();
    const file = (name, size) => new File(['x'.repeat(size)], name);
    for (const [Attachments, status, reason] of [
      [[file('a.txt', 1), file('big.txt', 1001)], 422, 'big.txt is too large'],
      [file('a.exe', 1), 422, 'a.exe is not a type'],
      [file('huge.txt', 50_000), 413, 'huge.txt is too large'],
      [Array.from({ length: 12 }, (_, n) => file(`${n}.txt`, 900)), 413, '0.txt + 1.txt'],
      [Array.from({ length: 21 }, () => file('a.txt', 1)), 422, 'at most 20 files'],
    ]) {
      const refused = await post({ UserMessage: 'Keep me', Attachments });
      expect(refused.status).to.equal(status);
      expect(await refused.text())
        .to.include(reason)
        .and.include('Keep me</textarea>');
    }
    expect(client.replies).to.eql([]);
  });

  it('names a file that the model refused, retries with it, and goes on without it', async () => {
    const Attachments = new File([PNG], 'a.png', { type: 'image/png' });
    const filesIn = ({ request }) => contentsOf(request.messages, 'data').length;
    const first = await ask('Look', { Attachments });
    const page = watch(await ann.request('?thread=t'));
    await page.shows('growing');
    first.fail(new ThreadkeepError('refused'));
    const [, ThreadAction] = /later messages: a.png.*value="(retry:\w+)"/s.exec(await page.done);
    await (
      await ann.form()
    )({ ThreadAction });
    const retried = await client.next();
    retried.fail(new ThreadkeepError('refused'));
    await settled();
    const next = await ask('Never mind');
    next.end();
    expect([first, retried, next].map(filesIn)).to.eql([1, 1, 0]);
    expect(await settled()).to.include('Left out of later messages: a.png');
  });

  it('leaves a refused file out of what is new to a stateful service', async () => {
    start({ agent: { stateful: true } });
    (await ask('Hi')).add({ contents: [], conversationId: 'c' }).say('Hello').end();
    await settled();
    const Attachments = new File([PNG], 'a.png', { type: 'image/png' });
    (await ask('Look', { Attachments })).fail(new ThreadkeepError('too-large'));
    await settled();
    const { request, end } = await ask('Never mind');
    end();
    expect([request.conversationId, contentsOf(request.messages, 'data')]).to.eql(['c', []]);
  });

  it('serves files back inert, and shows another user nothing', async () => {
    const Attachments = [
      new File([PNG], 'a.png', { type: 'image/png' }),
      new File(['<svg/>'], 'é;b.svg', { type: 'image/svg+xml' }),
      new File(['<p>'], 'c.html', { type: 'text/html' }),
    ];
    const reply = await ask('Private', { Attachments });
    const bob = visitor(handler, 'bob');
    await (
      await bob.form()
    )({ ThreadAction: 'stop' });
    expect(reply.signal.aborted).to.equal(false);
    const blank = async (id) =>
      (await bob.page(`?thread=${id}`)).replace(/value=".*?"/g, '').replaceAll(`=${id}"`, '');
    expect(await blank('t')).to.equal(await blank('unused'));
    reply.end();
    const links = [...(await settled()).matchAll(/href="(\?[^"]*file=\d)"/g)].map(([, url]) =>
      url.replaceAll('&amp;', '&'),
    );
    const files = await Promise.all(links.map((link) => ann.request(link)));
    expect(files.map(({ headers }) => headers.get('content-type'))).to.eql([
      'image/png',
      'application/octet-stream',
      'application/octet-stream',
    ]);
    expect(decodeURIComponent(files[1].headers.get('content-disposition'))).to.equal(
      "attachment; filename*=UTF-8''é;b.svg",
    );
    expect(files[1].headers.get('content-security-policy')).to.include('sandbox');
    expect(await files[1].text()).to.equal('<svg/>');
    for (const link of links) expect((await bob.request(link)).status).to.equal(404);
  });

  it('stores what the repository’s redactor leaves, and sends the original', async () => {
    start({}, { redactor: { redact: (words) => words.replaceAll('hunter2', '[secret]') } });
    const reply = await ask('It is hunter2');
    expect(lines(reply.request.messages)).to.eql(['user: It is hunter2']);
    reply.end();
    expect(await settled())
      .to.include('It is [secret]')
      .and.not.include('hunter2');
  });

  it('seals a confidential agent’s thread, and leaves other agents’ threads alone', async () => {
    const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 256 }, false, [
      'encrypt',
      'decrypt',
    ]);
    start(
      { agent: { id: 'clinic' } },
      { agents: [{ id: 'clinic', confidential: true }], protector: keyProtector(key) },
    );
    (await ask('My knee')).say('Rest it').end();
    expect(await settled())
      .to.include('My knee')
      .and.include('Rest it');
    const [stored] = await repository[CONTEXT]().site.entryStore.readTurns({
      userId: 'ann',
      threadId: 't',
    });
    expect(stored.payload.keyId).to.equal('key');
    const other = visitor(formHandler({ repository, client }));
    expect((await other.request('?thread=t')).status).to.equal(404);
  });

  it('stops a running tool, and goes no further', async () => {
    let signal;
    const execute = (_, context) => new Promise(() => (signal = context.signal));
    start({ tools: [{ name: 'wait', execute }] });
    (await ask('Go')).call('c', 'wait').end();
    await until(() => signal);
    const page = watch(await ann.request('?thread=t'));
    await page.shows('data-state="running"');
    await (
      await ann.form()
    )({ ThreadAction: 'stop' });
    expect(await page.done).to.include('The reply was stopped.');
    expect([signal.aborted, client.replies.length]).to.eql([true, 1]);
  });

  it('pages a long thread, and starts a new one', async () => {
    for (let index = 0; index < 52; index++) {
      (await ask(`Q${index}.`)).end();
      await until(async () => (await ann.page('?thread=t&snapshot')).includes('status="idle"'));
    }
    const newest = await ann.page();
    expect(newest).to.include('Q2.').and.not.include('Q1.');
    const older = await ann.page(/href="(.*?until.*?)"/.exec(newest)[1].replace('&amp;', '&'));
    expect(older).to.include('Q0.').and.include('Q1.').and.not.include('Q2.');
    const location = (await ann.request('?site=a&thread=t&new')).headers.get('location');
    expect(location).to.match(/^\?site=a&thread=\w{24}$/);
    expect(await ann.page(location)).not.to.include('Q51.');
  }).timeout(20_000);

  it('goes in the host’s page, in the host’s language', async () => {
    start({
      lang: 'de',
      page: ({ head, chat, lang }) => `<html lang="${lang}">${head}<nav>$&</nav>${chat}<footer>`,
    });
    const page = await ann.page();
    expect(page).to.match(
      /^<html lang="de"><link.*<\/nav><agent-form-boundary.*Neuer Chat.*<footer>$/s,
    );
    const styles = await visitor(handler, '').page(/href="(.*?)"/.exec(page)[1]);
    expect(styles).to.include('@scope (agent-form-boundary)');
  });
});
