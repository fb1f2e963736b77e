import { mock } from 'node:test';
import { expect } from 'chai';
import fc from 'fast-check';
import { JournalWriter } from '../../src/agent/journal-writer.js';
import { readSnapshot } from '../../src/agent/snapshot.js';
import { textOf } from '../../src/model/content.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { createCodec } from '../../src/storage/policy/policy-codec.js';
import { keyProtector } from '../../src/storage/policy/protectors.js';
import { createRedactor } from '../../src/storage/policy/redaction.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { reduceMessages, reduceTurn } from '../../src/transcript/reducer.js';
import { toUpdate } from '../../src/transcript/updates.js';
import { newKey } from '../storage/policy/codec-contract.js';
import { text } from '../support/builders.js';

const masks = ['email', 'phone', 'card', 'secret'];
const builtIn = createRedactor({ masks });

/** A reply being journaled. `written` has all that the store was ever handed, as JSON. */
async function openReply(policies) {
  const entryStore = new MemoryStore();
  const codec = createCodec(policies);
  const store = new ThreadStore({ entryStore }, codec, { userId: 'ann', threadId: 't' });
  const place = { id: 'turn', parentId: null, at: 1 };
  await store.write([await store.recordEntry(0, 'open', { value: place }, { local: true })]);
  let turn = { ...place, input: [], output: [] };
  const writer = new JournalWriter(store, 0, () => turn);
  let failure;
  const write = entryStore.write.bind(entryStore);
  entryStore.write = async (userId, writes) => {
    reply.written += JSON.stringify(writes);
    if (failure !== 'before') await write(userId, writes);
    if (failure) throw new Error('The disk failed.');
  };
  const reply = {
    written: '',
    add(update) {
      turn = reduceTurn(turn, update);
      writer.add(update);
    },
    /** @param fails Whether the write fails `before` or `after` it has taken effect. */
    flush(fails?) {
      failure = fails;
      mock.timers.runAll();
      return writer.close();
    },
    async send(...contents) {
      reply.add({ contents });
      await reply.flush();
    },
    /** What a crash would leave now. */
    recovered: async () => (await readSnapshot(store)).open.output,
    /** What it would leave if the whole reply had been masked and stored in one record. */
    async expected() {
      const payload = await codec.encode({ output: turn.output }, 'p', { unfinished: true });
      return (await codec.decode(payload, 'p')).output.map(toUpdate).reduce(reduceMessages, []);
    },
  };
  return reply;
}

const SECRETS = [
  'qq.ann@example.com',
  '4111 1111 1111 1111',
  'password: qqhunter2',
  `sk-${'qq1'.repeat(500)}`,
  `-----BEGIN PRIVATE KEY-----\n${'qq\n'.repeat(300)}-----END PRIVATE KEY-----`,
];
/** Even the first characters of a secret are a leak. */
const LEAK = /qq|4111 /;

