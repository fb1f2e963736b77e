import type { ConversationState, OpenConversation } from '../../core.js';
import type { ToolCallContent, ToolResultContent } from '../../model/content.js';
import { messagesOf, type Turn } from '../../model/turn.js';
import { toShown, type Artifacts, type Shown } from './artifact.js';

/** What one call made of an artifact. */
export interface Version extends Shown {
  /** Finds it again after a reload. Some services use the same call ids in every turn. */
  readonly key: string;
  readonly call: ToolCallContent;
  /** It is part of the answer to the latest question. */
  readonly isLatest: boolean;
}

/** Finds the versions of every artifact on the branch in view, also outside the window of turns. */
export class Versions {
  readonly #conversation: OpenConversation;
  readonly #onRead: () => void;
  /** The whole branch as it was last read, and what the window was like when that was asked for. */
  #stored: { readonly window: string; turns: readonly Turn[] } | undefined;

  /** @param onRead Hears that more of the branch is known. */
  constructor(conversation: OpenConversation, onRead: () => void) {
    this.#conversation = conversation;
    this.#onRead = onRead;
  }

  /** Oldest first. A call that failed or was rejected made none. */
  all(artifacts: Artifacts, { wantsOlder }: { wantsOlder: boolean }): Version[] {
    const { state } = this.#conversation;
    const found: { call: ToolCallContent; outcome?: ToolResultContent; at: number }[] = [];
    const latest = new Map<string, (typeof found)[number]>();
    const messages = messagesOf(this.#turnsOf(state, wantsOlder));
    for (const [at, { contents }] of messages.entries()) {
      for (const part of contents) {
        if (part.type === 'tool-call' && Object.hasOwn(artifacts, part.name)) {
          found.push({ call: part, at });
          latest.set(part.callId, found.at(-1)!);
        }
        const answered = part.type === 'tool-result' && latest.get(part.callId);
        if (answered) answered.outcome = part;
      }
    }
    const askedAt = messages.findLastIndex(({ role }) => role === 'user');
    const uses = new Map<string, number>();
    return found.flatMap(({ call, outcome, at }) => {
      uses.set(call.callId, (uses.get(call.callId) ?? 0) + 1);
      if (outcome?.isError) return [];
      const key = `${uses.get(call.callId)}/${call.callId}`;
      const shown = toShown(artifacts, { ...call, result: outcome?.result });
      return { ...shown, key, call, isLatest: at > askedAt };
    });
  }

  #turnsOf({ turns, hasOlder, hasNewer, status }: ConversationState, wantsOlder: boolean): Turn[] {
    const shown = turns.map(({ turn }) => turn);
    if (!hasOlder && !hasNewer) this.#stored = undefined;
    if (!wantsOlder || !(hasOlder || hasNewer)) return shown;
    const stored = this.#stored?.turns ?? [];
    const indexOf = (turnId?: string | null) => stored.findLastIndex(({ id }) => id === turnId);
    const [first, last] = [shown[0], shown.at(-1)];
    const [before, end] = [indexOf(first?.parentId), hasNewer ? indexOf(last?.id) : -1];
    // Turns never change, so what lies before the window is read once. What lies after it may grow.
    if (hasNewer || before < 0) this.#read([first?.id, hasNewer && [last?.id, status]].join());
    const older = stored.slice(0, before < 0 ? Math.max(0, indexOf(first?.id)) : before + 1);
    return [...older, ...shown, ...(end < 0 ? [] : stored.slice(end + 1))];
  }

  #read(window: string): void {
    if (window === this.#stored?.window) return;
    const stored = (this.#stored = { window, turns: this.#stored?.turns ?? [] });
    // Without the rest of the branch, the versions in the window are still shown.
    this.#conversation.getTurns({ limit: Infinity }).then(
      (turns) => ((stored.turns = turns), this.#onRead()),
      () => undefined,
    );
  }
}
