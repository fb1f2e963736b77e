import type { ErrorInfo } from '../model/errors.js';
import type { Turn } from '../model/turn.js';
import { FORMAT_VERSION } from './entries.js';
import { readForgottenAt } from './presence.js';
import { RECORDS } from './records.js';
import type { ThreadStore } from './thread-store.js';

/** What a page has of a thread that the disk may lack. */
export interface Unsaved {
  /** The turns on screen. */
  readonly shown?: readonly Turn[];
  /** A turn that has ended, and that the disk refused. */
  readonly refused?: Turn | undefined;
}

/** Carries a thread on in memory: all that can still be read of it, and what the page has besides. */
export async function moveToMemory(
  store: ThreadStore,
  agentId: string,
  cause: ErrorInfo,
  unsaved: Unsaved,
): Promise<void> {
  const copying = copy(store, agentId, cause, unsaved);
  await (store.site.fallback?.holdWrites(store.ref, copying) ?? copying);
}

async function copy(
  store: ThreadStore,
  agentId: string,
  cause: ErrorInfo,
  { shown = [], refused }: Unsaved,
): Promise<void> {
  const { site, entryStore, ref } = store;
  const { userId, threadId } = ref;
  const [row, stored, records] = await Promise.all([
    entryStore.readThread(ref),
    entryStore.readTurns(ref),
    entryStore.readRecords(userId, { threadId, prefix: '' }),
  ]).catch(() => [undefined, [], []] as const);
  const epoch = row?.epoch ?? 0;
  // Any tab may since have taken the refused turn for an interrupted one, and stored its beginning.
  const isOther = ({ id }: { readonly id: string }) => id !== refused?.id;
  const turns = stored.filter(isOther);
  // The thread may have been deleted while the page was writing a reply in it.
  const known = row?.buried ? [] : [...shown.filter(isOther), ...(refused ? [refused] : [])];
  const ids = new Set<string | null>([...turns, ...known].map(({ id }) => id));
  const rooted = known.map((turn) => (ids.has(turn.parentId) ? turn : { ...turn, parentId: null }));
  const buried = { version: FORMAT_VERSION, threadId, epoch, buried: true } as const;
  const forgottenAt =
    known.length === 0 ? await readForgottenAt(site, userId).catch(() => undefined) : undefined;
  await site.fallback?.move(ref, { cause, row, forgottenAt }, [
    ...store.beginning(buried, agentId),
    ...turns,
    ...records,
    ...(await Promise.all(rooted.map((turn) => store.turnEntry(epoch, turn)))),
    // The turn that was open on the disk is among those that the page has.
    store.erasure(RECORDS.open),
    store.erasure(RECORDS.journal),
  ]);
  store.post({ type: 'changed' });
}
