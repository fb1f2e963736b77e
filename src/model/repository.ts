import type { ErrorInfo } from './errors.js';
import type { MaybePromise } from './json.js';
import type { IContentProtector, IRedactionService, Logger } from './policy.js';
import type { IThreadRunGuard } from './run-guard.js';
import type { ChatChannel } from './thread.js';
import type { Turn } from './turn.js';

export interface AgentDefinition {
  readonly id: string;
  /** Encrypt what is stored of this agent's threads. */
  readonly confidential?: boolean;
}

export interface RepositoryOptions {
  /**
   * Names the place where threads are kept, which for the elements is `threadkeep`. It is called at
   * the start of every operation. Repositories with one root share their threads safely.
   */
  readonly root: () => string;
  /** The definitions, or a function that finds one. An agent with none is not confidential. */
  readonly agents?:
    readonly AgentDefinition[] | ((agentId: string) => MaybePromise<AgentDefinition | undefined>);
  readonly redactor?: IRedactionService;
  /** Seals the threads of confidential agents. In a browser, a key of this device by default. */
  readonly protector?: IContentProtector;
  /** Told of records that are skipped or damaged. The console by default. */
  readonly logger?: Logger;
  /** The guard that runs are taken on, if not the one that Threadkeep's elements share. */
  readonly guard?: IThreadRunGuard;
}

/** How far the host's own background jobs have come in a thread, in terms of its choosing. */
export interface Watermarks {
  readonly indexing?: string | number;
  readonly summary?: string | number;
  readonly reflection?: string | number;
}

/** A thread as it is saved. What is left out stays as it is stored. */
export interface ChatThreadInit {
  readonly id: string;
  readonly agentId: string;
  /** `web_chat` by default. */
  readonly channel?: ChatChannel;
  readonly createdAt?: number;
  readonly title?: string;
  readonly pinned?: boolean;
  readonly instructions?: string;
  /** By turn id. */
  readonly feedback?: Readonly<Record<string, 'up' | 'down'>>;
  readonly watermarks?: Watermarks;
  readonly turns?: readonly Turn[];
}

interface ThreadDescription {
  readonly id: string;
  readonly agentId: string;
  readonly channel: ChatChannel;
  /** Milliseconds since the epoch. */
  readonly createdAt: number;
  /** The time of the newest turn. */
  readonly updatedAt: number;
  readonly encrypted: boolean;
  readonly title?: string;
  readonly pinned: boolean;
  readonly watermarks: Watermarks;
}

export interface ChatThreadSummary extends ThreadDescription {
  /** A turn has begun and has not been committed. */
  readonly answering: boolean;
  /** It is encrypted, and the key at hand does not open it. It then has no `title`. */
  readonly locked: boolean;
}

export interface ChatThread extends ThreadDescription {
  readonly instructions?: string;
  /** By turn id. */
  readonly feedback: Readonly<Record<string, 'up' | 'down'>>;
  /** The committed turns of every branch, oldest first. */
  readonly turns: readonly Turn[];
}

export interface ThreadFilter {
  readonly agentId?: string | undefined;
  /** With `false`, encrypted threads are left out and nothing is decrypted. */
  readonly includeEncrypted?: boolean;
  readonly signal?: AbortSignal | undefined;
}

export interface ListOptions extends ThreadFilter {
  /** Only the threads that are pinned, or only those that are not. */
  readonly pinned?: boolean;
  /** 50 by default. */
  readonly limit?: number;
  /** The `cursor` of the page before. */
  readonly cursor?: string | undefined;
}

export interface ThreadPage {
  readonly threads: readonly ChatThreadSummary[];
  /** Present if there is another page. */
  readonly cursor?: string;
}

export interface SearchOptions extends ThreadFilter {
  /** 20 by default. */
  readonly limit?: number;
  /** Called a few times a second while a first search indexes many threads, the newest first. */
  readonly onProgress?: (progress: SearchProgress) => void;
}

export interface SearchProgress {
  /** Those found so far. */
  readonly hits: readonly SearchHit[];
  /** How much has been searched, from 0 to 1. */
  readonly share: number;
}

export interface SearchHit {
  readonly threadId: string;
  /** Absent if the thread's title matched, and none of the turns found did. */
  readonly turnId?: string;
  readonly title?: string;
  readonly at: number;
  /** Plain text from around the match. */
  readonly snippet: string;
  /** The parts of `snippet` that match, in order, as arguments for `slice`. */
  readonly ranges: readonly (readonly [start: number, end: number])[];
}

