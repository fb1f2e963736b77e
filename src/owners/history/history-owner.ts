import { ownStoreOf } from '../../conversation/open-storage.js';
import type { Workspace } from '../../conversation/workspace.js';
import { ThreadkeepError } from '../../model/errors.js';
import { Listeners } from '../../model/listeners.js';
import { abilitiesOf } from '../../protocols/abilities.js';
import { NAMES } from '../../storage/repository/names.js';
import type { Ability, Owner, OwnerCommand, OwnerNotice, PullRequest } from '../owner.js';
import { checkCreated } from './checks.js';
import { overHostRepository } from './host-repository.js';
import { overHostThread } from './host-thread.js';
import { ListPull } from './list-pull.js';
import { isNamed, markNamed, moveThread, readNewId } from './move.js';
import { Puller } from './puller.js';
import { sendInPlace } from './rewritten.js';
import { markSent } from './thread-cache.js';
import { ThreadPull } from './thread-pull.js';

/** The team keeps the threads, and this browser's store is a cache of them. `inner` runs the replies. */
export function historyOwner(inner: Owner, workspace: Workspace): Owner {
  const { thread } = workspace.opened;
  if (!ownStoreOf(workspace.opened)) return overBackend(inner, workspace);
  if (workspace.settings.history)
    throw new ThreadkeepError('unsupported', '`history` cannot be used with a store of your own.');
  return thread ? overHostThread(inner, workspace, thread) : overHostRepository(inner, workspace);
}

function overBackend(inner: Owner, workspace: Workspace): Owner {
  const puller = new Puller(workspace);
  const list = new ListPull(puller);
  const listeners = new Listeners<OwnerNotice>();
  /** How far each thread in view has been compared with the backend, by the signal of its view. */
  const pulls = new WeakMap<AbortSignal, ThreadPull>();

  function can(ability: Ability): boolean {
    if (ability === 'rename' || ability === 'delete' || ability === 'search')
      return typeof workspace.settings.history?.[ability] === 'function';
    return ability === 'list' || (ability !== 'transfer' && inner.can(ability));
  }

  async function execute(command: OwnerCommand, signal?: AbortSignal): Promise<boolean> {
    const here = () => inner.execute(command, signal);
    switch (command.type) {
      case 'send': {
        const threadId = await idToSendIn(puller, command.threadId, signal);
        const store = workspace.storeOf(threadId);
        const isSent = await sendInPlace(store, command.opening, (opening) =>
          inner.execute({ ...command, threadId, opening }, signal),
        );
        const { input, turnId } = command.opening;
        if (isSent && input.length > 0) await Promise.allSettled([markSent(store, turnId)]);
        return isSent;
      }
      case 'append-now':
        if (command.isNamed) await markNamed(workspace.storeOf(command.threadId));
        return here();
      case 'rename':
        // Noted first, so that `makeTitle` gives way to a name that is still on its way.
        await workspace.storeOf(command.threadId).putBookmark(NAMES.renamed, true);
        return list.change(
          command.threadId,
          (all) => all.rename?.(command.threadId, command.title),
          here,
        );
      case 'delete':
        return list.change(command.threadId, (all) => all.delete?.(command.threadId), here);
      case 'sync':
        listeners.tell({ type: 'woken' });
        return here();
      default:
        return here();
    }
  }

  async function pull(threadId: string, page: PullRequest) {
    const { before, signal } = page;
    const known = pulls.get(signal);
    const pages = known?.threadId === threadId ? known : new ThreadPull(puller, threadId, signal);
    pulls.set(signal, pages);
    if (before !== undefined) return { hasGrown: await pages.olderThan(before) };
    const store = workspace.storeOf(threadId);
    // A backend has nothing of a thread whose id was made here, until something is sent in it.
    if (!(await isNamed(store))) {
      if (!page.isNamed) return {};
      await Promise.allSettled([markNamed(store)]);
    }
    try {
      const outcome = await pages.newest(abilitiesOf(workspace.settings).rejoins);
      return { isUnsettled: outcome?.isUnsettled ?? true };
    } finally {
      // A reply that is being written can be rejoined even if the history cannot be read.
      await inner.pull(threadId, { ...page, isNamed: true });
    }
  }

  return {
    ...inner,
    ...{ can, execute, pull },
    subscribe(listener) {
      const stops = [inner.subscribe(listener), listeners.add(listener)];
      return () => stops.forEach((stop) => stop());
    },
    async list(request) {
      if ('query' in request) return { hits: await list.search(request.query, request.signal) };
      await (request.page === 'newest' ? list.refresh() : list.more());
      return { hasMore: list.hasMore };
    },
  };
}

/** The id under which to send in a thread. For a new one, `history.create` may give another. */
async function idToSendIn(puller: Puller, threadId: string, signal?: AbortSignal): Promise<string> {
  const { workspace } = puller;
  const from = workspace.threadOf(threadId);
  if (!workspace.settings.history?.create || (await isNamed(from.store))) return threadId;
  return puller.exclusively(async () => {
    const given = await readNewId(from.store);
    // Another tab has been first, and this one may have missed its notice.
    if (given !== undefined) from.store.post({ type: 'moved', to: given });
    if (given !== undefined || (await isNamed(from.store))) return given ?? threadId;
    const id = await puller.call(
      async (history, timeout) => checkCreated(await history.create?.({ signal: timeout })),
      signal,
    );
    await moveThread(from, workspace.threadOf(id).store);
    return id;
  });
}
