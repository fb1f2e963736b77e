import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { langGraphHistory } from '../../src/converters/langgraph-history.js';
import { contentsOf } from '../../src/model/content.js';
import { createId } from '../../src/model/ids.js';
import { messagesOf } from '../../src/model/turn.js';
import { toUuid } from '../../src/protocols/langgraph-threads.js';
import { Browser } from '../conversation/tabs.js';
import { startSite } from '../e2e/support/site.js';
import { runTurn, withFetch } from '../protocols/support.js';
import { lines, question, text, until } from '../support/builders.js';
import { nextReply, Project, startLangGraph } from './support.js';

const SOURCE = readFileSync(new URL('graphs.js', import.meta.url), 'utf8');
const GRAPHS = SOURCE.match(/(?<=^export const )\w+/gm);
const SIZE = 1e6;
const PICTURE = Buffer.from('iVBORw0KGgo=', 'base64');

describe('graphs on LangGraph’s development server', () => {
  let site, project, endpoint, threadId;
  const browsers = [];
  before(async () => {
    site = await startSite();
    const graphs = Object.fromEntries(GRAPHS.map((name) => [name, `./graphs.js:${name}`]));
    project = new Project({
      'langgraph.json': JSON.stringify({ node_version: '20', graphs }),
      'graphs.js': SOURCE,
    });
    endpoint = await startLangGraph(project, site);
  });
  after(() => Promise.all([project?.close(), site?.close()]));
  beforeEach(() => void (threadId = `order/${createId()}`));
  afterEach(() => Promise.all(browsers.splice(0).map((browser) => browser.close())));

  /** The test's thread, on a device that has nothing stored. */
  function open(model?, more = {}) {
    const browser = new Browser();
    browsers.push(browser);
    const history = langGraphHistory({ endpoint });
    const agent = { client: undefined, endpoint, protocol: 'langgraph', resume: true, history };
    return browser.open({ ...agent, model, ...more }, { threadId, isFixed: true });
  }
  const next = () => nextReply(site.model);
  const load = () => langGraphHistory({ endpoint }).load(threadId, {});
  const partsIn = (tab, type) =>
    contentsOf(messagesOf(tab.state.turns.map(({ turn }) => turn)), type);
  const stateOf = (tab) => tab.state.turns.at(-1)?.turn.state;
  const approvalsIn = async (tab, count = 1) => {
    await until(
      () => partsIn(tab, 'approval-request').length === count && !tab.state.turns.at(-1).open,
    );
    return partsIn(tab, 'approval-request');
  };
  /** Waits until the screen and the server both have just these lines. */
  async function agree(tab, expected) {
    const read = async () => [tab.state.status, tab.shown, lines((await load()).messages ?? [])];
    const wanted = ['idle', expected, expected];
    await until(async () => JSON.stringify(await read()) === JSON.stringify(wanted)).catch(
      async () => expect(await read()).to.eql(wanted),
    );
  }
  const turn = (request, connection?) =>
    runTurn('langgraph', endpoint, { request: { threadId, ...request }, connection });

  it('takes back what only a router said, adds what no model said, and shares the state', async () => {
    const tab = await open('routed');
    await tab.conversation.send('Hi');
    const router = (await next()).text('billing');
    await until(() => tab.shown.includes('assistant: billing'));
    router.end();
    const reply = (await next()).text('Hello');
    await until(() => tab.shown.includes('assistant: Hello'));
    const expected = ['user: Hi', 'assistant: One moment.', 'assistant: Hello'];
    expect([tab.shown, stateOf(tab)]).to.eql([expected, { notes: ['billing'] }]);
    reply.end();
    await agree(tab, expected);
    expect(stateOf(tab)).to.eql({ notes: ['billing', 'replied'] });
    const other = await open('routed');
    await agree(other, expected);
    expect(stateOf(other)).to.eql({ notes: ['billing', 'replied'] });
  });

  it('sends only the state that the page has changed, and files in LangChain’s form', async () => {
    const contents = [
      text('Look'),
      { type: 'data', name: 'a.png', blob: new Blob([PICTURE], { type: 'image/png' }) },
      { type: 'data', name: 'b.pdf', blob: new Blob(['%PDF'], { type: 'application/pdf' }) },
      { type: 'uri', name: 'c.png', url: `${site.origin}/c.png`, mediaType: 'image/png' },
    ];
    const messages = [{ id: 'q', role: 'user', contents }];
    const state = { state: { notes: ['old'] }, changedState: { notes: ['new'] } };
    const running = turn({ model: 'agent', messages, ...state });
    const reply = await next();
    reply.text('Seen').end();
    expect((await running).state).to.eql({ notes: ['new', 'replied'] });
    expect(reply.body.messages[0].content).to.eql([
      text('Look'),
      { type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0KGgo=' } },
      {
        type: 'file',
        file: { filename: 'b.pdf', file_data: 'data:application/pdf;base64,JVBERg==' },
      },
      { type: 'image_url', image_url: { url: `${site.origin}/c.png` } },
    ]);
    const [stored] = (await load()).messages;
    const describe = ({ blob, ...part }) => [part, blob?.type, blob?.size];
    expect(stored.contents.map(describe)).to.eql(contents.map(describe));
  });

  it('forks before the first question when that is edited, with the state as it was', async () => {
    const tab = await open();
    const said = [];
    for (const asked of ['One', 'Two']) {
      await tab.conversation.send(asked);
      (await next()).text('Yes').end();
      said.push(`user: ${asked}`, 'assistant: Yes');
      await agree(tab, said);
    }
    await tab.conversation.edit(tab.turnIds[0], 'Zero');
    const reply = await next();
    expect(reply.lines).to.eql(['user: Zero']);
    reply.text('No').end();
    await agree(tab, ['user: Zero', 'assistant: No']);
    expect(stateOf(tab)).to.eql({ notes: ['replied'] });
  });

  const ALONE = { history: undefined, resume: undefined };
  async function failAndRetry(tab) {
    (await next()).fail(400, { error: { message: 'No such model' } });
    await until(() => tab.state.turns.at(-1).turn.error?.detail.includes('No such model'));
    await tab.conversation.retry();
  }
  /** Has the model answer, and gives what it was asked. */
  async function say(tab, words) {
    const reply = await next();
    reply.text(words).end();
    await until(() => tab.shown.at(-1) === `assistant: ${words}` && tab.state.status === 'idle');
    return reply.lines;
  }

  for (const [name, more] of Object.entries({ 'with history': {}, alone: ALONE })) {
    it(`goes on from the step that failed, and charges once, ${name}`, async () => {
      const tab = await open('charging', more);
      await tab.conversation.send('Buy');
      await failAndRetry(tab);
      await failAndRetry(tab);
      expect(await say(tab, 'Paid')).to.eql(['user: Buy', 'assistant: Charge 1.']);
      await agree(tab, ['user: Buy', 'assistant: Charge 1.', 'assistant: Paid']);
    });

    it(`charges once when a run fails after an approval, ${name}`, async () => {
      const tab = await open('confirming', more);
      await tab.conversation.send('Buy');
      await tab.conversation.approve((await approvalsIn(tab))[0].approvalId);
      await failAndRetry(tab);
      await say(tab, 'Paid');
      await agree(tab, ['user: Buy', 'assistant: Charge 1.', 'assistant: Paid']);
    });

    it(`takes a typed message as the answer to a question, also at Retry, ${name}`, async () => {
      const tab = await open('town', more);
      await tab.conversation.send('Book');
      expect((await approvalsIn(tab))[0].responseSchema).to.eql({ type: 'string' });
      await tab.conversation.send('Oslo');
      await failAndRetry(tab);
      expect(await say(tab, 'Booked')).to.eql(['user: To Oslo']);
      const said = ['user: Book', 'assistant: Which town?', 'user: Oslo', 'assistant: Booked'];
      await agree(more === ALONE ? await open('town') : tab, said);
      await tab.conversation.edit(tab.turnIds[1], 'Bergen');
      const changed = 'user: Book,user: Bergen';
      await until(async () => `${lines((await load()).messages)}` === changed);
    });
  }

  it('keeps each answer to a node that asks twice, also at Retry', async () => {
    const tab = await open('twice', ALONE);
    for (const [count, words] of ['Book', 'Oslo'].entries()) {
      await tab.conversation.send(words);
      await approvalsIn(tab, count + 1);
    }
    await tab.conversation.send('May');
    await failAndRetry(tab);
    expect(await say(tab, 'Booked')).to.eql(['user: Oslo in May']);
    expect(lines((await load()).messages).join(' | ')).to.equal(
      'user: Book | assistant: Where? | user: Oslo | assistant: When? | user: May | assistant: Booked',
    );
  });

  it('retries an earlier failure from its own step, and regenerates from the question', async () => {
    const tab = await open('charging', ALONE);
    await tab.conversation.send('Buy');
    (await next()).fail(400, { error: { message: 'Down' } });
    await until(() => tab.state.turns.at(-1).turn.error);
    await tab.conversation.send('More');
    await say(tab, 'Yes');
    await tab.conversation.regenerate(tab.turnIds[0]);
    expect(await say(tab, 'Paid')).to.eql(['user: Buy', 'assistant: Charge 1.']);
    await tab.conversation.regenerate(tab.turnIds[0]);
    expect(await say(tab, 'Anew')).to.eql(['user: Buy', 'assistant: Charge 3.']);
  });

  it('waits at each breakpoint, on any device, and a Retry passes none', async () => {
    const messages = [question('Buy', 'q')];
    const [pause] = (await turn({ model: 'pausing', messages })).parts('approval-request');
    const replaced = { output: [], finishReason: 'interrupted' };
    const retry = { regenerate: true, replaced, replacesMessageId: 'q' };
    const again = await turn({ model: 'pausing', messages, ...retry });
    expect([again.text, again.parts('approval-request')]).to.eql(['Charge 1.', [pause]]);
    const tab = await open('pausing');
    const waiting = () => partsIn(tab, 'approval-request').at(-1);
    for (const words of ['Charge 1.', 'Charge 2.']) {
      await until(() => tab.shown.at(-1) === `assistant: ${words}` && !tab.state.turns.at(-1).open);
      expect(waiting().pause).to.equal(true);
      await tab.conversation.approve(waiting().approvalId);
    }
    await agree(tab, ['user: Buy', ...[1, 2, 3].map((count) => `assistant: Charge ${count}.`)]);
  });

  it('goes on from the version in view', async () => {
    const tab = await open('agent', { ...ALONE, historyBudget: 0 });
    await tab.conversation.send('Paris');
    await say(tab, 'France');
    const [paris] = tab.turnIds;
    await tab.conversation.edit(paris, 'Rome');
    await say(tab, 'Italy');
    const [rome] = tab.turnIds;
    await tab.conversation.showVersion(paris);
    await tab.conversation.send('Book it');
    expect(await say(tab, 'Booked')).to.eql(['user: Paris', 'assistant: France', 'user: Book it']);
    await tab.conversation.showVersion(rome);
    await tab.conversation.regenerate(rome);
    expect(await say(tab, 'Lazio')).to.eql(['user: Rome']);
    await tab.conversation.showVersion(rome);
    await tab.conversation.send('Go');
    expect(await say(tab, 'Gone')).to.eql(['user: Rome', 'assistant: Italy', 'user: Go']);
  });

  it('forks for an edit that did not reach the server until Retry', async () => {
    const tab = await open('agent', { ...ALONE, maxRetries: 0 });
    await tab.conversation.send('Paris');
    await say(tab, 'France');
    await withFetch(
      () => Promise.reject(new TypeError('No network')),
      async () => {
        await tab.conversation.edit(tab.turnIds[0], 'Rome');
        await until(() => tab.state.turns.at(-1).turn.error);
      },
    );
    await tab.conversation.retry();
    expect(await say(tab, 'Italy')).to.eql(['user: Rome']);
  });

  it('resumes an interrupt of the version in view', async () => {
    const tab = await open('town', ALONE);
    await tab.conversation.send('Fly');
    const [{ approvalId }] = await approvalsIn(tab);
    const [first] = tab.turnIds;
    await tab.conversation.edit(first, 'Sail');
    await until(async () => (await approvalsIn(tab))[0].approvalId !== approvalId);
    await tab.conversation.showVersion(first);
    await tab.conversation.respond(approvalId, 'Oslo');
    await say(tab, 'Booked');
    expect(lines((await load()).messages)).to.eql(['user: Fly', 'user: Oslo', 'assistant: Booked']);
  });

  it('keeps what a summary replaces, on every device, and can edit it', async () => {
    const tab = await open('summarizing');
    const said = [];
    for (const asked of ['One', 'Two', 'Three', 'Four']) {
      await tab.conversation.send(asked);
      if (asked === 'Four') {
        (await next()).text('Looking').call('a', 'track').end('tool_calls');
        (await next()).call('b', 'track').end('tool_calls');
      }
      const [first] = await say(tab, `Re ${asked}`);
      expect(first.includes('They talked.')).to.equal(said.length >= 4);
      said.push(
        `user: ${asked}`,
        ...(asked === 'Four' ? ['assistant: Looking'] : []),
        `assistant: Re ${asked}`,
      );
      await agree(tab, said);
    }
    await agree(await open('summarizing'), said);
    const { threads } = await langGraphHistory({ endpoint }).list({});
    expect(threads[0]).to.include({ id: threadId, title: 'One' });
    await tab.conversation.edit(tab.turnIds[1], 'Five');
    expect(await say(tab, 'Re Five')).to.eql([...said.slice(0, 2), 'user: Five']);
    await agree(tab, [...said.slice(0, 2), 'user: Five', 'assistant: Re Five']);
  });

  it('gives what a graph has trimmed a page at a time', async () => {
    const asked = Array.from({ length: 12 }, (_, index) => `${index}`);
    await turn({ model: 'trimming', messages: [question('Hi', 'q')] });
    const messages = asked.map((content) => ({ type: 'human', content }));
    await turn({ model: 'trimming', messages: [question('x', 'x')] });
    await fetch(`${endpoint}/threads/${toUuid(threadId)}/runs/wait`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ assistant_id: 'trimming', input: { messages } }),
    }).then((response) => response.json());
    const newest = await load();
    const older = await langGraphHistory({ endpoint }).load(threadId, { cursor: newest.cursor });
    expect(newest.cursor).to.be.a('string');
    expect(older.cursor).to.equal(undefined);
    expect(lines([...older.messages, ...newest.messages])).to.eql([
      ...['user: Hi', 'assistant: Re Hi', 'user: x', 'assistant: Re x'],
      ...asked.map((words) => `user: ${words}`),
      'assistant: Re 11',
    ]);
  });

  const pdfOf = (size) => {
    const blob = new Blob([new Uint8Array(size)], { type: 'application/pdf' });
    return [
      { id: 'q', role: 'user', contents: [text('Read'), { type: 'data', name: 'a.pdf', blob }] },
    ];
  };

  it('is not sent a large file again after each step', async () => {
    const { fetch } = globalThis;
    let received = 0;
    const counting = async (url, init) => {
      const transform = (chunk, stream) => ((received += chunk.length), stream.enqueue(chunk));
      const response = await fetch(url, init);
      return new Response(response.body.pipeThrough(new TransformStream({ transform })), response);
    };
    const running = withFetch(counting, () => turn({ model: 'batched', messages: pdfOf(SIZE) }));
    for (const id of 'abcde') (await next()).text(id).call(id, 'track').end('tool_calls');
    (await next()).call('r', 'refund', { order: '7' }).end('tool_calls');
    const { parts, finishReason } = await running;
    expect(parts('text').map((part) => part.text)).to.eql([...'abcde']);
    expect(parts('tool-result').map(({ callId }) => callId)).to.eql([...'abcde']);
    expect([finishReason, parts('approval-request')[0].callId]).to.eql(['stop', 'r']);
    expect(received).to.be.below(SIZE);
  });

  for (const size of [10, 1e6]) {
    it(`shows a picture, every string and the state, after a file of ${size} bytes`, async () => {
      const answer = await turn({ model: 'drawing', messages: pdfOf(size) });
      expect([answer.text, answer.state]).to.eql(['First. Second.', { notes: ['drawn'] }]);
      expect(answer.parts('data').map(({ blob }) => blob.size)).to.eql([PICTURE.length]);
    });
  }

  it('gives the model the files of a page’s tool, which stay the tool’s', async () => {
    const tools = [{ name: 'look', execute: () => new Blob([PICTURE], { type: 'image/png' }) }];
    const tab = await open(undefined, { tools, instructions: 'Be brief.' });
    await tab.conversation.send('Look');
    (await next()).call('a', 'look').end('tool_calls');
    const reply = await next();
    expect(reply.lines[0]).to.equal('system: Be brief.');
    expect(reply.body.messages.at(-1).content.at(-1).image_url.url).to.include('iVBORw0KGgo=');
    reply.text('Seen').end();
    await agree(tab, ['user: Look', 'assistant: Seen']);
    expect(contentsOf((await load()).messages, 'data').map((file) => file.resultOf)).to.eql(['a']);
  });

  it('refuses a second run and an unknown graph, and stops a run without `resume`', async () => {
    expect((await turn({ model: 'nobody' })).thrown.detail).to.include(
      'No assistant found for "nobody"',
    );
    const tab = await open(undefined, { resume: undefined });
    await tab.conversation.send('Hi');
    const reply = (await next()).text('Hel');
    await until(() => tab.shown.includes('assistant: Hel'));
    expect((await turn({ model: 'agent' }, { maxRetries: 0 })).thrown.detail).to.include(
      'already running',
    );
    await tab.conversation.stop();
    await until(() => reply.isClosed);
    const { threads } = await langGraphHistory({ endpoint }).list({});
    expect(threads[0]).to.include({ id: threadId, title: 'Hi' });
  });

  it('reads on from the last event after each dropped connection', async () => {
    const { fetch } = globalThis;
    const rejoinedAt = [];
    const droppedAt = [];
    const dropping = async (url, init) => {
      const response = await fetch(url, init);
      if (!url.pathname.endsWith('/stream')) return response;
      if (init.method === 'GET') rejoinedAt.push(init.headers.get('last-event-id'));
      const transform = (chunk, stream) => {
        stream.enqueue(chunk);
        const sent = Buffer.from(chunk).toString();
        const dropped = sent.split('\n\n').find((event) => event.includes('"content":"drop "'));
        if (dropped) droppedAt.push(/^id: (.+)/m.exec(dropped)[1]);
        if (dropped) stream.terminate();
      };
      return new Response(response.body.pipeThrough(new TransformStream({ transform })));
    };
    const before = site.model.requests.length;
    const running = withFetch(dropping, () => turn({ model: 'agent' }, { resume: true }));
    const reply = await next();
    for (const count of [1, 2]) {
      reply.text('drop ');
      await until(() => rejoinedAt.length === count);
    }
    reply.text('done').end();
    expect(await running).to.include({ text: 'drop drop done', finishReason: 'stop' });
    expect(rejoinedAt.slice(0, 2)).to.eql(droppedAt.slice(0, 2));
    expect(site.model.requests.length - before).to.equal(1);
  });

  it('nests a subgraph under the call that ran it, apart from the answer', async () => {
    const running = turn({ model: 'delegating' });
    (await next()).call('c', 'task', { description: 'Buy?' }).end('tool_calls');
    (await next()).text('It is ').text('cheap.').end();
    (await next()).text('Buy.').end();
    const { parts } = await running;
    const [{ callId }] = parts('tool-call');
    expect(parts('step').map((step) => [step.name, step.parentCallId, step.status])).to.eql([
      ['task', callId, 'done'],
    ]);
    expect(parts('text').map((part) => [part.text, part.subagentId])).to.eql([
      ['It is cheap.', parts('step')[0].id],
      ['Buy.', undefined],
    ]);
  });

  it('resumes an interrupt that has a schema with the answer’s value', async () => {
    const asked = await turn({ model: 'form' });
    const [approval] = asked.parts('approval-request');
    expect(approval).to.include({ message: 'Which size?', arguments: 'Which size?' });
    expect(approval.responseSchema.enum).to.eql(['S', 'M']);
    expect((await load()).messages.at(-1).contents).to.eql([approval]);
    const { approvalId } = approval;
    const answer = { type: 'approval-response', approvalId, approved: true, value: 'M' };
    const messages = [question('Hi', 'q'), ...asked.output, { role: 'tool', contents: [answer] }];
    expect(await turn({ model: 'form', messages })).to.include({
      text: 'Size M.',
      finishReason: 'stop',
    });
  });

  it('answers two interrupts at once from another device', async () => {
    const first = await open('parallel');
    await first.conversation.send('Buy');
    await approvalsIn(first, 2);
    const tab = await open('parallel');
    for (const { approvalId, message } of await approvalsIn(tab, 2))
      await tab.conversation.answerApproval(approvalId, message === 'Wrap?');
    await agree(tab, ['user: Buy', 'assistant: Rush? false', 'assistant: Wrap? true']);
  });

  async function askForRefund(graph, ...orders) {
    const tab = await open(graph, { historyBudget: 0 });
    await tab.conversation.send('Refund');
    const reply = await next();
    for (const order of orders) reply.call(order, 'refund', { order });
    reply.end('tool_calls');
    return tab;
  }
  async function resultsFor(tab) {
    const reply = await next();
    reply.text('Done.').end();
    await until(() => tab.shown.at(-1) === 'assistant: Done.' && tab.state.status === 'idle');
    return reply.lines.slice(2);
  }

  it('approves a batch of calls for LangChain’s middleware', async () => {
    const tab = await askForRefund('batched', 'a', 'b');
    const [{ approvalId }] = await approvalsIn(tab);
    await tab.conversation.answerApproval(approvalId, true);
    expect(await resultsFor(tab)).to.eql(['tool: Refunded a.', 'tool: Refunded b.']);
  });

  it('approves one call and rejects another, where the middleware asks for each', async () => {
    const tab = await askForRefund('perCall', 'a', 'b');
    for (const { approvalId, callId } of await approvalsIn(tab, 2))
      await tab.conversation.answerApproval(approvalId, callId === 'a');
    const [approved, rejected] = await resultsFor(tab);
    expect(approved).to.equal('tool: Refunded a.');
    expect(rejected).to.include('User rejected');
  });

  it('shows the rest of a reply once, on a device that joins after the approval', async () => {
    const first = await askForRefund('batched', 'a');
    const [{ approvalId }] = await approvalsIn(first);
    await first.conversation.answerApproval(approvalId, true);
    const reply = (await next()).text('All ');
    // The devices of a test share one process, and so its locks.
    await browsers.pop().close();
    const tab = await open('batched');
    await until(() => tab.shown.at(-1) === 'assistant: All ');
    const counts = () => ['tool-call', 'tool-result'].map((type) => partsIn(tab, type).length);
    expect(counts()).to.eql([1, 1]);
    reply.text('done.').end();
    await agree(tab, ['user: Refund', 'assistant: All done.']);
    expect(counts()).to.eql([1, 1]);
  });

  /** One call has finished and the other waits, so their step has not been saved. */
  async function leaveHalfDone() {
    const tab = await open('perCall');
    await tab.conversation.send('Refund');
    (await next()).call('t', 'track').call('a', 'refund', { order: 'a' }).end('tool_calls');
    return [tab, ...(await approvalsIn(tab))];
  }

  it('keeps the result of a call that ran beside the one that waits', async () => {
    const [tab, { approvalId }] = await leaveHalfDone();
    await tab.conversation.answerApproval(approvalId, true);
    expect(await resultsFor(tab)).to.eql(['tool: On its way.', 'tool: Refunded a.']);
    await until(() => partsIn(tab, 'tool-result').length === 2);
  });

  it('keeps that result too when a new message drops the interrupt', async () => {
    const [tab] = await leaveHalfDone();
    await tab.conversation.send('Never mind');
    expect(await resultsFor(tab)).to.eql([
      'tool: On its way.',
      'tool: The call gave no result.',
      'user: Never mind',
    ]);
  });

  it('lists threads by their own ids, a page at a time, and renames and deletes them', async () => {
    const metadata = { team: createId() };
    const history = langGraphHistory({ endpoint, metadata });
    const headers = { 'content-type': 'application/json' };
    for (let count = 0; count < 20; count++)
      await fetch(`${endpoint}/threads`, {
        method: 'POST',
        headers,
        body: JSON.stringify({ metadata }),
      });
    await turn({ model: 'form', body: { metadata } });
    const first = await history.list({});
    const second = await history.list({ cursor: first.cursor });
    expect(first.threads[0]).to.include({ id: threadId, title: 'Hi' });
    expect(new Set([...first.threads, ...second.threads].map(({ id }) => id)).size).to.equal(21);
    expect(second.cursor).to.equal(undefined);

    await history.rename(threadId, 'Sizes');
    expect((await history.list({})).threads[0]).to.include({ id: threadId, title: 'Sizes' });
    await history.delete(threadId);
    expect((await fetch(`${endpoint}/threads/${toUuid(threadId)}`)).status).to.equal(404);
    expect((await load()).status).to.equal(404);
  });
});
