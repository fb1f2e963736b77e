import type { ErrorInfo } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';

/** Part of one thread's entries, in an order that the side which holds them chooses. */
export interface ThreadOffset {
  readonly threadId: string;
  /** How many entries to pass over. */
  readonly offset: number;
}

export interface SyncRequest {
  /** Whose data this device holds. The server takes and gives nothing for anyone else. */
  readonly account?: string | undefined;
  /** From the last response. */
  readonly cursor?: string | undefined;
  /** What changed on this device. Entries may come twice. */
  readonly entries: readonly JsonObject[];
  /** Asks for a thread that this device lacks, in place of the changes since `cursor`. */
  readonly restore?: ThreadOffset | undefined;
}

export interface SyncResponse {
  /** Stands for the user who is signed in, and never changes for that user. */
  readonly account: string;
  readonly cursor: string;
  readonly entries: readonly JsonObject[];
  /** Another request may find more entries. */
  readonly more: boolean;
  /** The request's entries that will never be taken, by position. */
  readonly refused?: readonly { readonly index: number; readonly error: ErrorInfo }[];
  /** Threads whose earlier entries the server lacks. The device sends each again, whole. */
  readonly missing?: readonly string[];
  /**
   * Threads of which the request shows that the device lacks earlier entries, or a deletion. The
   * device moves on to `epoch`, and fetches each whole.
   */
  readonly behind?: readonly { readonly threadId: string; readonly epoch: number }[];
  /** The server has lost data since it gave out `cursor`, and took nothing. Both start over. */
  readonly reset?: boolean;
  /** The size of the largest request that the server reads. */
  readonly maxBytes?: number;
  /** The server keeps the connection of a `watch` open. */
  readonly live?: boolean;
}

/** Carries requests to a thread server. Both they and the responses are plain JSON. */
export interface RemoteAdapter {
  /** Names the server. How far sync has come is kept for each id. */
  readonly id: string;
  /**
   * A rejection is tried again with backoff, unless it is a `ThreadkeepError` whose code is
   * `unauthorized`, which halts, or `too-large`, which makes the next request smaller.
   */
  exchange(request: SyncRequest, signal: AbortSignal): Promise<SyncResponse>;
}
