import { html, nothing, render } from 'lit';
import { AsyncDirective, directive } from 'lit/async-directive.js';
import type { Conversation } from '../../core.js';
import type { CustomContent } from '../../model/content.js';
import { createId } from '../../model/ids.js';
import type { JsonValue } from '../../model/json.js';
import type { ChatMessage } from '../../model/message.js';
import type { Block, CodeBlock, ToolView } from '../transcript/block-types.js';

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
}

/**
 * Called when a block appears and whenever it, its message's id or metadata, or `isLast` changes.
 * Returns a Node, a Lit template or a string, which shows as text; or returns nothing, and mounts a
 * component in `target.element` itself.
 */
export type Renderer<T> = (block: T, target: RenderTarget) => unknown;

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
  /** The names, among `tools`, of renderers that draw their own Approve and Reject. */
  readonly ownControls?: readonly string[];
}

type AnyRenderer = Renderer<Exclude<Block, CodeBlock> | string>;

interface Place extends Pick<RenderTarget, 'message' | 'isLast'> {
  readonly conversation: Conversation;
}

/** The entry for a block in some tables of renderers, or of a framework's components. */
export function entryFor<T>(
  tables: Partial<Record<'tools' | 'blocks' | 'code', Readonly<Record<string, T>>>> | undefined,
  { type, name }: Pick<Block, 'type' | 'name'>,
): T | undefined {
  const table = tables?.[type === 'custom' ? 'blocks' : type === 'code' ? type : 'tools'] ?? {};
  if (Object.hasOwn(table, name)) return table[name];
  return type === 'tool-call' ? table['*'] : undefined;
}

export const findRenderer = (renderers: Renderers | undefined, block: Block) =>
  entryFor<unknown>(renderers, block) as AnyRenderer | undefined;

const keyOf = (block: Block) =>
  `${block.name} ${'callId' in block ? block.callId : 'id' in block && block.id}`;

const isUnchanged = (before: object, after: object) =>
  Object.entries(after).every(([field, value]) => Reflect.get(before, field) === value);

class Slotted extends AsyncDirective {
  readonly #slot = createId();
  #shown: [host: HTMLElement, renderer: AnyRenderer, block: Block, place: Place] | undefined;
  #mounted: { target: RenderTarget; lifetime: AbortController } | undefined;

  render(host: HTMLElement, renderer: AnyRenderer, block: Block, place: Place) {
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
    return html`<slot name=${this.#slot}></slot>`;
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
    try {
      const output = renderer(block.type === 'code' ? block.source : block, target);
      if (output !== undefined) render(output ?? nothing, target.element);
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
    const target: RenderTarget = {
      element,
      signal: lifetime.signal,
      get message() {
        return place().message;
      },
      get isLast() {
        return place().isLast;
      },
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
