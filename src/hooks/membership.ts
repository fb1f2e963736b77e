import type { Addition } from '../conversation/additions.js';
import type { Chat } from '../conversation/handle.js';
import { isSameKey, type Key } from '../conversation/settings.js';
import { CHAT_START } from '../model/chat-start.js';
import type { Tool } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonValue } from '../model/json.js';

/** An `<agent-chat>` or `<agent-boundary>`, or what `useConversation` gives, once there is one. */
export type ChatTarget = Element | Pick<Chat, 'use'> | null | undefined;

/** What a component offers to a chat. */
export interface Offer {
  readonly tool?: Tool | undefined;
  readonly context?: JsonValue | undefined;
}

/** The same function for as long as the chat lasts. An element has none until it is defined. */
function useOf(target: ChatTarget): Chat['use'] | undefined {
  if (!target || !('localName' in target)) return target?.use;
  const { conversation } = target as { conversation?: Partial<Chat> };
  if (conversation?.use || !target.matches(':defined')) return conversation?.use;
  const detail = `The ref has to be to <agent-chat> or <agent-boundary>, not <${target.localName}>.`;
  throw new ThreadkeepError('invalid', detail);
}

/** What a chat reads of a tool as it is added, and not at each request or call. */
const keyOf = (tool: Tool | undefined): Key =>
  tool ? [tool.name, tool.title, tool.anywhere, !tool.execute] : [];

/** Keeps one component's offer in whichever chat a ref points to. */
export class Membership {
  readonly #target: () => ChatTarget;
  readonly #offer: () => Offer;
  /** The chat holds this very list, so a newer tool takes its place without being added anew. */
  readonly #tools: Tool[] = [];
  #joined: { use: Chat['use']; key: Key; leave: () => void } | undefined;
  #isConnected = false;

  constructor(target: () => ChatTarget, offer: () => Offer) {
    this.#target = target;
    this.#offer = offer;
  }

  /** Joins the chat until the function that it returns is called. It may be connected again. */
  connect(): () => void {
    this.#isConnected = true;
    const onStart = () => this.update();
    const page = globalThis.document as Document | undefined;
    page?.addEventListener(CHAT_START, onStart);
    this.update();
    return () => {
      page?.removeEventListener(CHAT_START, onStart);
      this.#isConnected = false;
      this.#leave();
    };
  }

  /** Call when the target or the offer may have changed. */
  update(): void {
    if (!this.#isConnected) return;
    const { tool } = this.#offer();
    // React empties a ref while Suspense hides its element, which goes on running.
    const use = useOf(this.#target()) ?? this.#joined?.use;
    const key = keyOf(tool);
    if (use !== this.#joined?.use || !isSameKey(key, this.#joined?.key)) this.#leave();
    this.#tools.splice(0, 1, ...(tool ? [tool] : []));
    if (!use || this.#joined) return;
    const addition: Addition = { tools: this.#tools, context: () => this.#offer().context };
    this.#joined = { use, key, leave: use(addition) };
  }

  #leave(): void {
    this.#joined?.leave();
    this.#joined = undefined;
  }
}
