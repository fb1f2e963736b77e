import { ThreadRunGuard } from '../../../src/guard/thread-run-guard.js';
import { createId } from '../../../src/model/ids.js';
import { ThreadStore } from '../../../src/storage/thread-store.js';
import { plainCodec } from '../../../src/storage/codec.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { question, text } from '../../support/builders.js';

export const turn = (id, parentId, at, asked = `Question ${id}`, answer = `Answer ${id}`) => ({
  id,
  parentId,
  at,
  input: [question(asked, `${id}-in`)],
  output: [{ role: 'assistant', id: `${id}-out`, contents: [text(answer)] }],
  finishReason: 'stop',
});

export const thread = (id, at = 1000, fields = {}) => ({
  id,
  agentId: 'agent',
  title: `Title ${id}`,
  turns: [turn('t1', null, at)],
  ...fields,
});

export const ids = ({ threads }) => threads.map(({ id }) => id);

export const siteOf = (repository) => repository[CONTEXT]().site;

/** A thread as the engine writes to it. */
export const storeOf = (repository, userId, threadId) =>
  new ThreadStore(siteOf(repository), plainCodec, { userId, threadId });

/** Every entry that the user has. */
export async function dump(repository, userId) {
  const { entryStore } = siteOf(repository);
  const { entries } = await entryStore.readChanges(userId, 0, 100_000);
  const records = await entryStore.readRecords(userId, { prefix: '' });
  return [...entries, ...records.filter(({ local }) => local)];
}

/** A host's own protector, with a key that no other has. */
export async function newProtector() {
  const { subtle } = crypto;
  const key = await subtle.generateKey({ name: 'AES-GCM', length: 256 }, false, [
    'encrypt',
    'decrypt',
  ]);
  const keyId = createId();
  const using = (iv, place) => ({
    name: 'AES-GCM',
    iv,
    additionalData: new TextEncoder().encode(place),
  });
  return {
    opened: 0,
    async protect(bytes, place) {
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const sealed = new Uint8Array(await subtle.encrypt(using(iv, place), key, bytes));
      return { keyId, bytes: new Uint8Array([...iv, ...sealed]) };
    },
    async unprotect({ bytes }, place) {
      this.opened++;
      const iv = bytes.slice(0, 12);
      return new Uint8Array(await subtle.decrypt(using(iv, place), key, bytes.slice(12)));
    },
  };
}

/** Makes a test's world: a fresh root and user, and `open` for more repositories on that root. */
export function useWorld(create) {
  const world: Record<string, any> = {}; // eslint-disable-line @typescript-eslint/no-explicit-any
  beforeEach(async () => {
    const root = `r${createId()}`;
    world.warnings = [];
    world.guard = new ThreadRunGuard({ name: root, shared: false });
    const logger = { warn: (...details) => world.warnings.push(details) };
    world.open = async (options = {}) =>
      create({ root: () => root, logger, guard: world.guard, ...options });
    world.repository = await world.open();
  });
  return world;
}
