import type { ErrorInfo } from '../model/errors.js';
import type { EntryStore } from '../storage/entry-store.js';
import type { ThreadOffset } from './adapter.js';
import type { Gap } from './gaps.js';
import { Note } from './notes.js';

/** Something that did not sync. Everything else went on without it. */
export interface SyncRefusal {
  /** `push` if it is only on this device, and `pull` if this device lacks it. */
  readonly direction: 'push' | 'pull';
  /** Missing for an entry that names no thread. */
  readonly threadId?: string;
  readonly error: ErrorInfo;
}

/** How far one user's sync with one server has come. It is stored with each pulled page. */
export interface Progress {
  readonly account?: string | undefined;
  /** The server's. */
  readonly cursor?: string | undefined;
  readonly maxBytes?: number | undefined;
  /** The local cursor, up to which the server has everything. */
  readonly pushed: number;
  /** How far `pushed` had come when the server last lost its data. */
  readonly pushedBeforeReset?: number;
  /** Fingerprints of pulled entries that lie beyond `pushed`, and need not go back. */
  readonly pulled: readonly string[];
  /** Threads to fetch whole. */
  readonly wanted: readonly ThreadOffset[];
  /** Threads to send whole. */
  readonly owed: readonly ThreadOffset[];
  readonly refused: readonly SyncRefusal[];
  /** Missing until they have been looked for. */
  readonly gaps?: readonly Gap[];
}

export const START: Progress = {
  pushed: 0,
  pulled: [],
  wanted: [],
  owed: [],
  refused: [],
  gaps: [],
};

/** Beyond this many threads, a queue gives way to starting over, which also brings them all. */
export const MAX_QUEUED_THREADS = 1000;
const MAX_REFUSALS = 100;

const INCOMPLETE: ErrorInfo = {
  code: 'sync',
  detail: 'Part of a chat has not reached the server from the device that wrote it.',
};

export function progressNote(
  entryStore: EntryStore,
  userId: string,
  serverId: string,
): Note<Progress> {
  return new Note(entryStore, userId, 'progress', serverId);
}

/** The progress from which everything is sent and fetched again. */
export function startOver({ account, gaps, pushed, pushedBeforeReset = 0 }: Progress): Progress {
  return { ...START, account, gaps, pushedBeforeReset: Math.max(pushed, pushedBeforeReset) };
}

/** Every way in which the two sides are known to differ. */
export function differencesIn({ refused, gaps = [] }: Progress): readonly SyncRefusal[] {
  const incomplete = new Set(gaps.map(({ threadId }) => threadId));
  const unexplained = [...incomplete]
    .filter((id) => !refused.some(({ threadId }) => threadId === id))
    .map((threadId) => ({ direction: 'pull', threadId, error: INCOMPLETE }) as const);
  return [...refused, ...unexplained];
}

/** The progress from which each thread that had something refused moves again, whole. */
export function retrying(progress: Progress): Progress {
  const { refused, owed, wanted } = progress;
  // A list that is full may have lost some of its threads.
  if (refused.length >= MAX_REFUSALS) return startOver(progress);
  const threads = (direction: SyncRefusal['direction']) =>
    refused.flatMap((each) => (each.direction === direction && each.threadId) || []);
  return {
    ...progress,
    owed: enqueue(owed, threads('push')),
    wanted: enqueue(wanted, threads('pull')),
    refused: [],
  };
}

/** Adds threads to a queue, each to be moved from its start. */
export function enqueue(queue: readonly ThreadOffset[], ids: Iterable<string>): ThreadOffset[] {
  const added = new Set(ids);
  return [
    ...queue.filter(({ threadId }) => !added.has(threadId)),
    ...Array.from(added, (threadId) => ({ threadId, offset: 0 })),
  ];
}

/** The queue after `count` more entries of its first thread have moved. None ends that thread. */
export function advance([first, ...rest]: readonly ThreadOffset[], count: number): ThreadOffset[] {
  return first && count > 0 ? [{ ...first, offset: first.offset + count }, ...rest] : rest;
}

/** Keeps the latest refusal for each thread and direction. */
export function withRefusals(progress: Progress, added: readonly SyncRefusal[]): Progress {
  const byThread = [...progress.refused, ...added].map(
    (refusal) => [refusal.direction + refusal.threadId, refusal] as const,
  );
  return { ...progress, refused: [...new Map(byThread).values()].slice(-MAX_REFUSALS) };
}
