// An older page seldom does more than add turns before the cached ones, so it is first compared
// with only the turns around it. Scrolling back then costs the same at any depth.
import type { AgentThread } from '../../agent/admission.js';
import { NOT_LOADED, type Turn } from '../../model/turn.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { reconcile, type Page, type Reconciled } from './reconcile.js';
import { ratingWrites } from './remarks.js';
import { asStored, readLedger, revision, storePage, write } from './thread-cache.js';

/** The message that follows an older page, and its turn. */
export interface Frontier {
  readonly messageId: string;
  readonly turnId: string;
}

/** As `storePage`, but what it gives may hold only the turns around the page. */
export async function storeOlderPage(
  thread: AgentThread,
  page: Page,
  frontier: Frontier | undefined,
): Promise<Reconciled | undefined> {
  const extended = frontier && (await extend(thread.store, page, frontier.turnId));
  return extended ?? storePage(thread, page);
}

/** Writes nothing and gives nothing if the page removes or moves a turn, or one has other versions. */
async function extend(store: ThreadStore, page: Page, leafId: string) {
  const [row, stored, [first, ...rest], [oldestIds = []]] = await Promise.all([
    store.readWritableRow(),
    readLedger(store),
    // The turn that follows the page, one for each of its messages, and one before them.
    store.readBranch(leafId, page.messages.length + 2),
    store.entryStore.readChildren(store.ref, [NOT_LOADED]),
  ]);
  if (!row || row.buried || !stored || !first || oldestIds.length > 1) return undefined;
  const isOldest = first.parentId === null || first.parentId === NOT_LOADED;
  const turns = [isOldest ? first : { ...first, parentId: NOT_LOADED }, ...rest];
  const pending = idsOf(turns).filter((id) => stored.pending.includes(id));
  const ledger = { leafId, pending };
  const result = reconcile({ turns, ledger }, await asStored(store, page), row.updatedAt);
  const isExtension =
    result &&
    (isOldest || result.turns[0] === turns[0]) &&
    isSame(idsOf(result.turns.slice(isOldest ? -turns.length : 0)), idsOf(turns)) &&
    isSame(result.ledger.pending, pending);
  if (!isExtension) return undefined;

  const changed = result.turns.filter((turn) => !turns.includes(turn));
  const ratings = await ratingWrites(store, row.epoch, result.turns, page.remarks);
  if (changed.length + ratings.length > 0) {
    const entries = changed.map((turn) => store.turnEntry(row.epoch, turn, { masked: true }));
    const isAtGap =
      first.parentId === NOT_LOADED && rest.every((turn) => result.turns.includes(turn));
    const extensions = (row.extensions ?? 0) + Number(isAtGap);
    await write(store, [
      revision(store, { revision: (row.revision ?? 0) + 1, extensions }, idsOf(changed)),
      ...(await Promise.all(entries)),
      ...ratings,
    ]);
    store.post({ type: 'changed' });
  }
  return isOldest ? result : { ...result, turns: [first, ...result.turns.slice(1)] };
}

const idsOf = (turns: readonly Turn[]) => turns.map(({ id }) => id);

const isSame = (one: readonly string[], other: readonly string[]) =>
  one.length === other.length && one.every((id, index) => id === other[index]);