/** Lists of updates, some with a secret that is split between two of them. */
function steps() {
  const maybe = (...values) => fc.constantFrom(undefined, ...values);
  const secret = fc.constantFrom(...SECRETS);
  const words = fc.constantFrom(
    '',
    ' and ',
    ' word',
    ' 😀 请联系 ',
    ' so on,'.repeat(130),
    ' Codename ',
  );
  const prose = fc.record({
    type: fc.constantFrom('text', 'text', 'reasoning'),
    id: maybe(undefined, 'a', 'b'),
    text: fc.oneof(
      words,
      words,
      secret.map((each) => ` ${each} `),
    ),
    echo: maybe(undefined, { one: { signature: 'abc' } }, { two: [SECRETS[0]] }),
  });
  const citation = { type: 'citation', title: SECRETS[0] };
  const call = { type: 'tool-call', callId: 'c', name: 'mail' };
  const other = fc.constantFrom(
    citation,
    { ...call, arguments: '{"to":"qq.a', incomplete: true },
    { ...call, arguments: { to: SECRETS[0] } },
    { type: 'tool-result', callId: 'c', result: SECRETS[1] },
    { type: 'custom', id: 'd', name: 'card', data: 1 },
    { type: 'custom', id: 'd', name: 'card', data: SECRETS[2] },
    { type: 'data', blob: new Blob([SECRETS[0]], { type: 'text/plain' }) },
  );
  const message = fc.record({
    role: maybe(undefined, undefined, undefined, 'tool'),
    messageId: maybe(undefined, undefined, undefined, 'm', 'n'),
    metadata: maybe(undefined, undefined, { by: SECRETS[0] }),
    author: maybe(undefined, undefined, { name: SECRETS[0] }),
  });
  const split = fc
    .tuple(secret, fc.nat(), fc.boolean())
    .map(([whole, at, isCited]) => [
      { contents: [text(` ${whole.slice(0, at % whole.length)}`), ...(isCited ? [citation] : [])] },
      { contents: [text(`${whole.slice(at % whole.length)} `)] },
    ]);
  const one = (part) =>
    fc.tuple(message, part).map(([fields, part]) => [{ ...fields, contents: [{ ...part }] }]);
  const retraction = fc
    .subarray(['a', 'b', 'c', 'd'])
    .map((retract) => [{ contents: [], retract }]);
  return fc.oneof(
    { weight: 5, arbitrary: one(prose) },
    { weight: 3, arbitrary: split },
    { weight: 3, arbitrary: one(other) },
    { weight: 1, arbitrary: retraction },
  );
}

