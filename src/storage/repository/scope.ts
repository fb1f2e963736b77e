import { sharedGuard } from '../../guard/shared-guard.js';
import { ThreadkeepError } from '../../model/errors.js';
import { importOnFirstUse } from '../../model/on-first-use.js';
import type { Logger } from '../../model/policy.js';
import type { IThreadRunGuard } from '../../model/run-guard.js';
import type { EntryStore } from '../entry-store.js';
import { plainCodec, type Body, type Codec } from '../codec.js';
import type { LiveThreadRow, RecordEntry, TurnEntry } from '../entries.js';
import type { Site } from '../site.js';
import { ThreadStore } from '../thread-store.js';
import { policiesFor } from './policies.js';
import type { RepositoryContext } from './context.js';

const loadCodec = importOnFirstUse(() => import('../policy/policy-codec.js'));

/** What decides the policy for a thread. */
export type Owned = Pick<LiveThreadRow, 'threadId' | 'agentId' | 'encrypted'>;

/** The means of one operation: one root, and each agent's policy as it stood when first needed. */
export class Scope {
  readonly site: Site;
  readonly entryStore: EntryStore;
  readonly guard: IThreadRunGuard;
  readonly logger: Logger;
  readonly #context: RepositoryContext;
  readonly #codecs = new Map<string, Promise<Codec>>();

  /** @param repository Keys what outlasts the operation. */
  constructor(
    readonly repository: object,
    context: RepositoryContext,
  ) {
    const { site, guard, logger = console } = context;
    this.site = site;
    this.entryStore = site.entryStore;
    this.guard = guard ?? sharedGuard(site.database ?? 'threadkeep', site.database !== undefined);
    this.logger = logger;
    this.#context = context;
  }

  /** A thread under its policy. */
  async store(userId: string, { threadId, agentId, encrypted }: Owned): Promise<ThreadStore> {
    const key = `${encrypted}/${agentId}`;
    const codec = this.#codecs.get(key) ?? this.#createCodec(agentId, encrypted);
    this.#codecs.set(key, codec);
    return new ThreadStore(this.site, await codec, { userId, threadId });
  }

  /** A thread under no policy, for bookkeeping that must be readable while it is locked. */
  clearStore(userId: string, threadId: string): ThreadStore {
    return new ThreadStore(this.site, plainCodec, { userId, threadId });
  }

  /** Reads an entry, and calls on policy only if it is sealed. */
  async decode(userId: string, agentId: string, entry: TurnEntry | RecordEntry): Promise<Body> {
    const { threadId, payload } = entry;
    const store =
      payload.keyId === undefined
        ? this.clearStore(userId, threadId)
        : await this.store(userId, { threadId, agentId, encrypted: true });
    return store.decode(entry);
  }

  async liveRow(userId: string, threadId: string): Promise<LiveThreadRow | undefined> {
    const row = await this.clearStore(userId, threadId).readRow();
    return row?.buried ? undefined : row;
  }

  async requireRow(userId: string, threadId: string): Promise<LiveThreadRow> {
    const row = await this.clearStore(userId, threadId).readRow();
    if (!row) throw new ThreadkeepError('invalid', `There is no thread ${threadId}.`);
    if (row.buried) throw new ThreadkeepError('deleted');
    return row;
  }

  /** As `store`, but rejects unless the key at hand is the one that the thread is sealed with. */
  async unlock(userId: string, row: LiveThreadRow): Promise<ThreadStore> {
    const store = await this.store(userId, row);
    if (!row.encrypted) return store;
    if (!store.codec.encrypts) throw new ThreadkeepError('locked');
    await (row.headId === null ? store.readRecords('') : store.readBranch(row.headId, 1));
    return store;
  }

  /** Tells watchers that a thread has changed, or that any of the user's may have. */
  announce(userId: string, threadId?: string): void {
    this.site.bus.post({ type: 'changed', userId, threadId });
  }

  async #createCodec(agentId: string, encrypted: boolean): Promise<Codec> {
    const policies = await policiesFor(this.#context, agentId, encrypted);
    if (!policies.redactor && !policies.protector) return plainCodec;
    return (await loadCodec()).createCodec(policies);
  }
}
