import type { ToolCallContent } from '../model/content.js';
import type { ErrorInfo } from '../model/errors.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import type { Turn } from '../model/turn.js';

/** What tabs and the worker tell one another. Storage is the truth: a lost notice only delays. */
export type Notice = {
  readonly userId: string;
  /** Left out when the notice concerns every thread of the user. */
  readonly threadId?: string | undefined;
} & NoticeBody;

export type NoticeBody =
  /** Stored data changed. With `records`, only the records of those names or prefixes did. */
  | {
      readonly type: 'changed';
      readonly records?: readonly string[];
      readonly isPulled?: boolean;
      /** A page that has the thread in memory must let go of it, whatever the disk shows. */
      readonly isDeleted?: boolean;
    }
  /** Finished messages have been added from outside a run. */
  | {
      readonly type: 'appended';
      readonly agentId: string;
      readonly messages: readonly ChatMessage[];
    }
  /** The thread goes on under the id that its backend has given it. */
  | { readonly type: 'moved'; readonly to: string }
  /** The user has opened an agent, or acted in one. */
  | { readonly type: 'present' }
  /** The user's runs have been ended, since a page has passed to somebody else. */
  | { readonly type: 'halted' }
  /** All that the user had here is gone, so no page may go on showing what they typed. */
  | { readonly type: 'user-removed' }
  /** An open turn so far. `seq` rises by one for each update. Sent when it opens and on `catch-up`. */
  | { readonly type: 'snapshot'; readonly turn: Turn; readonly seq: number }
  /** The next updates of an open turn. They follow on from `seq`. */
  | {
      readonly type: 'updates';
      readonly turnId: string;
      readonly seq: number;
      readonly updates: readonly ChatResponseUpdate[];
    }
  /** A watcher has joined late, and asks for a snapshot. */
  | { readonly type: 'catch-up' }
  /** A turn has ended. With `unsaved`, it could not be stored. */
  | {
      readonly type: 'ended';
      readonly agentId: string;
      readonly turn: Turn;
      readonly unsaved?: ErrorInfo;
    }
  /** The request was refused, and is tried again at `until`. */
  | { readonly type: 'waiting'; readonly turnId: string; readonly until: number }
  /** A run was answered 401 and wants fresh headers from a live page. */
  | { readonly type: 'need-headers'; readonly agentId: string; readonly askId: string }
  /** A run wants a tool's `needsApproval` function called, by whoever has the tool. */
  | {
      readonly type: 'need-verdict';
      readonly agentId: string;
      readonly askId: string;
      readonly call: ToolCallContent;
    }
  | { readonly type: 'verdict'; readonly askId: string; readonly isWaived: boolean }
  /** A run is alive. Pages answer by pinging the worker, as their own timers may be throttled. */
  | { readonly type: 'heartbeat' }
  /** A tool's line of progress. */
  | { readonly type: 'progress'; readonly callId: string; readonly text: string };

/** Carries notices to listeners here and, given a channel's name, in every tab and worker. */
export class NoticeBus {
  /** By user, since a server has thousands. Those under no user hear of all. */
  readonly #listeners = new Map<string | undefined, Set<(notice: Notice) => void>>();
  readonly #name: string | undefined;
  #channel: BroadcastChannel | undefined;

  constructor(channelName?: string) {
    this.#name = channelName;
  }

  post(notice: Notice): void {
    const channel = this.#channel ?? this.#open();
    channel?.postMessage(notice);
    if (channel !== this.#channel) channel?.close();
    this.#deliver(notice);
  }

  /** Resolves once other processes have been told all that has been posted. */
  flush(): Promise<void> {
    return Promise.resolve();
  }

  /** Returns the function that stops listening. */
  listen(listener: (notice: Notice) => void, userId?: string): () => void {
    const listeners = this.#listeners.get(userId) ?? new Set();
    this.#listeners.set(userId, listeners.add(listener));
    if (!this.#channel) {
      this.#channel = this.#open();
      this.#channel?.addEventListener('message', ({ data }) => this.#deliver(data as Notice));
    }
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(userId);
      if (this.#listeners.size > 0) return;
      // An open channel keeps a page out of the back/forward cache.
      this.#channel?.close();
      this.#channel = undefined;
    };
  }

  #open(): BroadcastChannel | undefined {
    return this.#name === undefined ? undefined : new BroadcastChannel(this.#name);
  }

  #deliver(notice: Notice): void {
    const listeners = [undefined, notice.userId].flatMap((id) => [
      ...(this.#listeners.get(id) ?? []),
    ]);
    for (const listener of listeners) listener(notice);
  }
}
