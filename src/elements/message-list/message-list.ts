import { html, nothing, type PropertyDeclarations } from 'lit';
import { DeferrableElement } from '../shared/deferrable-element.js';
import { repeat } from '../shared/repeat.js';
import type { ConversationState, OpenConversation, Session } from '../../core.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { LocalizeController } from '../localize/localize-controller.js';
import { ConversationController } from '../shared/conversation-controller.js';
import { guardDoubleClicks } from '../shared/double-click.js';
import { ARROW_DOWN, iconButton } from '../shared/icons.js';
import { SessionConsumer } from '../shared/session-context.js';
import { composers, wasKeyJustPressed } from '../shared/text-field.js';
import { themeStyles } from '../shared/theme.styles.js';
import { renderTranscript, type TranscriptState } from '../transcript/transcript.js';
import { transcriptStyles } from '../transcript/transcript.styles.js';
import { useModule } from '../shared/use-module.js';
import { JoinedRenderers } from './additions.js';
import { Announcer } from './announcer.js';
import { editorStyles } from './editor.js';
import { FocusController } from './focus-controller.js';
import type { FollowUpSource } from './follow-ups.js';
import { prose } from './late-prose.js';
import { partsFor, richContent } from './lazy-parts.js';
import type { MessageAction } from './message-actions.js';
import { messageListStyles } from './message-list.styles.js';
import { OptionsController } from './options-controller.js';
import type { Pager } from './pager.js';
import type { QuoteOffer } from './quote-offer.js';
import type { Renderers } from './renderers.js';
import { LatestOmissions } from './latest-omissions.js';
import { ScrollController } from './scroll-controller.js';
import { renderQueued, renderNotices } from './status.js';

/** How long a change waits for a frame, which a hidden tab never gets. */
const FRAME_TIMEOUT_MS = 200;

/**
 * Shows the conversation of the nearest boundary.
 *
 * @tag message-list
 * @slot empty - Shown while the conversation has no messages.
 *
 * @csspart base - The wrapper that has the background and the font.
 * @csspart scroller - The box that scrolls.
 * @csspart turn - A question with its answer, or one step of a tool loop.
 * @csspart message - Every message.
 * @csspart question - A message of the visitor's.
 * @csspart answer - A message of the assistant's or another author's.
 * @csspart question-text - A question's bubble.
 * @csspart answer-text - An answer's Markdown.
 * @csspart link - A link in an answer.
 * @csspart table - A table in an answer.
 * @csspart code-block - A block of code with its header.
 * @csspart code-header - The row above a block of code.
 * @csspart code-copy - The button that copies code.
 * @csspart code - The code itself.
 * @csspart load-image - The button that loads a remote image.
 * @csspart author - The name above a message that has an author.
 * @csspart avatar - An author's picture.
 * @csspart typing - The sign that a reply is on its way, or that a person is typing.
 * @csspart notice - Says why a reply ended, or what is wrong.
 * @csspart memory - Says what the model no longer has.
 * @csspart memory-start - The line where the model's memory begins.
 * @csspart queued - A message that waits for the network.
 * @csspart work - Reasoning, steps and calls in a row, folded into one line.
 * @csspart work-summary - That line.
 * @csspart timeline - The list that it opens into.
 * @csspart work-step - One row of a timeline.
 * @csspart subagent - A sub-agent's row.
 * @csspart subagent-text - A sub-agent's own words.
 * @csspart failure - A step that failed, below a closed timeline.
 * @csspart needs-page - The calls that wait for a page with their tool.
 * @csspart plan - A plan's checklist.
 * @csspart plan-item - One of its items.
 * @csspart reasoning - The model's reasoning, collapsed.
 * @csspart tool - A tool call.
 * @csspart approval - A request for approval, or its outcome.
 * @csspart values - A call's arguments, or an answer, as labelled values.
 * @csspart reason - The field for why a call is rejected.
 * @csspart form - A question that waits for its answer.
 * @csspart field - One of its fields.
 * @csspart problem - Says why an answer does not fit.
 * @csspart respond - Its Submit button.
 * @csspart follow-up - A message that is offered under the last answer.
 * @csspart action - One of the host's `messageActions`.
 * @csspart citation - A source's number in a sentence.
 * @csspart citation-card - Its title, site and passage.
 * @csspart sources - The list of an answer's sources.
 * @csspart image - An image.
 * @csspart file - Any other file.
 * @csspart quotation - A passage that a question asks about.
 * @csspart quote - The button that offers to ask about selected text.
 * @csspart editor - The form for editing a question.
 * @csspart actions - The row of buttons under a message.
 * @csspart usage - An answer's token count, with `show-usage`.
 * @csspart version - Which version of an answer is shown.
 * @csspart button - Every button with text.
 * @csspart retry - The Retry button.
 * @csspart newest - The button that shows newer messages in another version.
 * @csspart approve - The Approve button.
 * @csspart allow - The button that allows a tool for the rest of the chat.
 * @csspart reject - The Reject button.
 * @csspart icon-button - Every button with an icon.
 * @csspart step - The buttons that step between versions.
 * @csspart jump - The jump-to-latest button.
 *
 * @cssprop --threadkeep-accent - Primary buttons, links and focus rings.
 * @cssprop --threadkeep-on-accent - Text on the accent colour.
 * @cssprop --threadkeep-text - Text. Borders and fills are mixed from it and the surface.
 * @cssprop --threadkeep-surface - The background.
 * @cssprop --threadkeep-danger - Errors.
 * @cssprop [--threadkeep-radius=12px] - How round corners are.
 * @cssprop --threadkeep-font - The font family.
 * @cssprop [--threadkeep-font-size=medium] - The size that all else scales with.
 * @cssprop --threadkeep-mono - The font family of code.
 * @cssprop [--threadkeep-width=48em] - The widest that the conversation gets.
 */
