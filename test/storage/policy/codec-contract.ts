import { expect } from 'chai';
import { MAX_FAILED_SALTS } from '../../../src/storage/policy/passphrase.js';
import { createCodec } from '../../../src/storage/policy/policy-codec.js';
import { fromPortable, toPortable } from '../../../src/storage/policy/portable.js';
import { keyProtector, passphraseProtector } from '../../../src/storage/policy/protectors.js';
import { createRedactor } from '../../../src/storage/policy/redaction.js';

export const ADDRESS = 'ann@example.com';
export const redactor = createRedactor({ masks: ['email', 'card', 'secret'] });
export const codeOf = (promise) =>
  promise.then(
    () => 'fulfilled',
    (error) => error.code,
  );
export const newKey = () =>
  crypto.subtle.generateKey({ name: 'AES-GCM', length: 256 }, false, ['encrypt', 'decrypt']);

const text = (text, rest = {}) => ({ type: 'text', text, ...rest });
const reply = (...contents) => ({ output: [{ role: 'assistant', contents }] });
const file = (content, type) => ({
  type: 'data',
  name: `${ADDRESS} notes`,
  blob: new Blob([content], { type }),
});

/** Has `secret` in every place that holds content. */
export const bodyWith = (secret) => ({
  text: secret,
  state: { [secret]: [{ deep: secret }] },
  error: { code: 'refused', detail: secret },
  input: [
    {
      role: 'user',
      author: { name: secret },
      metadata: { note: secret },
      contents: [text(secret)],
    },
  ],
  ...reply(
    { type: 'reasoning', text: secret },
    { type: 'tool-call', callId: 'c', name: 'mail', arguments: { to: secret } },
    { type: 'tool-result', callId: 'c', result: secret },
    {
      type: 'approval-request',
      approvalId: 'a',
      name: 'mail',
      arguments: [secret],
      message: secret,
    },
    { type: 'approval-response', approvalId: 'a', approved: false, reason: secret },
    { type: 'citation', url: secret, title: secret, snippet: secret },
    { type: 'custom', name: 'card', data: { note: secret } },
  ),
});
export const withFiles = () =>
  reply(file(`to ${ADDRESS}`, 'text/csv'), file('pixels', 'image/png'));

