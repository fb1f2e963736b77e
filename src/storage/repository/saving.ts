import { ThreadkeepError } from '../../model/errors.js';
import type { ChatThreadInit } from '../../model/repository.js';
import type { Turn } from '../../model/turn.js';
import { titleOf } from '../../transcript/title.js';
import type { Entry, ThreadRow } from '../entries.js';
import { toOpenTurn } from '../journal.js';
import { RECORDS } from '../records.js';
import { parse, ThreadSchema } from '../schemas.js';
import type { ThreadStore } from '../thread-store.js';
import { watermarkFields, type Field } from './fields.js';
import { NAMES } from './names.js';
import type { Scope } from './scope.js';

/** Ends the id of an exported turn that was still open. The turn itself will end otherwise, and ids never change meaning. */
export const SO_FAR = '~so-far';

export interface WholeThread extends ChatThreadInit {
  readonly sessionState?: string | undefined;
}

export async function saveThread(
  scope: Scope,
  userId: string,
  input: ChatThreadInit,
  signal?: AbortSignal,
): Promise<void> {
  const thread = parse(ThreadSchema, input, 'The thread');
  const row = await scope.clearStore(userId, thread.id).readRow();
  if (row?.buried) throw new ThreadkeepError('deleted');
  const entries = await entriesFor(scope, userId, thread, row, { overwrite: true, signal });
  signal?.throwIfAborted();
  await scope.entryStore.write(userId, entries);
  scope.announce(userId, thread.id);
}

/**
 * What must be written for storage to hold `thread`, with policy applied. Writes nothing.
 *
 * @param options.overwrite Whether the thread's fields replace those that are stored.
 * @param options.isNamed Whether a thread with no title takes one from its first question.
 */
export async function entriesFor(
  scope: Scope,
  userId: string,
  thread: WholeThread,
  row: ThreadRow | undefined,
  {
    overwrite,
    isNamed,
    signal,
  }: { overwrite: boolean; isNamed?: boolean; signal?: AbortSignal | undefined },
): Promise<Entry[]> {
  const { id: threadId, agentId, channel, turns = [], pinned } = thread;
  const live = row?.buried ? undefined : row;
  const epoch = row?.epoch ?? 0;
  const store = await (live
    ? scope.unlock(userId, live)
    : scope.store(userId, { threadId, agentId, encrypted: false }));
  const [storedTurns, storedRecords] = live
    ? await Promise.all([
        scope.entryStore.readTurns(store.ref),
        overwrite ? [] : scope.entryStore.readRecords(userId, { threadId, prefix: '' }),
      ])
    : [[], []];

  const open = await toOpenTurn(store, storedRecords);
  const added = newTurns(threadId, turns, storedTurns, open?.id);
  const createdAt = thread.createdAt ?? added[0]?.at ?? Date.now();
  const kept = new Set(storedRecords.map(({ name }) => name));
  const records = (writer: ThreadStore, fields: Field[]) =>
    fields
      .filter(([name, { text, value }]) => (text ?? value) !== undefined && !kept.has(name))
      .map(([name, body]) => writer.recordEntry(epoch, name, body, { signal }));
  const written = await Promise.all(added.map((turn) => store.turnEntry(epoch, turn, { signal })));
  const asked = written[added.findIndex(({ input }) => titleOf(input))];
  // The question is read back, since a secret that a title cuts in half would no longer be masked.
  const title =
    isNamed && asked && !thread.title?.trim()
      ? titleOf((await store.decodeTurn(asked)).input)
      : thread.title;
  const entries = await Promise.all([
    ...records(store, [
      [RECORDS.title, { text: title }],
      [RECORDS.instructions, { text: thread.instructions }],
      [NAMES.session, { value: thread.sessionState }],
      ...Object.entries(thread.feedback ?? {}).map(([turnId, value]): Field => [
        RECORDS.feedback + turnId,
        { value },
      ]),
    ]),
    ...records(scope.clearStore(userId, threadId), [
      // Listing pins reads every such record, so a thread gets none until it needs one.
      [RECORDS.pinned, { value: pinned || (live && overwrite ? pinned : undefined) }],
      ...watermarkFields(thread.watermarks),
    ]),
  ]);
  const beginning = store.beginning(row, agentId, channel);
  return [...beginning.map((entry) => ({ ...entry, createdAt })), ...written, ...entries];
}

/** The turns that are not stored yet, each after its parent in both order and time. */
function newTurns(
  threadId: string,
  turns: readonly Turn[],
  stored: readonly Pick<Turn, 'id' | 'at'>[],
  openId: string | undefined,
): Turn[] {
  const refuse = (id: string, fault: string) =>
    new ThreadkeepError('invalid', `Turn ${id} of thread ${threadId} ${fault}.`);
  const times = new Map<string | null, number>(stored.map(({ id, at }) => [id, at]));
  times.set(null, -1);
  const given = new Map<string | null, Turn>();
  for (const turn of turns) {
    if (given.has(turn.id)) throw refuse(turn.id, 'appears twice');
    given.set(turn.id, turn);
  }
  const added: Turn[] = [];
  for (const last of turns) {
    const wholeId = last.id.endsWith(SO_FAR) && last.id.slice(0, -SO_FAR.length);
    if (wholeId && (times.has(wholeId) || wholeId === openId)) continue;
    const chain = new Set<Turn>();
    for (let id: string | null = last.id; !times.has(id);) {
      const turn = given.get(id);
      if (!turn) throw refuse(last.id, `descends from ${id}, which is missing`);
      if (chain.has(turn)) throw refuse(turn.id, 'descends from itself');
      chain.add(turn);
      id = turn.parentId;
    }
    for (const turn of [...chain].reverse()) {
      const earliest = times.get(turn.parentId)!;
      const at = turn.at > earliest ? turn.at : earliest + 1;
      times.set(turn.id, at);
      added.push({ ...turn, at });
    }
  }
  return added;
}
