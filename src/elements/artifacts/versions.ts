import type { ConversationState, OpenConversation } from '../../core.js';
import type { ToolCallContent, ToolResultContent } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { messagesOf } from '../../model/turn.js';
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
  #history: { readonly endId: string | undefined; messages?: readonly ChatMessage[] } | undefined;

  /** @param onRead Hears that more of the branch is known. */
  constructor(conversation: OpenConversation, onRead: () => void) {
    this.#conversation = conversation;
    this.#onRead = onRead;
  }

  /** Oldest first. A call that failed or was rejected made none. */
  all(artifacts: Artifacts, { wantsOlder }: { wantsOlder: boolean }): Version[] {
    const { state } = this.#conversation;
    const found: { call: ToolCallContent; outcome?: ToolResultContent; at: number }[] = [];
    const messages = this.#messagesOf(state, wantsOlder);
    for (const [at, { contents }] of messages.entries()) {
      for (const part of contents) {
        if (part.type === 'tool-call' && Object.hasOwn(artifacts, part.name))
          found.push({ call: part, at });
        const answered =
          part.type === 'tool-result' && found.findLast(({ call }) => call.callId === part.callId);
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

  #messagesOf({ turns, hasOlder, hasNewer }: ConversationState, wantsOlder: boolean) {
    if (!wantsOlder || !(hasOlder || hasNewer)) return messagesOf(turns.map(({ turn }) => turn));
    const endId = turns.findLast(({ open }) => !open)?.turn.id;
    if (this.#history?.endId !== endId) this.#read(endId);
    const unread = turns.filter(({ open }) => open || !this.#history?.messages);
    return [...(this.#history?.messages ?? []), ...messagesOf(unread.map(({ turn }) => turn))];
  }

  #read(endId: string | undefined): void {
    const history = (this.#history = { endId, messages: this.#history?.messages });
    // Without the rest of the branch, the versions in the window are still shown.
    this.#conversation.getMessageHistory().then(
      (messages) => ((history.messages = messages), this.#onRead()),
      () => undefined,
    );
  }
}
