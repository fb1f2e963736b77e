const same = (thing) => thing;

export const SOUND = {
  entryStore: same,
  guard: same,
  codec: same,
  notice: same,
  site: same,
  tool: same,
  opening: same,
  favours: [],
};

const overriding = (original, members) =>
  new Proxy(original, {
    get: (_, name) => members[name] ?? original[name].bind?.(original) ?? original[name],
  });

/** A store that says it has stored what it has not. */
const dropping = (isDropped) => (entryStore) =>
  overriding(entryStore, {
    write: (userId, writes, options) =>
      entryStore.write(
        userId,
        writes.filter((write) => !isDropped(write)),
        options,
      ),
  });

/** A site whose fallback has other methods. */
const altering = (alter) => (site) => {
  Object.assign(site.fallback, alter({ move: site.fallback.move.bind(site.fallback) }));
  return site;
};

/** Tools that are given something else than their question's and their branch's. */
const misleading = (mislead) => (tool, tab) => ({
  ...tool,
  execute: (input, scope) => tool.execute(input, { ...scope, ...mislead(tab) }),
});

const admitAnyone = async (_userId, _threadId, runId) => ({
  runId,
  signal: new AbortController().signal,
  release: async () => {},
});
const openGuard = (guard) => overriding(guard, { acquire: admitAnyone, acquireAsync: admitAnyone });

/**
 * Faults that the simulation has to find, each with the invariant that it breaks. One that is rarely
 * met `favours` the actions that lead to it, so that the search is short.
 */
export const PLANTS = {
  'a lost question': { breaks: 'kept', entryStore: dropping(({ name }) => name === 'open') },
  'a double request': { breaks: 'asked once', guard: openGuard },
  'two runs at once': { breaks: 'one run', guard: openGuard },
  'a tool run twice': {
    breaks: 'run once',
    entryStore: dropping(({ name }) => /call\//.test(name)),
  },
  'a leak in the clear': {
    breaks: 'private',
    codec: (codec) => ({ ...codec, createReplyMask: codec.redacts ? () => same : undefined }),
  },
  'a resurrected thread': {
    breaks: 'deleted',
    // Without its tombstone, the thread comes back from the server.
    entryStore: (entryStore) =>
      overriding(entryStore, {
        write: (userId, writes, options) =>
          writes[0].kind === 'tombstone' && writes.slice(1).every(({ kind }) => kind === 'erase')
            ? entryStore.forget(userId, writes[0].threadId)
            : entryStore.write(userId, writes, options),
      }),
  },
  'a reply stored in part': {
    breaks: 'whole',
    codec: (codec) => ({
      ...codec,
      encode: (body, ...rest) =>
        codec.encode(body.finishReason ? { ...body, output: [] } : body, ...rest),
    }),
  },
  'text shown twice': {
    breaks: 'shown once',
    notice: (notice) =>
      notice.updates ? { ...notice, updates: [...notice.updates, ...notice.updates] } : notice,
  },
  'a tab left behind': {
    breaks: 'converged',
    notice: (notice) => (notice.type === 'changed' ? { ...notice, userId: '' } : notice),
  },
  'an account that goes to whoever asks': {
    breaks: 'own',
    entryStore: dropping(({ name }) => /^sync\/holder/.test(name)),
  },
  'a queue sent with the next user’s cookie': {
    breaks: 'own',
    favours: ['changeUser'],
    entryStore: dropping(({ name }) => /^presence/.test(name)),
  },
  'a gap that passes for synced': {
    breaks: 'synced',
    entryStore: (entryStore) =>
      overriding(entryStore, {
        async readRecords(...args) {
          const records = structuredClone(await entryStore.readRecords(...args));
          for (const { name, payload } of records) {
            if (name.startsWith('sync/progress')) payload.data.value.gaps = [];
          }
          return records;
        },
      }),
  },
  'a queue that does not move to memory': {
    breaks: 'queue shown',
    favours: ['toggleDisk', 'send'],
    site: altering(({ move }) => ({
      move: (ref, cause, writes) =>
        move(
          ref,
          cause,
          writes.filter(({ name }) => !/^outbox/.test(name)),
        ),
    })),
  },
  'a queue that is sent from memory and from the disk': {
    breaks: 'asked once',
    favours: ['toggleDisk', 'send'],
    entryStore: (entryStore) =>
      overriding(entryStore, {
        write: async (userId, writes, options) =>
          writes.every(({ kind }) => kind === 'erase') || entryStore.write(userId, writes, options),
      }),
  },
  'a deleted thread that lives on in memory': {
    breaks: 'deleted',
    favours: ['toggleDisk', 'delete', 'send'],
    site: altering(() => ({ drop: async () => {} })),
  },
  'a queued message with the context of when it leaves': {
    breaks: 'as asked',
    opening: ({ input, ...opening }, { context }) => ({
      ...opening,
      input: opening.source ? input.map((message) => ({ ...message, context })) : input,
    }),
  },
  'a tool loop that forgets its options': {
    breaks: 'as asked',
    codec: (codec) => ({
      ...codec,
      encode(body, ...rest) {
        const input = body.input?.map(({ options, ...question }) => question);
        return codec.encode(body.value?.offered ? { ...body, input } : body, ...rest);
      },
    }),
  },
  'a tool with the context of when it runs': {
    breaks: 'as asked',
    tool: misleading(({ context }) => ({ context })),
  },
  'a tool that changes the state of what is in view': {
    breaks: 'own state',
    tool: misleading((tab) => ({ setState: (state) => tab.conversation.setAgentState(state) })),
  },
  'a state that is dropped': {
    breaks: 'own state',
    entryStore: dropping(({ name }) => /^agent-state/.test(name)),
  },
  'a call that runs on any page': {
    breaks: 'in place',
    favours: ['navigate'],
    tool: (tool) => ({ ...tool, anywhere: true }),
  },
  'a lock that is never freed': {
    breaks: 'unstuck',
    guard: (guard) =>
      overriding(guard, {
        async acquire(...ids) {
          const lease = await guard.acquire(...ids);
          return lease && { ...lease, release: async () => {} };
        },
      }),
  },
};
