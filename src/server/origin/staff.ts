// The two methods of a server's repository through which staff read and write.
import { ThreadkeepError } from '../../model/errors.js';
import { appendMessages } from '../../storage/repository/appending.js';
import { getThread } from '../../storage/repository/loading.js';
import { Scope, type Owned } from '../../storage/repository/scope.js';
import { CONTEXT, type SiteRepository } from '../../storage/repository/site-repository.js';
import { GuardedStore } from './guarded-store.js';
import { OriginStore } from './origin-store.js';
import type { ServerChatThread } from './origin.js';

export type Sought = Parameters<SiteRepository['getThread']>;
export type Appended = Parameters<SiteRepository['appendMessages']>;

/** A scope whose threads are opened as one kind of store. */
class ScopeOf extends Scope {
  constructor(
    repository: SiteRepository,
    private readonly Store: typeof OriginStore,
  ) {
    super(repository, repository[CONTEXT]());
  }

  override async store(userId: string, owned: Owned): Promise<OriginStore> {
    const { site, codec, ref } = await super.store(userId, owned);
    return new this.Store(site, codec, ref);
  }
}

export async function getWithOrigins(
  this: SiteRepository,
  ...[userId, threadId, signal]: Sought
): Promise<ServerChatThread | undefined> {
  checkIds('getThread', [userId, threadId]);
  signal?.throwIfAborted();
  return getThread(new ScopeOf(this, OriginStore), userId, threadId);
}

export async function appendAsServer(repository: SiteRepository, args: Appended): Promise<void> {
  checkIds('appendMessages', args.slice(0, 2));
  return appendMessages(new ScopeOf(repository, GuardedStore), ...args);
}

function checkIds(method: string, ids: readonly unknown[]): void {
  const index = ids.findIndex((id) => typeof id !== 'string' || !id);
  if (index < 0) return;
  throw new ThreadkeepError('invalid', `Argument ${index + 1} of ${method} must be an id.`);
}