export interface TransferProgress {
  /** Counted in threads. */
  readonly done: number;
  readonly total: number;
}

/** A thread that an export or an import has left out. */
export interface SkippedThread {
  /** Each is missing where it could not be read. */
  readonly threadId?: string | undefined;
  readonly title?: string | undefined;
  readonly error: ErrorInfo;
}

export interface ExportOptions extends ThreadFilter {
  /** Every thread when left out. */
  readonly threadId?: string | undefined;
  /** `archive`, the default, is a zip that imports without loss. `markdown` is for reading. */
  readonly format?: 'archive' | 'markdown';
  /** For Markdown: the version of one thread to write, by a turn in it. Others are as a new tab shows them. */
  readonly branch?: { readonly threadId: string; readonly turnId: string } | undefined;
  /** With this, a locked or damaged thread is left out, and fails the export only if all do. */
  readonly onSkip?: (skipped: SkippedThread) => void;
  readonly onProgress?: (progress: TransferProgress) => void;
}

export interface ImportOptions {
  /** The agent that gets the new threads. Without it, an archive's threads keep their own. */
  readonly agentId?: string | undefined;
  /** With this, a damaged thread is left out, and refuses the file only if all do. */
  readonly onSkip?: (skipped: SkippedThread) => void;
  readonly onProgress?: (progress: TransferProgress) => void;
  readonly signal?: AbortSignal | undefined;
}

export interface ImportResult {
  /** Every thread in the file, whether or not it was stored already. */
  readonly threadIds: readonly string[];
  readonly addedThreads: number;
  readonly addedTurns: number;
  /** Those of `threadIds` that are stored under another agent than `agentId`, if there are any. */
  readonly otherAgentsIds?: readonly string[];
}

export interface StorageUsage {
  /** How many threads the user has. */
  readonly threads: number;
  /** The browser's estimates for the whole origin, in bytes, where it gives them. */
  readonly usage?: number;
  readonly quota?: number;
  /** Whether the browser has promised not to evict the origin's data. */
  readonly persisted?: boolean;
}

/** What only this storage holds of one thread. */
export interface UnsyncedThread {
  readonly threadId: string;
  readonly title?: string;
  /** How many turns no server or backend is known to have. */
  readonly turns: number;
  /** How many messages wait to be sent. */
  readonly queued: number;
  /** How many texts have been typed and not sent. */
  readonly drafts: number;
  /** A reply is under way on this device. */
  readonly answering: boolean;
  /** A title, pin, rating or other field has changed. */
  readonly edited: boolean;
  /** It was deleted here, and the server still has it. */
  readonly deleted: boolean;
}

export interface RetentionOptions {
  /** Drop the threads whose newest turn is older than this. */
  readonly maxAgeDays?: number;
  /** Keep this many of the newest threads, besides those that are pinned. */
  readonly maxThreads?: number;
  readonly agentId?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/**
 * Keeps each user's threads apart from all others. It authenticates nobody: the host decides who
 * may act as `userId`. A method rejects with its signal's reason once that aborts, and otherwise
 * with a `ThreadkeepError`. A write that fails stores nothing.
 */
export interface IChatThreadRepository {
  /** A page of threads, the most recently active first. Malformed rows are skipped and logged. */
  getThreads(userId: string, options?: ListOptions): Promise<ThreadPage>;
  /** The whole thread, or a rejection as `locked` or `corrupt`: never a part of it. */
  getThread(
    userId: string,
    threadId: string,
    signal?: AbortSignal,
  ): Promise<ChatThread | undefined>;
  /** Adds the turns that are new and sets the fields given. Rejects a deleted id as `deleted`. */
  saveThread(userId: string, thread: ChatThreadInit, signal?: AbortSignal): Promise<void>;
  renameThread(
    userId: string,
    threadId: string,
    title: string,
    signal?: AbortSignal,
  ): Promise<void>;
  pinThread(userId: string, threadId: string, pinned: boolean, signal?: AbortSignal): Promise<void>;
  /** Calls back until `signal` aborts, with the thread that changed, or none if any may have. */
  subscribe(
    userId: string,
    listener: (threadId: string | undefined) => void,
    signal?: AbortSignal,
  ): Promise<void>;

