import { html, nothing } from 'lit';
import { classMap } from 'lit/directives/class-map.js';
import { importOnFirstUse, preload } from '../../model/on-first-use.js';
import { LocalizeController } from '../localize/localize-controller.js';
import { SHELL_WORDS, type ShellWords } from '../localize/shell-words.js';
import { DEFAULT_MAX_FILE_SIZE } from '../message-input/limits.js';
import { MessageInput } from '../message-input/message-input.js';
import { JoinedRenderers } from '../message-list/additions.js';
import { prose } from '../message-list/late-prose.js';
import { MessageList } from '../message-list/message-list.js';
import { define } from '../shared/define.js';
import { CLOSE, icon, iconButton } from '../shared/icons.js';
import { mediaQuery } from '../shared/layout.js';
import { isComposing } from '../shared/text-field.js';
import { useModule } from '../shared/use-module.js';
import { COMPOSE } from '../thread-list/icons.js';
import { ThreadList } from '../thread-list/thread-list.js';
import { UnreadController } from '../thread-list/unread-controller.js';
import type { ChatElement } from './chat-element.js';
import { DialogController } from './dialog-controller.js';
import { BUBBLE, CHEVRON_DOWN, SIDEBAR } from './icons.js';
import { leadToUnread } from './lead-to-unread.js';
import { OpenController } from './open-controller.js';
import { outlastMorphs } from './outlast-morphs.js';
import { INPUT_PARTS, MESSAGE_PARTS, THREAD_PARTS } from './parts.js';
import { RendererRelay } from './renderers.js';
import { SidebarController } from './sidebar-controller.js';
import { SyncSign } from './sync-sign.js';
import { ViewportController } from './viewport-controller.js';

const loadArtifacts = importOnFirstUse(() => import('../artifacts/artifact-panel.js'));

const UNREAD_MARK = html`<span class="unread" part="unread"></span>`;

/** All that `<agent-chat>` shows. */
export class ChatView {
  readonly #chat: ChatElement;
  readonly #localize: LocalizeController;
  readonly #opening: OpenController;
  readonly #unread: UnreadController;
  readonly #sidebar: SidebarController;
  readonly #viewport: ViewportController;
  readonly #renderers: RendererRelay;
  readonly #joined = new JoinedRenderers();
  readonly #sync: SyncSign;
  #hasOpened = false;

  constructor(chat: ChatElement) {
    define('thread-list', ThreadList);
    define('message-list', MessageList);
    define('message-input', MessageInput);
    this.#chat = chat;
    this.#localize = new LocalizeController(chat);
    // First, since the others move focus, which a modal dialog confines.
    new DialogController(chat, () =>
      this.#opening.isClosed ? 'closed' : this.#isFull ? 'modal' : 'beside',
    );
    this.#sidebar = new SidebarController(chat);
    this.#opening = new OpenController(chat, () => void this.#focusComposer());
    this.#unread = UnreadController.of(chat, () => this.#opening.isClosed);
    this.#viewport = new ViewportController(chat);
    this.#renderers = new RendererRelay(chat);
    this.#sync = new SyncSign(chat);
    outlastMorphs(chat);
    // The boundary sets these without an update.
    new MutationObserver(() => chat.requestUpdate()).observe(chat, {
      attributeFilter: ['mode', 'sync'],
    });
  }

  render() {
    const words = this.#localize.locale.words(SHELL_WORDS);
    const { isFloating, isClosed } = this.#opening;
    // Ahead of the thread list's code, since HTTP/1.1 fetches only six files at a time.
    if (!isClosed && !this.#hasOpened) preload(prose);
    this.#hasOpened ||= !isClosed;
    const classes = classMap({
      floating: isFloating,
      drawer: this.#chat.layout === 'drawer',
      closed: isClosed,
      full: this.#isFull,
    });
    return html`<div class="threadkeep ${classes}" part="base" @keydown=${this.#onKeyDown}>
      ${isFloating ? this.#renderLauncher(words) : nothing}
      ${this.#hasOpened ? this.#renderPanel(words) : nothing}
    </div>`;
  }

  get #isFull(): boolean {
    return this.#opening.isFloating && this.#viewport.isSmall;
  }

