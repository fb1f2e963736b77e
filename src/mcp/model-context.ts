import type { BeforeSend } from '../core.js';
import type { AgentBoundary } from '../elements/agent-boundary/agent-boundary.js';
import type { ChatRequest } from '../model/client.js';
import { beforeEachUpdate } from './attach.js';

interface Note {
  readonly threadId: string;
  readonly text: string;
}

const contexts = new WeakMap<AgentBoundary, ModelContext>();

/** What the views in a chat want the model to know. It joins each request through `beforeSend`. */
export class ModelContext {
  readonly #chat: AgentBoundary;
  /** By view. A view's latest note replaces its earlier one. */
  readonly #notes = new Map<object, Note>();
  #own: BeforeSend | undefined;
  #wrapper: BeforeSend | undefined;
  #stop: (() => void) | undefined;

  private constructor(chat: AgentBoundary) {
    this.#chat = chat;
  }

  /** One for all of a chat's servers, since it has one `beforeSend`. */
  static of(chat: AgentBoundary): ModelContext {
    const context = contexts.get(chat) ?? new ModelContext(chat);
    contexts.set(chat, context);
    return context;
  }

  set(view: object, text: string): void {
    this.#notes.set(view, { threadId: this.#chat.threadId, text });
    this.#stop ??= beforeEachUpdate(this.#chat, () => this.#wrap());
    this.#wrap();
  }

  delete(view: object): void {
    if (!this.#notes.delete(view) || this.#notes.size > 0) return;
    this.#stop?.();
    if (this.#chat.beforeSend === this.#wrapper) this.#chat.beforeSend = this.#own;
    this.#stop = this.#wrapper = undefined;
  }

  #wrap(): boolean {
    if (this.#wrapper && this.#chat.beforeSend === this.#wrapper) return false;
    const own = (this.#own = this.#chat.beforeSend);
    this.#chat.beforeSend = this.#wrapper = async (request) => {
      const informed = this.#addTo(request);
      return (await own?.(informed)) ?? informed;
    };
    return true;
  }

  #addTo(request: ChatRequest): ChatRequest {
    const parts = [...this.#notes.values()]
      .filter(({ threadId }) => threadId === request.threadId)
      .map(({ text }) => ({ type: 'text', text }) as const);
    const question = request.messages.findLast(({ role }) => role === 'user');
    const messages = request.messages.map((message) =>
      message === question ? { ...message, contents: [...parts, ...message.contents] } : message,
    );
    return { ...request, messages };
  }
}