  /**
   * Cancels the thread's run, waits for it to end, and deletes the thread wherever it syncs. Do not
   * call it while holding that run's lease. An import or a new message starts the thread afresh.
   */
  deleteThread(userId: string, threadId: string, signal?: AbortSignal): Promise<void>;
  /** As `deleteThread`, for each of the user's threads with the agent. */
  deleteAgent(userId: string, agentId: string, signal?: AbortSignal): Promise<void>;
  /** As `deleteThread`, for all that the user has here. Of a synced user, the tombstones stay. */
  deleteUser(userId: string, signal?: AbortSignal): Promise<void>;

  /** Keeps a framework's serialized state beside a saved thread. Both policies apply to it. */
  saveSessionState(
    userId: string,
    threadId: string,
    state: string,
    signal?: AbortSignal,
  ): Promise<void>;
  getSessionState(
    userId: string,
    threadId: string,
    signal?: AbortSignal,
  ): Promise<string | undefined>;
  deleteSessionState(userId: string, threadId: string, signal?: AbortSignal): Promise<void>;

  /** The thread that a new tab opens for the agent. */
  getCurrentThread(
    userId: string,
    agentId: string,
    signal?: AbortSignal,
  ): Promise<string | undefined>;
  markCurrentThread(
    userId: string,
    agentId: string,
    threadId: string,
    signal?: AbortSignal,
  ): Promise<void>;
  clearCurrentThread(userId: string, agentId: string, signal?: AbortSignal): Promise<void>;

  /** Sets the watermarks given. Threadkeep itself never moves them. */
  updateWatermarks(
    userId: string,
    threadId: string,
    watermarks: Watermarks,
    signal?: AbortSignal,
  ): Promise<void>;

  /**
   * Finds the turns, on any branch, whose question and answer hold every word of `query`, newest
   * first. Case and accents do not count. Two letters find the words that they begin, and five the
   * compounds that hold them. Arabic is found with or without its prefixes, and Chinese and Japanese
   * by any stretch. Reasoning, tools, attachments and locked threads are not searched.
   *
   * The index is only in memory, so it puts no text on disk, and takes two to three times the room
   * of its text. A page's first search builds it: search for `''` to start early.
   */
  search(userId: string, query: string, options?: SearchOptions): Promise<SearchHit[]>;
  /**
   * Gives a file to save, which is not encrypted. It has every branch and field, and a reply under
   * way as interrupted, but no draft or queued message. Rejects if a thread is locked or damaged, or
   * if only part of it has been loaded from `history`.
   */
  exportThreads(userId: string, options?: ExportOptions): Promise<File>;
  /**
   * Adds what is new in an archive, or in ChatGPT's zip, `conversations.json` or Privacy Portal zip.
   * A file that is refused changes nothing. An import that is cut short keeps whole threads, and
   * running it again adds the rest.
   *
   * From ChatGPT come titles, times, branches, reasoning, files, sources, Canvas documents and the
   * words of voice chats. Hidden messages and charts are left out, an edit to a document gives only
   * its new passages, and tool traffic becomes `custom` parts named `chatgpt`. OpenAI does not
   * document its export, so these shapes follow public importers and their samples.
   */
  importThreads(userId: string, file: Blob, options?: ImportOptions): Promise<ImportResult>;

  /**
   * Ends a guest's runs, and moves their threads, drafts and queue to `userId`. Gives the threads'
   * ids. Encrypted ones need the same key afterwards. If the page closes half way, call it again.
   */
  adoptThreads(userId: string, fromUserId: string, signal?: AbortSignal): Promise<string[]>;
  /** What `forgetUser` would lose just now, in every thread. It is empty if nothing would be. */
  getUnsynced(userId: string, signal?: AbortSignal): Promise<UnsyncedThread[]>;
  /**
   * Ends the user's runs, empties their composers, and removes all of the user from this storage
   * alone. What has synced comes back at the next sign-in. Gives what was lost.
   */
  forgetUser(userId: string, signal?: AbortSignal): Promise<UnsyncedThread[]>;

  getUsage(userId: string, signal?: AbortSignal): Promise<StorageUsage>;
  /** Asks the browser never to evict the origin's data. Says whether it agreed. Firefox prompts. */
  requestPersistence(signal?: AbortSignal): Promise<boolean>;
  /**
   * Removes old threads from this storage alone, and gives them. It spares those that are pinned, at
   * work, or have a draft, a queue or unsynced changes. One that is written to again comes back whole.
   */
  applyRetention(userId: string, options: RetentionOptions): Promise<ChatThreadSummary[]>;
}
