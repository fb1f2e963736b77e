import { html, nothing, render } from 'lit';
import { AsyncDirective, directive } from 'lit/async-directive.js';
import type { Conversation } from '../../core.js';
import type { Content, CustomContent } from '../../model/content.js';
import type { ErrorInfo } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { JsonValue } from '../../model/json.js';
import type { ChatMessage } from '../../model/message.js';
import type { Block, ErrorBlock, ToolView } from '../transcript/block-types.js';
import type { ProseRenderers } from './prose-renderers.js';

/** The place of one block. It is the same object for as long as that block is on the page. */
export interface RenderTarget {
  /** An empty element in the list's light DOM, so the page's CSS reaches what goes in it. */
  readonly element: HTMLElement;
  /** Aborts when the block leaves the page. */
  readonly signal: AbortSignal;
  /** The message that holds the block, with the `id` and `metadata` that its backend gave it. */
  readonly message: ChatMessage;
  /** Whether the block is in the last turn of the conversation. */
  readonly isLast: boolean;
  /** Answers the call. Rejects as `invalid` if the value does not fit its `responseSchema`. */
  readonly respond: (value: JsonValue) => Promise<void>;
  readonly approve: () => Promise<void>;
  /** Rejects the call, or declines to answer it. */
  readonly reject: (reason?: string) => Promise<void>;
  /** Sends a message as the visitor, and leaves their draft as it is. */
  readonly send: (message: string | readonly Content[]) => Promise<boolean>;
}

/** The place of a reply's error. */
export interface ErrorTarget extends RenderTarget {
  /** What the kit itself would say, in the visitor's language. */
  readonly text: string;
  /** Whether the kit itself would offer Retry. */
  readonly canRetry: boolean;
  /** Asks the turn's question again. */
  readonly retry: () => Promise<void>;
}

/**
 * Called when a block appears and whenever it, its message's id or metadata, or `isLast` changes.
 * Returns a Node, a Lit template or a string, which shows as text; or returns nothing, and mounts a
 * component in `target.element` itself.
 */
export type Renderer<T, Target = RenderTarget> = (block: T, target: Target) => unknown;

export interface Renderers {
  /**
   * By tool name, or `*` for every other tool. It replaces the call's card. One that is named also
   * replaces the form of a tool that the visitor answers.
   */
  readonly tools?: Readonly<Record<string, Renderer<ToolView>>>;
  /** By the `name` of a `custom` block. */
  readonly blocks?: Readonly<Record<string, Renderer<CustomContent>>>;
  /** By the language of a fenced block of code, once the text that holds it has all arrived. */
  readonly code?: Readonly<Record<string, Renderer<string>>>;
  /** Replaces the notice under a reply that failed. If it draws nothing, that notice is shown. */
  readonly error?: Renderer<ErrorInfo, ErrorTarget> | undefined;
  /** For the links, images and citations in an answer's sentences. */
  readonly prose?: ProseRenderers | undefined;
  /** The names, among `tools`, of renderers that draw their own Approve and Reject. */
  readonly ownControls?: readonly string[];
}

type AnyRenderer = Renderer<ToolView | CustomContent | ErrorInfo | string, ErrorTarget>;

/** What the list draws in place of a host's view that is empty, and beside one that is not. */
export interface Fallback {
  readonly instead: unknown;
  readonly beside: unknown;
}

interface Place extends Pick<RenderTarget, 'message' | 'isLast'> {
  readonly conversation: Conversation;
}

/** The entry for a block in some tables of renderers, or of a framework's components. */
export function entryFor<T>(
  tables:
    | (Partial<Record<'tools' | 'blocks' | 'code', Readonly<Record<string, T>>>> & {
        readonly error?: T | undefined;
      })
    | undefined,
  { type, name }: Pick<Block, 'type' | 'name'>,
): T | undefined {
  if (type === 'error') return tables?.error;
  const table = tables?.[type === 'custom' ? 'blocks' : type === 'code' ? type : 'tools'] ?? {};
  if (Object.hasOwn(table, name)) return table[name];
  return type === 'tool-call' ? table['*'] : undefined;
}