  get #hasThreads(): boolean {
    return !this.#chat.thread && !this.#chat.readOnly;
  }

  get #unreadIds(): readonly string[] {
    return this.#unread.threadIds(this.#chat);
  }

  #renderLauncher(words: ShellWords) {
    const { open } = this.#chat;
    const isUnread = !open && this.#unreadIds.length > 0;
    return html`<button
        class="launcher"
        part="launcher"
        aria-label=${open ? words.closeChat : words.openChat}
        aria-describedby="unread"
        aria-haspopup="dialog"
        aria-expanded=${open}
        @click=${this.#onLaunch}
      >
        ${open ? icon(CHEVRON_DOWN) : html`<slot name="launcher">${icon(BUBBLE)}</slot>`}
        ${isUnread ? UNREAD_MARK : nothing}
      </button>
      <span id="unread" class="unseen" role="status">${isUnread ? words.unread : nothing}</span>`;
  }

  #renderPanel(words: ShellWords) {
    const { isFloating, isClosed } = this.#opening;
    const contents = [
      this.#hasThreads ? this.#renderSidebar(words) : nothing,
      this.#renderMain(words),
      this.#renderArtifacts(),
    ];
    return isFloating
      ? html`<dialog
          class="panel"
          part="panel"
          data-lenis-prevent
          aria-labelledby="heading"
          ?inert=${isClosed}
          @cancel=${this.#onCloseRequest}
          @close=${this.#onCloseRequest}
        >
          ${contents}
        </dialog>`
      : html`<div
          class="panel"
          part="panel"
          data-lenis-prevent
          role="region"
          aria-labelledby="heading"
        >
          ${contents}
        </div>`;
  }

  #renderMain(words: ShellWords) {
    const chat = this.#chat;
    // A click beside the controls leaves focus inside, where Escape is heard.
    const tabIndex = this.#opening.isFloating ? -1 : nothing;
    const { isOverlay, isCrowded, isWide } = this.#sidebar;
    const isCovered = (isOverlay && this.#hasThreads) || (isCrowded && !isWide);
    return html`<div class="main" tabindex=${tabIndex} ?inert=${isCovered}>
      ${this.#renderHeader(words)}
      <div role="status">
        ${
          chat.mode === 'memory'
            ? html`<p class="storage-note" part="storage-note">${words.notStored}</p>`
            : nothing
        }
        ${this.#sync.renderCause(this.#localize.locale)}
      </div>
      <message-list
        part="messages"
        exportparts=${MESSAGE_PARTS}
        .renderers=${this.#renderers.for(this.#joined.of(chat.renderers, chat.session.additions))}
        .messageActions=${chat.messageActions}
        .followUps=${chat.followUps}
        .imageOrigins=${chat.imageOrigins ?? ''}
        ?read-aloud=${chat.readAloud}
        ?show-usage=${chat.showUsage}
      >
        ${this.#renderWelcome(words)}
      </message-list>
      <message-input
        part="input"
        exportparts=${INPUT_PARTS}
        .placeholder=${chat.placeholder}
        .triggers=${chat.triggers}
        .accept=${chat.accept ?? ''}
        .maxFileSize=${chat.maxFileSize ?? DEFAULT_MAX_FILE_SIZE}
        ?allow-attachments=${chat.allowAttachments}
        ?send-on-enter=${chat.sendOnEnter}
        ?dictation=${chat.dictation}
        ?disabled=${chat.disabled}
      >
        <slot name="actions" slot="actions"></slot>
      </message-input>
      <slot name="footer"></slot>
    </div>`;
  }

  #renderArtifacts() {
    const chat = this.#chat;
    const loaded = chat.artifacts && useModule(chat, loadArtifacts);
    if (!loaded) return nothing;
    loaded.defineArtifacts();
    return html`<threadkeep-artifact-panel
      exportparts="artifact, artifact-header, artifact-text, icon-button, step, version"
      .artifacts=${chat.artifacts}
      .imageOrigins=${chat.imageOrigins ?? ''}
      .isOverlay=${!this.#sidebar.isWide}
      .onToggle=${this.#sidebar.makeRoom}
    ></threadkeep-artifact-panel>`;
  }

  #renderSidebar(words: ShellWords) {
    const { isShown, isOverlay, toggle } = this.#sidebar;
    return html`<div
        class="sidebar ${isOverlay ? 'overlay' : ''}"
        tabindex="-1"
        ?hidden=${!isShown}
      >
        <thread-list
          part="threads"
          exportparts=${THREAD_PARTS}
          .makeTitle=${this.#chat.makeTitle}
          @threadkeep-select=${this.#onSelect}
        >
          <span slot="actions" ?hidden=${!isOverlay}>
            ${iconButton(CLOSE, words.closeChats, toggle, { name: 'close' })}
          </span>
        </thread-list>
      </div>
      <div class="scrim" ?hidden=${!isOverlay} @click=${toggle}></div>`;
  }

  #renderHeader(words: ShellWords) {
    const chat = this.#chat;
    const { isShown, isWide, toggle } = this.#sidebar;
    const hasNew = this.#hasThreads && !(isWide && isShown);
    const hasNews = !this.#opening.isClosed && !isShown && this.#unreadIds.length > 0;
    const newOptions = { name: 'new', disabled: chat.waitForUser && !chat.userId };
    return html`<div class="header" part="header">
      ${
        !this.#hasThreads
          ? nothing
          : html`<button
              class="icon-button threads-toggle"
              part="icon-button threads-toggle"
              title=${words.chats}
              aria-label=${words.chats}
              aria-description=${hasNews ? words.unread : nothing}
              aria-expanded=${isShown}
              @click=${toggle}
            >
              ${icon(SIDEBAR)} ${hasNews ? UNREAD_MARK : nothing}
            </button>`
      }
      <h2 id="heading" part="heading">
        <slot name="heading"><bdi>${chat.heading || words.assistant}</bdi></slot>
      </h2>
      ${this.#sync.render(this.#localize.locale)}
      <slot name="header-actions"></slot>
      ${hasNew ? iconButton(COMPOSE, words.newChat, this.#onNew, newOptions) : nothing}
      ${
        this.#opening.isFloating
          ? iconButton(CLOSE, words.closeChat, this.#opening.toggle, { name: 'close' })
          : nothing
      }
    </div>`;
  }

  #renderWelcome(words: ShellWords) {
    const { suggestions, disabled, readOnly } = this.#chat;
    if (readOnly) return nothing;
    const offer = (text: string) =>
      html`<button
        class="button suggestion"
        part="button suggestion"
        dir="auto"
        ?disabled=${disabled}
        @click=${() => this.#suggest(text)}
      >
        ${text}
      </button>`;
    return html`<div class="welcome" part="welcome" slot="empty">
      <slot name="welcome"><p>${words.welcome}</p></slot>
      <div class="suggestions">
        ${Array.isArray(suggestions) ? suggestions.map(offer) : nothing}
      </div>
    </div>`;
  }

  async #suggest(text: string): Promise<void> {
    void this.#focusComposer();
    const isSent = await this.#chat.send(text).catch(() => false);
    // From there the visitor can send it again, and is told why if that fails too.
    const input = this.#find<MessageInput>('message-input');
    if (!isSent && input && this.#chat.status !== 'streaming') input.value ||= text;
  }

  async #focusComposer(): Promise<void> {
    await this.#chat.updateComplete;
    const isOverlay = this.#sidebar.isOverlay;
    const target = isOverlay
      ? '.sidebar'
      : this.#chat.disabled || this.#chat.readOnly
        ? '.header button'
        : 'message-input';
    this.#find(target)?.focus();
  }

  /** The launcher's mark leads to the thread that caused it. */
  readonly #onLaunch = (): void => {
    const chat = this.#chat;
    const unreadIds = chat.open ? [] : this.#unreadIds;
    if (unreadIds.length > 0) this.#sidebar.dismiss();
    this.#opening.toggle();
    if (chat.open && this.#hasThreads) void leadToUnread(chat, unreadIds);
  };

  readonly #onNew = (): void => {
    void this.#chat.newThread();
    void this.#focusComposer();
  };

  readonly #onSelect = (): void => {
    if (!this.#sidebar.isOverlay) return;
    this.#sidebar.dismiss();
    // On a touch screen, the keyboard would cover the thread that was asked for.
    if (mediaQuery('(pointer: fine)')?.matches) void this.#focusComposer();
  };

  /** Back on a phone, or Escape with focus nowhere. An older browser tells only of the closing. */
  readonly #onCloseRequest = ({ type, target, currentTarget }: Event): void => {
    // A file input's `cancel` bubbles, and a dialog that stops being modal is closed and reopened.
    if (target !== currentTarget || (type === 'close' && (target as HTMLDialogElement).open))
      return;
    if (this.#chat.open) this.#opening.toggle();
  };

  readonly #onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || event.defaultPrevented || isComposing(event)) return;
    if (this.#opening.isClosed) return;
    if (this.#sidebar.isOverlay) this.#sidebar.toggle();
    else if (this.#opening.isFloating) this.#opening.toggle();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  #find<T extends HTMLElement>(selector: string): T | null {
    return this.#chat.renderRoot.querySelector(selector);
  }
}