/** What the codec does wherever it runs. */
export function codecContract() {
  describe('masking', () => {
    const codec = createCodec({ redactor });
    const stored = async (body, options) =>
      codec.decode(await codec.encode(body, 'p', options), 'p');
    const parts = async (...contents) => (await stored(reply(...contents))).output[0].contents;

    it('reaches all content', async () => {
      expect(await stored(bodyWith(ADDRESS))).to.eql(bodyWith('[email]'));
    });

    it('leaves ids and bookkeeping', async () => {
      const body = {
        value: ADDRESS,
        conversationId: ADDRESS,
        ...reply(text('Hi', { id: ADDRESS })),
      };
      expect(await stored(body)).to.eql(body);
    });

    it('masks numbers and `toJSON`, and keeps the values of keys that collide', async () => {
      const state = { 'a@b.co': 4111111111111111, 'c@d.co': 7, url: new URL(`mailto:${ADDRESS}`) };
      expect((await stored({ state })).state).to.eql({
        '[email]': '[card]',
        '[email] 2': 7,
        url: 'mailto:[email]',
      });
    });

    it('finds a secret across parts, and one that joining would hide', async () => {
      const citation = { type: 'citation', title: 'A' };
      expect(
        await parts(text('Hi. '), text('To ann@'), citation, text('example.com.'), text(' Bye')),
      ).to.eql([text('Hi. '), text('To [email].'), citation, text(' Bye')]);
      expect(await parts(text('4111111111111111'), text('5 more'))).to.eql([
        text('[card]'),
        text('5 more'),
      ]);
    });

    it('keeps an echo only if it is still true and holds no secret', async () => {
      const echo = { anthropic: { signature: `Eq/AIza${'x'.repeat(40)}` } };
      expect(await parts(text('Hi', { echo }))).to.eql([text('Hi', { echo })]);
      expect(await parts(text(ADDRESS, { echo }))).to.eql([text('[email]')]);
      expect(await parts(text('Hi', { echo: { item: [ADDRESS] } }))).to.eql([text('Hi')]);
    });

    it('masks file names and text files, and leaves other files', async () => {
      const [csv, png] = (await stored(withFiles())).output[0].contents;
      expect([csv.name, csv.blob.type, await csv.blob.text(), await png.blob.text()]).to.eql([
        '[email] notes',
        'text/csv',
        'to [email]',
        'pixels',
      ]);
    });

    it('journals the whole question, and no half-arrived arguments', async () => {
      const input = [{ role: 'user', contents: [text('Hello')] }];
      const call = { type: 'tool-call', callId: 'c', name: 'n', incomplete: true };
      const body = { input, ...reply({ ...call, arguments: '{"to":"ann@ex' }) };
      expect(await stored(body, { unfinished: true })).to.eql({
        input,
        ...reply({ ...call, arguments: {} }),
      });
    });

    it('fails the write if the redactor fails', async () => {
      const write = (redact) =>
        codeOf(createCodec({ redactor: { redact } }).encode({ text: 'a' }, 'p'));
      expect(await write(() => Promise.reject({ code: 'down' }))).to.equal('down');
      expect(await write(() => undefined)).to.equal('invalid');
    });

    it('seals an original instead of masking it', async () => {
      const payload = await codec.encode(bodyWith(ADDRESS), 'p', { original: true });
      expect(atob(payload.data)).not.to.contain(ADDRESS);
      expect(await createCodec({ redactor }).decode(payload, 'p')).to.eql(bodyWith(ADDRESS));
    });
  });

  describe('sealing', () => {
    let codec, key;
    before(async () => (codec = createCodec({ protector: keyProtector((key = await newKey())) })));

    it('restores files with their names and types, and shows neither', async () => {
      const payload = await codec.encode(withFiles(), 'p');
      expect(payload.files.map(({ type }) => type)).to.eql(['', '']);
      const [csv] = (await codec.decode(payload, 'p')).output[0].contents;
      expect([csv.name, csv.blob.type, await csv.blob.text()]).to.eql([
        `${ADDRESS} notes`,
        'text/csv',
        `to ${ADDRESS}`,
      ]);
    });

    it('is corrupt when moved, damaged or opened with a wrong key', async () => {
      const payload = await codec.encode(withFiles(), 'p');
      const reads = [
        codec.decode(payload, 'elsewhere'),
        codec.decode({ ...payload, files: [...payload.files].reverse() }, 'p'),
        codec.decode({ ...payload, files: [] }, 'p'),
        codec.decode({ ...payload, data: payload.data.slice(4) }, 'p'),
        codec.decode({ ...payload, data: {} }, 'p'),
      ].map(codeOf);
      reads.push(
        codeOf(createCodec({ protector: keyProtector(await newKey()) }).decode(payload, 'p')),
      );
      expect(await Promise.all(reads)).to.eql(Array(6).fill('corrupt'));
    });

    it('is locked without its key', async () => {
      const payload = await codec.encode({ text: 'a' }, 'p');
      for (const protector of [undefined, keyProtector(key, 'next'), passphraseProtector('a')]) {
        expect(await codeOf(createCodec({ protector }).decode(payload, 'p'))).to.equal('locked');
      }
    });

    it('reads what was stored before the agent became confidential', async () => {
      expect(await codec.decode({ data: { text: 'old' } }, 'p')).to.eql({ text: 'old' });
    });
  });

  describe('a passphrase', () => {
    const codecFor = (passphrase) => createCodec({ protector: passphraseProtector(passphrase) });
    let derivations;
    // Counts derivations, and makes them quick.
    beforeEach(() => {
      derivations = [];
      const derive = crypto.subtle.deriveKey.bind(crypto.subtle);
      crypto.subtle.deriveKey = (algorithm, ...rest) => {
        derivations.push(algorithm.iterations);
        return derive({ ...algorithm, iterations: 1 }, ...rest);
      };
    });
    afterEach(() => delete crypto.subtle.deriveKey);

    it('opens on another device, however its accents were typed', async () => {
      delete crypto.subtle.deriveKey;
      const payload = await codecFor('caf\u00e9').encode({ text: 'a' }, 'p');
      globalThis.localStorage?.clear();
      expect(await codecFor('cafe\u0301').decode(payload, 'p')).to.eql({ text: 'a' });
      expect(await codeOf(codecFor('cafe').decode(payload, 'p'))).to.equal('corrupt');
    });

    it('costs one derivation to open a thread written over many loads and devices', async () => {
      const thread = [];
      for (let load = 0; load < 5; load++) {
        globalThis.localStorage?.clear();
        const codec = codecFor('a');
        await Promise.all(thread.map((payload) => codec.decode(payload, 'p')));
        thread.push(await codec.encode({ text: 'a' }, 'p'));
      }
      expect(derivations).to.eql(Array(5).fill(600_000));
    });

    it('opens many good salts at once, but gives up on many bad ones', async () => {
      const payloads = [];
      for (let device = 0; device < MAX_FAILED_SALTS * 2; device++) {
        globalThis.localStorage?.clear();
        payloads.push(await codecFor('a').encode({ text: 'a' }, 'p'));
      }
      const open = async (codec) =>
        new Set(await Promise.all(payloads.map((each) => codeOf(codec.decode(each, 'p')))));
      expect([...(await open(codecFor('a')))]).to.eql(['fulfilled']);
      globalThis.localStorage?.clear();
      derivations = [];
      expect([...(await open(codecFor('wrong')))]).to.eql(['corrupt']);
      expect(derivations).to.have.length(MAX_FAILED_SALTS);
    });

    it('is derived once in the worker, and never mistaken for another', async () => {
      const cross = async (policies) =>
        createCodec(fromPortable(structuredClone(await toPortable(policies))));
      const policies = {
        protector: passphraseProtector('a'),
        redactor: createRedactor({ masks: ['email'], patterns: [/#\d+/] }),
      };
      const payload = await (await cross(policies)).encode({ text: `${ADDRESS} #1` }, 'p');
      expect(await (await cross(policies)).decode(payload, 'p')).to.eql({
        text: '[email] [redacted]',
      });
      expect(derivations).to.have.length(1);
      const other = await cross({ protector: passphraseProtector('b') });
      expect(await codeOf(other.decode(payload, 'p'))).to.equal('corrupt');
    });
  });

  describe('other policies', () => {
    it('do not cross if one is the host’s own code', async () => {
      const protector = keyProtector(await newKey());
      expect(await toPortable({ protector, redactor: { redact: String } })).to.equal(undefined);
      expect(
        await toPortable({ redactor, protector: { ...protector, portable: undefined } }),
      ).to.equal(undefined);
    });

    it('work the same when loaded on first use', async () => {
      const key = await newKey();
      const policies = {
        redactor: createRedactor({ masks: ['email'] }),
        protector: keyProtector(key),
      };
      const payload = await createCodec(policies).encode({ text: ADDRESS }, 'p');
      expect(await createCodec({ protector: keyProtector(key) }).decode(payload, 'p')).to.eql({
        text: '[email]',
      });
      expect(policies.redactor.settledLength('To ann@')).to.equal(3);
      expect(() => createRedactor({ masks: ['ssn'] })).to.throw('ssn');
    });
  });
}
