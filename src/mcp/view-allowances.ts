import type { AgentBoundary } from '../elements/agent-boundary/agent-boundary.js';
import type { Content } from '../model/content.js';
import { createId } from '../model/ids.js';
import type { JsonObject } from '../model/json.js';
import { messagesOf } from '../model/turn.js';
import { ALLOWED_FOR_CHAT, allowancesIn, offering } from '../transcript/allowances.js';
import type { Entry } from './catalogue.js';

/** Which tools one view may call unasked: those that the visitor has allowed for its chat. */
export class ViewAllowances {
  readonly #chat: AgentBoundary;
  /** Given at this view, and not stored yet, since they have to wait for the end of a reply. */
  readonly #unstored = new Set<string>();

  constructor(chat: AgentBoundary) {
    this.#chat = chat;
  }

  async has(allowance: string): Promise<boolean> {
    if (this.#unstored.has(allowance)) return true;
    const { conversation } = this.#chat;
    const { turns, work, hasOlder, hasNewer } = conversation.state;
    // The answer that began this view's own call is in no turn until that call has ended.
    const answers = { contents: hasNewer ? [] : [...work.answers.values()] };
    const shown = [...messagesOf(turns.map(({ turn }) => turn)), answers];
    if (allowancesIn(shown).has(allowance)) return true;
    if (!hasOlder && !hasNewer) return false;
    return allowancesIn(await conversation.getMessageHistory()).has(allowance);
  }

  /** A view's call is in no turn, so the request and its answer are added to the thread. */
  add(allowance: string, { name, title }: Entry, input: JsonObject): void {
    if (this.#unstored.has(allowance)) return;
    this.#unstored.add(allowance);
    const approvalId = createId();
    const request = { approvalId, name, title, arguments: input, pageTool: true };
    const contents: Content[] = [
      offering({ type: 'approval-request', ...request }, allowance),
      { type: 'approval-response', approvalId, approved: true, reason: ALLOWED_FOR_CHAT },
    ];
    const { conversation } = this.#chat;
    const { threadId } = conversation;
    // A message that came sooner would cancel an approval that waits, or take the place of Retry.
    const storeOnceIdle = () => {
      if (conversation.threadId !== threadId) return stop();
      if (conversation.state.status !== 'idle') return;
      stop();
      conversation
        .appendMessages([{ role: 'assistant', id: approvalId, contents }])
        .then(() => this.#unstored.delete(allowance), reportError);
    };
    const stop = conversation.subscribe(storeOnceIdle);
    storeOnceIdle();
  }
}