export class MessageList extends DeferrableElement {
  static override styles = [themeStyles, transcriptStyles, editorStyles, messageListStyles];

  static override properties: PropertyDeclarations = {
    renderers: { attribute: false },
    messageActions: { attribute: false },
    followUps: { attribute: false },
    imageOrigins: { attribute: 'image-origins' },
    readAloud: { type: Boolean, attribute: 'read-aloud' },
    showUsage: { type: Boolean, attribute: 'show-usage' },
  };

  /** The host's own views of tool calls, custom blocks and code, by name. */
  renderers: Renderers | undefined;

  /** The host's own buttons, under each answer. */
  messageActions: readonly MessageAction[] | undefined;

  /** Gives messages to offer under the last answer. */
  followUps: FollowUpSource | undefined;

  /** Origins, separated by spaces, whose images load without a click. */
  imageOrigins = '';

  /** Adds a button that speaks each answer, where the browser has speech synthesis. */
  readAloud = false;

  /** Shows each answer's token count under it, where the backend gives one. */
  showUsage = false;

  readonly #boundary = new ConversationController(this, () => this.#updateOnFrame());
  readonly #session = new SessionConsumer(this, () => {
    if (this.#session.boundary?.session.additions !== this.#additions) this.requestUpdate();
  });
  readonly #renderers = new JoinedRenderers();
  #additions: Session['additions'] | undefined;
  readonly #localize = new LocalizeController(this);
  readonly #scroll = new ScrollController(
    this,
    (scroller) => this.#state && this.#pager?.follow(scroller, this.#state),
  );
  readonly #options = new OptionsController(this);
  readonly #omissions = new LatestOmissions();
  #conversation: OpenConversation | undefined;
  /** What is drawn. It lags the conversation's while the code to draw that is on its way. */
  #state: ConversationState | undefined;
  #announcer: Announcer | undefined;
  #pager: Pager | undefined;
  #quoteOffer: QuoteOffer | undefined;
  #queuedCount = 0;
  #wasAsking = false;
  #isIncomplete = false;
  #frame: number | undefined;
  #frameTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    guardDoubleClicks(this);
    new FocusController(this, () => this.#conversation && composers.get(this.#conversation));
  }

  /** @internal */
  get allRenderers(): Renderers | undefined {
    return this.#renderers.of(this.renderers, this.#additions);
  }

  #updateOnFrame(): void {
    // A thread's first drawing need not wait for a frame, and is then ready for the next.
    if (this.#state?.status === 'restoring') return this.#paint();
    this.#frameTimer ??= setTimeout(() => this.#paint(), FRAME_TIMEOUT_MS);
    // While the visitor types, the frames are left to their keys, and only the timer paints.
    if (!wasKeyJustPressed()) this.#frame ??= requestAnimationFrame(() => this.#paint());
  }

  #paint(): void {
    if (this.#frame) cancelAnimationFrame(this.#frame);
    clearTimeout(this.#frameTimer);
    this.#frame = this.#frameTimer = undefined;
    this.requestUpdate();
  }

  protected override willUpdate(): void {
    this.#additions = this.#session.boundary?.session.additions;
    const conversation = this.#boundary.value;
    if (conversation !== this.#conversation) {
      this.#conversation = conversation;
      this.#pager?.leave();
      this.#state = this.#pager = undefined;
      this.#announcer = new Announcer(this.renderRoot);
      this.#scroll.isFollowing = true;
    }
    if (!conversation) return;
    const { state } = conversation;
    // Both are fetched while the thread is read. To wait for what it holds would cost a round trip.
    useModule(this, prose);
    useModule(this, richContent);
    const missing = partsFor(state).filter((part) => !useModule(this, part));
    // A state is held back until it can be drawn properly, so that nothing flashes or jumps.
    if (missing.some(({ failedAt }) => !failedAt)) return;
    if (!this.#pager && richContent.value) {
      this.#pager = new richContent.value.Pager(conversation, this.#scroll, this);
      if (this.#state?.turns.length) this.#pager.firstScreen.showAll();
    }
    this.#quoteOffer ??=
      richContent.value && new richContent.value.QuoteOffer(this, () => this.#conversation);
    this.#isIncomplete = missing.length > 0;
    this.#state = state;
    this.#scroll.hasEnd = !state.hasNewer;
  }

  protected override render() {
    const { locale } = this.#localize;
    const words = locale.words(CHAT_STRINGS);
    const state = this.#state;
    const conversation = this.#conversation;
    const options = conversation && this.#options.for(conversation, locale);
    const isEmpty = state?.status === 'idle' && state.turns.length + state.queued.length === 0;
    const notices = [
      state?.waitingUntil ? richContent.value?.describeWait(state.waitingUntil, locale) : undefined,
      this.#isIncomplete ? words.notLoaded : undefined,
    ];
    return html`<div class="threadkeep" part="base">
      <div
        class="scroller"
        part="scroller"
        role="log"
        aria-live="off"
        aria-label=${words.conversation}
        tabindex="0"
        @scroll=${this.#scroll.onScroll}
        @wheel=${this.#scroll.onWheel}
        @click=${this.#onClick}
      >
        <div class="column ${isEmpty ? 'empty' : ''}">
          <slot name="empty" ?hidden=${!isEmpty}></slot>
          ${
            state &&
            options && [
              this.#pager?.renderButton('loadOlder', state, locale),
              renderTranscript(this.#toDraw(state), options),
              this.#pager?.renderButton('loadNewer', state, locale),
              this.#options.renderStrayEditors(state.turns, conversation, locale),
              options.controls?.views?.renderFollowUps(locale),
              repeat(
                state.hasNewer ? [] : state.queued,
                ({ id }) => id,
                (message) => renderQueued(message, options),
              ),
              state.typing
                ? richContent.value?.renderTyping(state.typing, locale, this.renderRoot)
                : nothing,
            ]
          }
        </div>
      </div>
      ${this.#quoteOffer?.render(locale)}
      <div class="dock">
        ${
          state?.hasNewer || this.#scroll.isAway
            ? iconButton(ARROW_DOWN, words.jumpToLatest, () => this.#jump(), { name: 'jump' })
            : nothing
        }
      </div>
      <div class="notices" role="alert">
        ${state && conversation && renderNotices(state, notices, locale, conversation, () => this.#jump())}
      </div>
      <div class="announcer unseen" aria-live="polite"></div>
    </div>`;
  }

  #toDraw(state: ConversationState): TranscriptState {
    return {
      ...state,
      turns: this.#pager?.firstScreen.of(state.turns) ?? state.turns,
      branch: state.turns.map(({ turn }) => turn),
      omitted: this.#omissions.follow(state),
    };
  }

  protected override updated(): void {
    const state = this.#state;
    if (!state || state.status === 'restoring') return;
    const hasBegun = this.#announcer?.follow(state.turns, this.#localize.locale);
    const hasQueued = state.queued.length > this.#queuedCount;
    this.#queuedCount = state.queued.length;
    const hasAnswered = this.#wasAsking && state.status === 'streaming';
    this.#wasAsking = state.status === 'awaiting-input';
    // Whoever sends or answers wants to see what follows. Another tab's message moves nothing here.
    const isOwn = hasQueued || hasAnswered || (hasBegun && state.turns.at(-1)?.turn.input.length);
    if (isOwn && !this.#scroll.isFollowing && document.hasFocus()) this.#jump();
  }

  /** What the reader opens or steps through stays under the pointer. */
  #onClick({ target }: Event): void {
    const control = (target as Element).closest<HTMLElement>('summary, .step');
    if (control) this.#scroll.hold(control);
  }

  #jump(): void {
    this.#scroll.isFollowing = true;
    if (this.#state?.hasNewer) void this.#conversation?.showLatest();
    queueMicrotask(() => this.requestUpdate());
  }
}
