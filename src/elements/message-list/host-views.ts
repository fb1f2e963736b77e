import { html, type ReactiveController, type ReactiveElement } from 'lit';
import type { OpenConversation, TurnView } from '../../core.js';
import type { ChatMessage } from '../../model/message.js';
import type { Locale } from '../localize/locale.js';
import type { TurnContext, Views } from '../transcript/options.js';
import type { Block, ErrorBlock } from '../transcript/block-types.js';
import { Answers } from './answers.js';
import { FollowUps, type FollowUpSource } from './follow-ups.js';
import { renderActions, type MessageAction } from './message-actions.js';
import { findRenderer, renderSlotted, type Fallback, type Renderers } from './renderers.js';

const NO_REPLY: ChatMessage = { role: 'assistant', contents: [] };

export interface ViewsHost extends ReactiveElement {
  /** The element's own `renderers`, and those that `use` has added. */
  readonly allRenderers: Renderers | undefined;
  readonly messageActions: readonly MessageAction[] | undefined;
  readonly followUps: FollowUpSource | undefined;
}

/** All that a list shows because its host has asked: renderers, forms, actions and follow-ups. */
export class HostViews implements ReactiveController, Views {
  readonly #host: ViewsHost;
  readonly #redraw: () => void;
  #conversation!: OpenConversation;
  #answers!: Answers;
  readonly #followUps: FollowUps;
  #drawnActions: ViewsHost['messageActions'];

  /** @param redraw Has every turn drawn again. */
  constructor(host: ViewsHost, redraw: () => void) {
    this.#redraw = redraw;
    this.#followUps = new FollowUps(host);
    (this.#host = host).addController(this);
  }

  get answers(): Answers {
    return this.#answers;
  }

  get drawsCode(): boolean {
    return Boolean(this.#host.allRenderers?.code);
  }

  hostDisconnected(): void {
    this.#followUps.forget();
  }

  /** Call in each update. Says whether turns would now be drawn differently. */
  follow(conversation: OpenConversation): boolean {
    const host = this.#host;
    if (conversation !== this.#conversation) {
      this.#answers = new Answers(conversation, this.#redraw);
      this.#conversation = conversation;
    }
    this.#followUps.follow(conversation, host.followUps);
    const before = this.#drawnActions;
    this.#drawnActions = host.messageActions;
    return before !== host.messageActions;
  }

  draws(block: Block): boolean {
    return findRenderer(this.#host.allRenderers, block) !== undefined;
  }

  /** The host's own view of a block, if it has a renderer for it. */
  renderBlock(
    block: Block,
    message: ChatMessage,
    context: TurnContext,
    fallback?: Fallback,
  ): unknown {
    const renderer = findRenderer(this.#host.allRenderers, block);
    const place = { message, isLast: context.work !== undefined, conversation: this.#conversation };
    return renderer && renderSlotted(this.#host, renderer, block, place, fallback);
  }

  renderError(block: ErrorBlock, context: TurnContext, notice: unknown): unknown {
    const { view, leftOut, options } = context;
    const message = view.turn.output.at(-1) ?? NO_REPLY;
    // A screen reader is told the kit's own words, whatever the host draws.
    const beside = html`<div class="spoken" hidden>${block.text}</div>
      ${options.blocks?.renderLeftOut(leftOut, options.locale)}`;
    return this.renderBlock(block, message, context, { instead: notice, beside }) ?? notice;
  }

  /** Whether the renderer of a tool draws the means to answer it, so that the list must not. */
  leavesControlsTo(name: string, isQuestion: boolean): boolean {
    const { tools = {}, ownControls = [] } = this.#host.allRenderers ?? {};
    if (Object.hasOwn(tools, name)) return isQuestion || ownControls.includes(name);
    return '*' in tools && (ownControls.includes('*') || ownControls.includes(name));
  }

  renderActions(answer: readonly TurnView[]): unknown {
    const { messageActions = [] } = this.#host;
    return renderActions(messageActions, answer, this.#conversation.threadId);
  }

  renderFollowUps(locale: Locale): unknown {
    return this.#followUps.render(locale);
  }
}
