import { expect } from 'chai';
import { createConversation, MemoryThreadRepository } from '../../../src/entries/core.js';
import { createId } from '../../../src/model/ids.js';
import { createCodec } from '../../../src/storage/policy/policy-codec.js';
import { createRedactor } from '../../../src/storage/policy/redaction.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { text, until } from '../../support/builders.js';

const SECRET = 'hunter2secret';
const ADDRESS = 'ann@example.com';
const redactor = createRedactor({ masks: ['secret', 'email'] });

async function stored(body, policy = redactor) {
  const codec = createCodec({ redactor: policy });
  return codec.decode(await codec.encode(body, 'place'), 'place');
}
const storedJson = async (state, policy?) => (await stored({ state }, policy)).state;
const storedPart = async (part) =>
  (await stored({ output: [{ role: 'assistant', contents: [part] }] })).output[0].contents[0];
const newRepository = (options, root = createId()) =>
  new MemoryThreadRepository({ root: () => root, ...options });

describe('The secret mask, in JSON', () => {
  it('masks a value by its key, however short, and all that lies under it', async () => {
    for (const key of [
      ...['password', 'newPassword', 'PASSWORD_2', 'db.passwd', 'client_secret', 'X-Api-Key'],
      ...['apikey', 'APIKey', 'token', 'refreshToken', 'Authorization', 'Set-Cookie', 'privateKey'],
    ]) {
      expect(await storedJson([{ [key]: 'a b' }]), key).to.eql([{ [key]: '[secret]' }]);
    }
    expect(await storedJson({ secrets: { db: [1234, ''], isSet: true, old: null } })).to.eql({
      secrets: { db: ['[secret]', ''], isSet: true, old: null },
    });
    expect(await storedJson({ name: 'Authorization', value: 'Basic YQ' })).to.eql({
      name: 'Authorization',
      value: '[secret]',
    });
  });

  it('leaves look-alikes, and everything if that mask is off', async () => {
    const plain = {
      max_tokens: 9,
      nextPageToken: 'p2',
      secretary: 'Bo',
      key: 'C',
      passenger: 'Di',
    };
    expect(await storedJson(plain)).to.eql(plain);
    const held = { password: SECRET, text: '{"token":"a"}' };
    expect(await storedJson(held, createRedactor({ masks: ['email'] }))).to.eql(held);
  });

  it('works inside a host’s own redactor', async () => {
    const wrapped = { redact: async (words) => redactor.redact(words) };
    expect(await storedJson({ password: SECRET }, wrapped)).to.eql({ password: '[secret]' });
  });

  it('finds keys in JSON that is held as text, even cut short, and in a JSON file', async () => {
    const json = '{"id": 12345678901234567890, "password": "a \\" b", "otp": 1234, "token": "c';
    const masked =
      '{"id": 12345678901234567890, "password": "[secret]", "otp": "[secret]", "token": "[secret]"';
    expect(await storedJson(json)).to.equal(masked);
    const blob = new Blob([json], { type: 'application/json' });
    expect(await (await storedPart({ type: 'data', blob })).blob.text()).to.equal(masked);
  });

  it('keeps a backend’s form for a password usable, without what it filled in', async () => {
    const form = (preset) => ({
      ...{ type: 'approval-request', approvalId: 'a', name: 'login', arguments: {} },
      labels: { password: 'Your password' },
      responseSchema: {
        properties: { password: { type: 'string', minLength: 8, default: preset } },
      },
    });
    expect(await storedPart(form(SECRET))).to.eql(form('[secret]'));
  });

  it('keeps it out of every write of a reply, and still gives it to the tool', async () => {
    const repository = newRepository();
    const { entryStore } = repository[CONTEXT]().site;
    const write = entryStore.write.bind(entryStore);
    let written = '';
    entryStore.write = (...args) => ((written += JSON.stringify(args)), write(...args));
    const login = { password: SECRET };
    const inputs = [];
    async function* stream() {
      if (inputs.length > 0) return yield { contents: [text('Done')] };
      const contents = [
        { type: 'tool-call', callId: 'c', name: 'login', arguments: login },
        { type: 'custom', name: 'journaled', data: login },
      ];
      yield { contents, metadata: login, state: login };
      await until(() => /journal\/.*journaled/.test(written));
    }
    const chat = createConversation({
      ...{ repository, redact: 'secret', client: { stream } },
      tools: [{ name: 'login', execute: (input) => (inputs.push(input), login) }],
    });
    await chat.send('Sign me in');
    await until(() => chat.state.turns.length === 2 && chat.state.status === 'idle');
    chat.dispose();
    expect(inputs).to.eql([login]);
    expect(written).to.include('"result":{"password":"[secret]"}').and.not.include(SECRET);
  });
});

describe('Redaction', () => {
  it('masks a field or a type of part that it has never heard of', async () => {
    const body = (words, password) => {
      const novel = { novel: { deep: [words] }, password };
      const parts = [
        ...[text('Hi'), { type: 'uri', url: 'https://example.com/' }],
        { type: 'tool-call', callId: 'c', name: 'mail', arguments: {} },
        { type: 'widget', name: words, callId: words, value: words, text: words, url: words },
      ];
      return {
        ...{ ...novel, error: { code: 'refused', ...novel }, usage: { inputTokens: 1, ...novel } },
        input: [{ role: 'user', ...novel, contents: parts.map((it) => ({ ...it, ...novel })) }],
      };
    };
    expect(await stored(body(ADDRESS, SECRET))).to.eql(body('[email]', '[secret]'));
  });

  it('masks each file that is sent as text, whatever type the system gave it', async () => {
    for (const [name, type] of [
      ['list.csv', 'application/vnd.ms-excel'],
      ['mail.ts', 'video/mp2t'],
      ['dump', 'application/sql'],
    ]) {
      const { blob } = await storedPart({
        type: 'data',
        name,
        blob: new Blob([ADDRESS], { type }),
      });
      expect([await blob.text(), blob.type]).to.eql(['[email]', type]);
    }
  });

  it('masks session state, which stays JSON if it was, and unchanged if it is clean', async () => {
    const repository = newRepository({ redactor });
    await repository.saveThread('ann', { id: 't', agentId: 'a' });
    for (const [given, kept] of [
      [`{"to":"${ADDRESS}","password":123456}`, '{"to":"[email]","password":"[secret]"}'],
      [`Write to ${ADDRESS}`, 'Write to [email]'],
      ['{ "step": 2.0 }', '{ "step": 2.0 }'],
    ]) {
      await repository.saveSessionState('ann', 't', given);
      expect(await repository.getSessionState('ann', 't')).to.equal(kept);
    }
  });
});
