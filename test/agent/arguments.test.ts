import { expect } from 'chai';
import { callTool } from '../../src/agent/tools.js';
import { createConversation, MemoryThreadRepository } from '../../src/entries/core.js';
import { contentsOf } from '../../src/model/content.js';
import { createId } from '../../src/model/ids.js';
import { FileChatThreadRepository } from '../../src/server/files/file-repository.js';
import { useServers } from '../server/runs/support.js';
import { useDirectories } from '../server/support.js';
import { until } from '../support/builders.js';

const parameters = {
  type: 'object',
  properties: { amount: { type: 'number', minimum: 1, maximum: 50 } },
  required: ['amount'],
};
const refund = (callId, amount) => ({
  ...{ type: 'tool-call', callId, name: 'refund' },
  arguments: { amount },
});
const resultsIn = ({ request }) => contentsOf(request.messages, 'tool-result');

describe('A call whose arguments do not fit', () => {
  const directory = useDirectories();
  const world = useServers();
  const pages = [];
  let seen;
  beforeEach(() => (seen = []));
  afterEach(() => pages.splice(0).forEach((page) => page.dispose()));

  const see = (what, result) => (input) => (seen.push([what, input.amount]), result);
  const KINDS = {
    'runs unasked': () => ({ execute: see('ran', 'Done') }),
    'needs approval': () => ({ execute: see('ran', 'Done'), needsApproval: true }),
    'may need approval': () => ({ execute: see('ran', 'Done'), needsApproval: see('asked', true) }),
    'is a form': () => ({ responseSchema: { type: 'boolean' } }),
  };

  function inPage(tools) {
    const root = createId();
    const repository = new MemoryThreadRepository({ root: () => root });
    pages.push(createConversation({ repository, threadId: root, client: world.model, tools }));
    return pages.at(-1);
  }

  async function onServer(serverTools, tools) {
    const root = directory();
    const repository = new FileChatThreadRepository({ root: () => root });
    const server = await world.start({ repository, tools: serverTools });
    return (await server.open({ tools })).conversation;
  }

  const PLACES = {
    'in a page': inPage,
    'on the server': (tools) => onServer(tools, []),
    'in a page, for a run on the server': (tools) => onServer([], tools),
  };

  for (const [place, open] of Object.entries(PLACES)) {
    for (const [kind, rest] of Object.entries(KINDS)) {
      it(`goes back to the model with the field’s name, when a tool ${place} ${kind}`, async () => {
        const chat = await open([{ name: 'refund', parameters, ...rest() }]);
        await chat.send('Refund me');
        (await world.model.next()).add(refund('bad', '-999')).end();
        const reply = await world.model.next();
        const [result, ...others] = resultsIn(reply);
        expect(result).to.include({ callId: 'bad', isError: true });
        expect(result.result).to.match(/not run.*\namount: .*Expected "number"/);
        reply.say('Sorry').end();
        await until(() => chat.state.turns.length === 2 && chat.state.status === 'idle');
        expect(JSON.stringify(chat.state.turns)).not.to.include('approval-request');
        expect([seen, others]).to.eql([[], []]);
      });
    }

    it(`goes back to the model if its arguments are not JSON, ${place}`, async () => {
      const chat = await open([{ name: 'refund', ...KINDS['runs unasked']() }]);
      await chat.send('Refund me');
      const first = (await world.model.next()).add({ ...refund('bad', 5), incomplete: true });
      first.end();
      expect(resultsIn(await world.model.next())[0].result).to.include('not valid JSON');
      expect(seen).to.eql([]);
    });

    it(`does not hold back a good call beside it, ${place}`, async () => {
      const chat = await open([{ name: 'refund', parameters, ...KINDS['needs approval']() }]);
      await chat.send('Refund me');
      (await world.model.next()).add(refund('bad', 51), refund('good', 50)).end();
      await until(() => chat.state.status === 'awaiting-input');
      await chat.approve('good');
      const [bad, good] = resultsIn(await world.model.next());
      expect(bad.result).to.include('amount: 51 is greater than 50.');
      expect([good.result, seen]).to.eql(['Done', [['ran', 50]]]);
    });
  }

  it('stays refused if the tool allows more later, since nobody was asked about it', async () => {
    const tool = { name: 'refund', parameters, ...KINDS['needs approval']() };
    const chat = inPage([tool]);
    await chat.send('Refund me');
    (await world.model.next()).add(refund('large', 999), refund('small', 5)).end();
    await until(() => chat.state.status === 'awaiting-input');
    tool.parameters = {};
    await chat.approve('small');
    expect(resultsIn(await world.model.next())[0].result).to.include('greater than 50');
    expect(seen).to.eql([['ran', 5]]);
  });

  it('is checked by the page against a pattern, which the server does not run for it', async () => {
    const coded = { properties: { amount: { type: 'string', pattern: '^\\d+$' } } };
    const tool = { name: 'refund', parameters: coded, ...KINDS['runs unasked']() };
    await (await onServer([], [tool])).send('Refund me');
    (await world.model.next()).add(refund('bad', 'all')).end();
    expect(resultsIn(await world.model.next())[0].result).to.include('pattern');
    expect(seen).to.eql([]);
  });

  it('is checked once more, against the tool that is about to run', async () => {
    const tool = { name: 'refund', parameters, ...KINDS['runs unasked']() };
    const store = { ref: { threadId: 'thread' } };
    const { signal } = new AbortController();
    const { result } = await callTool(store, tool, refund('old', 0), {}, signal);
    expect(result).to.include('amount: 0 is less than 1.');
    expect(seen).to.eql([]);
  });
});

describe('A result that is not JSON', () => {
  it('does not read as a call that never ran', async () => {
    const tool = { name: 'refund', execute: () => ({ id: 1n }) };
    const store = { ref: { threadId: 'thread' } };
    const scope = { state: { settled: async () => undefined } };
    const { signal } = new AbortController();
    const { result } = await callTool(store, tool, refund('c', 5), scope, signal);
    expect(result).to.match(/^The tool ran, but/);
  });
});
