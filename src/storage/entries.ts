import type { JsonValue } from '../model/json.js';
import type { ChatChannel } from '../model/thread.js';

/** The version of every entry that this release writes. Later ones are refused. */
export const FORMAT_VERSION = 1;

/** Content, after policy. Stores keep it without looking inside. */
export interface Payload {
  /** With a `keyId`, the sealed JSON in base64. */
  readonly data: JsonValue;
  /** The blobs that `data` refers to by position. With a `keyId`, each is sealed. */
  readonly files?: readonly Blob[];
  readonly keyId?: string;
}

interface Envelope {
  readonly version: number;
  readonly threadId: string;
  /**
   * How often the thread had been deleted when this was written. Entries of an earlier epoch are
   * dead wherever they turn up, yet a host with a fixed thread id can start that thread afresh.
   */
  readonly epoch: number;
}

/** Begins a thread. It is written before the thread's turns and synced records. */
export interface ThreadEntry extends Envelope {
  readonly kind: 'thread';
  readonly agentId: string;
  readonly channel: ChatChannel;
  readonly createdAt: number;
  readonly encrypted: boolean;
}

export interface TurnEntry extends Envelope {
  readonly kind: 'turn';
  readonly id: string;
  readonly parentId: string | null;
  readonly at: number;
  readonly payload: Payload;
}

/** One changeable field of a thread, or of the user if `threadId` is empty. The latest wins. */
export interface RecordEntry extends Envelope {
  readonly kind: 'record';
  readonly name: string;
  /** A logical clock. */
  readonly at: number;
  /** Belongs to this store alone: it needs no thread, always replaces, and is never synced. */
  readonly local?: boolean;
  readonly payload: Payload;
}

/** Ends every epoch before its own. */
export interface Tombstone extends Envelope {
  readonly kind: 'tombstone';
}

export type Entry = ThreadEntry | TurnEntry | RecordEntry | Tombstone;

/** Removes a thread's local records whose names begin with `prefix`. */
export interface Erasure {
  readonly kind: 'erase';
  readonly threadId: string;
  readonly prefix: string;
}

export type Write = Entry | Erasure;

/** Only for a thread that is a cache of another's: removes turns, and sets fields of its row. */
export interface Revision {
  readonly kind: 'revision';
  readonly threadId: string;
  /** The ids of the turns. A later write may store others under them. */
  readonly dropped: readonly string[];
  readonly row: Partial<LiveThreadRow>;
}

/** What a store derives from a thread's entries, so that listing reads nothing else. */
export type ThreadRow = LiveThreadRow | BuriedThreadRow;

export interface LiveThreadRow extends Omit<ThreadEntry, 'kind'> {
  readonly buried?: undefined;
  readonly updatedAt: number;
  /** The newest turn. */
  readonly headId: string | null;
  /** In a cache, how often it has been changed. A turn that was read before may differ now. */
  readonly revision?: number;
  /** How many of those changes touched only the oldest turn, and added others before it. */
  readonly extensions?: number;
}

export interface BuriedThreadRow extends Envelope {
  readonly buried: true;
}

/** Identifies an entry within its thread. */
export function keyOf(entry: Entry): string {
  switch (entry.kind) {
    case 'thread':
      return `thread/${entry.createdAt}`;
    case 'turn':
      return `turn/${entry.id}`;
    case 'record':
      return `record/${entry.name}`;
    case 'tombstone':
      return 'tombstone';
  }
}

export function isLocal(entry: Entry): boolean {
  return entry.kind === 'record' && entry.local === true;
}