export const findRenderer = (renderers: Renderers | undefined, block: Block) =>
  entryFor<unknown>(renderers, block) as AnyRenderer | undefined;

const keyOf = (block: Block) =>
  `${block.name} ${'callId' in block ? block.callId : 'id' in block && block.id}`;

const isUnchanged = (before: object, after: object) =>
  Object.entries(after).every(
    ([field, value]) => typeof value === 'function' || Reflect.get(before, field) === value,
  );

const contentOf = (block: Block) =>
  block.type === 'code' ? block.source : block.type === 'error' ? block.error : block;

class Slotted extends AsyncDirective {
  readonly #slot = createId();
  #shown: [host: HTMLElement, renderer: AnyRenderer, block: Block, place: Place] | undefined;
  #mounted: { target: ErrorTarget; lifetime: AbortController } | undefined;
  #isEmpty = false;

  render(
    host: HTMLElement,
    renderer: AnyRenderer,
    block: Block,
    place: Place,
    fallback?: Fallback,
  ) {
    const { id, metadata } = place.message;
    const [, oldRenderer, old, oldPlace] = this.#shown ?? [];
    this.#shown = [host, renderer, block, place];
    if (old && keyOf(old) !== keyOf(block)) this.disconnected();
    const isCurrent =
      old &&
      renderer === oldRenderer &&
      place.isLast === oldPlace?.isLast &&
      isUnchanged(old, block) &&
      isUnchanged(oldPlace.message, { id, metadata });
    if (this.isConnected && !isCurrent) this.reconnected();
    return html`<slot name=${this.#slot}></slot
      >${fallback?.[this.#isEmpty ? 'instead' : 'beside']}`;
  }

  protected override disconnected(): void {
    if (!this.#mounted) return;
    const { target, lifetime } = this.#mounted;
    this.#mounted = undefined;
    lifetime.abort();
    target.element.remove();
  }

  protected override reconnected(): void {
    if (!this.#shown) return;
    const [host, renderer, block] = this.#shown;
    const { target } = (this.#mounted ??= this.#mount(host));
    this.#isEmpty = true;
    try {
      const output = renderer(contentOf(block), target);
      if (output !== undefined) render(output ?? nothing, target.element);
      this.#isEmpty =
        output === null ||
        (output === undefined && !target.element.firstElementChild && !target.element.textContent);
    } catch (error) {
      // One faulty renderer must not take the transcript with it.
      reportError(error);
    }
  }

  #mount(host: HTMLElement) {
    const element = document.createElement('div');
    element.slot = this.#slot;
    host.append(element);
    const lifetime = new AbortController();
    const place = () => this.#shown![3];
    const requestId = () => {
      const { request, callId = '' } = this.#shown![2] as Partial<ToolView>;
      return request?.approvalId ?? callId;
    };
    const failure = () => this.#shown![2] as Partial<ErrorBlock>;
    const target: ErrorTarget = {
      element,
      signal: lifetime.signal,
      get message() {
        return place().message;
      },
      get isLast() {
        return place().isLast;
      },
      get text() {
        return failure().text ?? '';
      },
      get canRetry() {
        return failure().canRetry ?? false;
      },
      retry: async () => failure().retry?.(),
      send: (message) => place().conversation.send(message),
      respond: (value) => place().conversation.respond(requestId(), value),
      approve: () => place().conversation.approve(requestId()),
      // As a listener it is given an event, which is no reason.
      reject: (reason) =>
        place().conversation.reject(requestId(), typeof reason === 'string' ? reason : undefined),
    };
    return { target, lifetime };
  }
}

/** A slot that shows the host's own view of a block. */
export const renderSlotted = directive(Slotted);
