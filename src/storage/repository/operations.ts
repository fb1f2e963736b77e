import { ThreadkeepError } from '../../model/errors.js';
import type { MaybePromise } from '../../model/json.js';
import type { IChatThreadRepository, SearchOptions } from '../../model/repository.js';
import { storedUserId } from '../guest.js';
import { countHits as countAll, search } from '../search/search.js';
import { adoptThreads } from './adoption.js';
import { appendMessages } from './appending.js';
import type { RepositoryContext } from './context.js';
import { deleteAgent, deleteThread, deleteUser } from './deletion.js';
import { forgetUser, getUnsyncedOf } from './forgetting.js';
import {
  clearCurrentThread,
  deleteSessionState,
  getCurrentThread,
  markCurrentThread,
  pinThread,
  renameThread,
  saveSessionState,
  updateWatermarks,
} from './fields.js';
import { getThreads, subscribe } from './listing.js';
import { getSessionState, getThread } from './loading.js';
import { saveThread } from './saving.js';
import { Scope } from './scope.js';
import { applyRetention, getUsage, requestPersistence } from './space.js';
import { loadExport, loadImport } from './transfers.js';

type Methods = Omit<Required<IChatThreadRepository>, 'appendMessages'> & {
  appendMessages: typeof appendMessages extends (scope: Scope, ...args: infer A) => infer R
    ? (...args: A) => R
    : never;
};

type Name = keyof Methods;

type Operation<N extends Name> = (
  scope: Scope,
  ...args: Parameters<Methods[N]>
) => MaybePromise<Awaited<ReturnType<Methods[N]>>>;

/** Each method, after the number of ids that its arguments begin with. */
const OPERATIONS: { [N in Name]: [ids: number, operation: Operation<N>] } = {
  getThreads: [1, getThreads],
  getThread: [2, getThread],
  saveThread: [1, saveThread],
  appendMessages: [2, appendMessages],
  renameThread: [2, renameThread],
  pinThread: [2, pinThread],
  subscribe: [1, subscribe],
  deleteThread: [2, deleteThread],
  deleteAgent: [2, deleteAgent],
  deleteUser: [1, deleteUser],
  saveSessionState: [2, saveSessionState],
  getSessionState: [2, getSessionState],
  deleteSessionState: [2, deleteSessionState],
  getCurrentThread: [2, getCurrentThread],
  markCurrentThread: [3, markCurrentThread],
  clearCurrentThread: [2, clearCurrentThread],
  updateWatermarks: [2, updateWatermarks],
  search: [1, search],
  exportThreads: [1, async (...args) => (await loadExport()).exportThreads(...args)],
  importThreads: [1, async (...args) => (await loadImport()).importThreads(...args)],
  adoptThreads: [2, adoptThreads],
  getUnsynced: [1, getUnsyncedOf],
  forgetUser: [1, forgetUser],
  getUsage: [1, getUsage],
  requestPersistence: [0, requestPersistence],
  applyRetention: [1, applyRetention],
};

/** These find out for themselves whom the guest's id stands for. */
const FOR_ANY_ACCOUNT: readonly Name[] = ['subscribe', 'getUnsynced', 'forgetUser'];

/** Makes the checks that every method shares, then runs one. */
export async function perform(
  repository: object,
  context: RepositoryContext,
  name: Name,
  args: unknown[],
): Promise<never> {
  const [ids, operation] = OPERATIONS[name] as [number, (...args: unknown[]) => never];
  // To a store, a missing id means every thread or agent, and an empty one the user's records.
  for (let index = 0; index < ids; index++) {
    if (typeof args[index] === 'string' && args[index]) continue;
    throw new ThreadkeepError('invalid', `Argument ${index + 1} of ${name} must be an id.`);
  }
  const last = args.at(-1) as AbortSignal | { signal?: AbortSignal } | undefined;
  (last instanceof AbortSignal ? last : last?.signal)?.throwIfAborted();
  const scope = new Scope(repository, context);
  if (ids === 0 || FOR_ANY_ACCOUNT.includes(name)) return operation(scope, ...args);
  return operation(scope, await storedUserId(context.site, args[0] as string), ...args.slice(1));
}

/** How many hits a search has in all. */
export function countHits(
  repository: object,
  context: RepositoryContext,
  ...query: [userId: string, query: string, options: SearchOptions]
): Promise<number> {
  return countAll(new Scope(repository, context), ...query);
}
