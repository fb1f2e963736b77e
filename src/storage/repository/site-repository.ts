import type { ChatMessage } from '../../model/message.js';
import type { IChatThreadRepository } from '../../model/repository.js';
import { importOnFirstUse } from '../../model/on-first-use.js';
import type { Site } from '../site.js';
import type { RepositoryContext, SiteOptions } from './context.js';

export type { RepositoryContext, SiteOptions };

export const loadOperations = importOnFirstUse(() => import('./operations.js'));

/** Keys the method by which Threadkeep's own code reaches behind a repository. */
export const CONTEXT = Symbol.for('threadkeep.context');

const OPERATIONS = [
  'getThreads',
  'getThread',
  'saveThread',
  'renameThread',
  'pinThread',
  'subscribe',
  'deleteThread',
  'deleteAgent',
  'deleteUser',
  'saveSessionState',
  'getSessionState',
  'deleteSessionState',
  'getCurrentThread',
  'markCurrentThread',
  'clearCurrentThread',
  'updateWatermarks',
  'search',
  'exportThreads',
  'importThreads',
  'adoptThreads',
  'getUnsynced',
  'forgetUser',
  'getUsage',
  'requestPersistence',
  'applyRetention',
] as const;

/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging, @typescript-eslint/no-empty-object-type
   -- The loop below defines each method, and `operations.ts` is checked against the interface. */
export interface SiteRepository extends Pick<IChatThreadRepository, (typeof OPERATIONS)[number]> {}

/** A repository over any store. Its operations load when one is first called. */
export class SiteRepository implements IChatThreadRepository {
  readonly [CONTEXT]: () => RepositoryContext;

  constructor(resolveSite: () => Site, options: SiteOptions = {}) {
    this[CONTEXT] = () => ({ ...options, site: resolveSite() });
  }

  /**
   * Adds finished messages to a user's thread after any reply under way, once for each `id`. A
   * thread that does not exist begins, as one of `agentId`'s.
   */
  async appendMessages(
    userId: string,
    threadId: string,
    messages: readonly ChatMessage[],
    options?: { readonly agentId?: string },
  ): Promise<void> {
    const context = this[CONTEXT]();
    const { perform } = await loadOperations();
    return perform(this, context, 'appendMessages', [userId, threadId, messages, options]);
  }
}

for (const name of OPERATIONS) {
  SiteRepository.prototype[name] = async function (this: SiteRepository, ...args: unknown[]) {
    const context = this[CONTEXT]();
    return (await loadOperations()).perform(this, context, name, args);
  };
}

/** Missing for a repository that the host wrote. */
export function contextOf(repository: IChatThreadRepository | undefined) {
  return (repository as Partial<SiteRepository> | undefined)?.[CONTEXT]?.();
}

/** Joins the host's root resolver to the function that opens a root. */
export function atRoot(root: () => string, open: (root: string) => Site): () => Site {
  if (typeof root !== 'function') throw new TypeError('root must be a function.');
  return () => open(root());
}