describe('the journal under redaction', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.reset());

  for (const [name, policies] of Object.entries({
    'the built-in masks': () => ({ redactor: builtIn }),
    'a host’s pattern': () => ({
      redactor: createRedactor({ masks, patterns: [/\bso on, w\w+/] }),
    }),
    'a host’s own redactor, which looks far back': () => ({
      redactor: {
        redact: async (all) => builtIn.redact(all).replace(/(?<=Codename[^]*)word/g, '*'),
        settledLength: builtIn.settledLength,
      },
    }),
    'a redactor that settles nothing': () => ({ redactor: { redact: builtIn.redact } }),
    'a protector': async () => ({ redactor: builtIn, protector: keyProtector(await newKey()) }),
  })) {
    it(`keeps all that is settled and nothing of a secret, with ${name}`, async () => {
      const fates = fc.constantFrom('write', 'write', 'write', 'wait', 'before', 'after');
      const schedules = fc.tuple(
        fc.array(steps(), { maxLength: 25, size: 'max' }),
        fc.infiniteStream(fates),
      );
      const property = fc.asyncProperty(schedules, async ([updates, fate]) => {
        const { redactor, protector } = await policies();
        const reply = await openReply({ redactor, protector });
        for (const update of updates.flat()) {
          reply.add(update);
          const { value } = fate.next();
          if (value === 'wait') continue;
          await reply.flush(value === 'write' ? undefined : value);
          if (value !== 'before') expect(await reply.recovered()).to.eql(await reply.expected());
        }
        await reply.flush();
        expect(reply.written).not.to.match(protector ? /"contents"/ : LEAK);
      });
      await fc.assert(property, { seed: 11, numRuns: 40 });
    });
  }

  const citation = { type: 'citation', url: 'https://example.com' };
  for (const [name, partsAt] of Object.entries({
    prose: () => [text('more words ')],
    citations: () => [text('as it says'), citation, text(' here ')],
    'a secret across a citation': (n) =>
      n ? [text('on ')] : [text('a@'), citation, text('b.co ')],
    'tool calls': (n) => [text('I call '), { type: 'tool-call', callId: `${n}`, arguments: {} }],
    'a block that is replaced': (n) => [{ type: 'custom', id: 'd', data: n }, text('more words ')],
    'signed reasoning': (n) => [{ type: 'reasoning', text: n % 2 ? 'ought ' : 'th', echo: {} }],
    'texts that grow by turns': (n) => [{ ...text('more words '), id: `${n % 2}` }],
  })) {
    it(`writes in proportion to a reply with ${name}`, async () => {
      const bytesFor = async (batches) => {
        const reply = await openReply({ redactor: builtIn });
        for (let n = 0; n < batches; n++) await reply.send(...partsAt(n));
        return reply.written.length;
      };
      expect(await bytesFor(200)).to.be.at.most(12 * (await bytesFor(20)));
    });
  }

  it('gives the built-in masks text in proportion to the reply', async () => {
    const charactersFor = async (batches) => {
      let characters = 0;
      const counting = (method) => (all) => ((characters += all.length), method(all));
      const reply = await openReply({
        redactor: {
          ...builtIn,
          redact: counting(builtIn.redact),
          settledLength: counting(builtIn.settledLength),
        },
      });
      for (let n = 0; n < batches; n++) await reply.send(text('Write to a@b.co soon. '.repeat(10)));
      return characters;
    };
    expect(await charactersFor(300)).to.be.at.most(13 * (await charactersFor(30)));
  });

  it('finds a secret by its label, wherever the batches end', async () => {
    const reply = await openReply({ redactor: builtIn });
    const all = 'The password: qqhunter2 or Bearer qq34567890123456 or tel 4155550123. '.repeat(
      100,
    );
    for (let at = 0; at < all.length; at += 37) await reply.send(text(all.slice(at, at + 37)));
    expect(await reply.recovered()).to.eql(await reply.expected());
    expect(reply.written).not.to.match(/qq|415555/);
  });

  it('heeds a pattern that looks further back than the window', async () => {
    const patterns = [/(?<=Codename(?: {99}){30})qq/];
    const reply = await openReply({ redactor: createRedactor({ patterns }) });
    const all = `Codename${' '.repeat(2970)}qq${' '.repeat(2000)}`;
    for (let at = 0; at < all.length; at += 400) await reply.send(text(all.slice(at, at + 400)));
    expect(textOf(await reply.recovered())).to.include('[redacted]');
  });

  it('stores a text that had ended before the redactor had loaded', async () => {
    const redactor = { ...builtIn, settledLength: () => 0 };
    const reply = await openReply({ redactor });
    await reply.send({ type: 'reasoning', text: 'Early. ' });
    redactor.settledLength = builtIn.settledLength;
    await reply.send(text('Late. '));
    expect((await reply.recovered())[0].contents.map(({ text }) => text)).to.eql([
      'Early. ',
      'Late. ',
    ]);
  });

  it('takes back what a failed write stored all the same', async () => {
    const reply = await openReply({ redactor: builtIn });
    reply.add({ contents: [text('Kept '), { ...text('Retracted '), id: 'a' }] });
    await reply.flush('after');
    reply.add({ contents: [], retract: ['a'] });
    await reply.flush();
    expect(textOf(await reply.recovered())).to.equal('Kept ');
  });

  it('stores nothing while the redactor fails, and catches up afterwards', async () => {
    const redactor = { ...builtIn, redact: () => Promise.reject(new Error('It is down.')) };
    const reply = await openReply({ redactor });
    await reply.send(text('To a@b.co '));
    expect(reply.written).to.equal('');
    redactor.redact = builtIn.redact;
    await reply.send(text('now '));
    expect(textOf(await reply.recovered())).to.equal('To [email] now ');
  });
});

describe('the journal’s pace', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.reset());

  it('is the site’s own, where it has one', async () => {
    const site = { entryStore: new MemoryStore(), batchMs: 400 };
    const store = new ThreadStore(site, createCodec({}), { userId: 'ann', threadId: 't' });
    const writer = new JournalWriter(store, 0, () => undefined);
    const batchesAfter = async (milliseconds) => {
      writer.add({ contents: [text('More')] });
      mock.timers.tick(milliseconds);
      await new Promise(setImmediate);
      return (await store.readRecords('journal/')).size;
    };
    expect([await batchesAfter(0), await batchesAfter(399), await batchesAfter(1)]).to.eql([
      1, 1, 2,
    ]);
  });
});
