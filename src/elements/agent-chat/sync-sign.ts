import { html, nothing, type ReactiveController } from 'lit';
import { ERROR_MESSAGES } from '../../model/errors.js';
import type { SyncState } from '../../core.js';
import { describeError } from '../localize/describe-error.js';
import type { Locale } from '../localize/locale.js';
import { SHELL_WORDS } from '../localize/shell-words.js';
import { CLOSE, icon, iconButton } from '../shared/icons.js';
import type { ChatElement } from './chat-element.js';
import { CLOUD_BUSY, CLOUD_DONE, CLOUD_FAILED, CLOUD_OFF, CLOUD_PAUSED } from './icons.js';

const SIGNS = {
  syncing: [CLOUD_BUSY, 'syncing'],
  synced: [CLOUD_DONE, 'synced'],
  offline: [CLOUD_OFF, 'syncOffline'],
  halted: [CLOUD_PAUSED, 'syncHalted'],
  error: [CLOUD_FAILED, 'syncFailed'],
} as const;

/** A quiet icon while all is well. Otherwise a button that syncs at once and shows the cause. */
export class SyncSign implements ReactiveController {
  readonly #chat: ChatElement;
  /** Kept while the next round runs, or each retry would take the button from under the visitor. */
  #trouble: SyncState | undefined;
  #showsCause = false;
  #hadFocus = false;

  constructor(chat: ChatElement) {
    (this.#chat = chat).addController(this);
  }

  hostUpdated(): void {
    // The control that had focus goes when sync recovers, or when the note is dismissed.
    const root = this.#chat.shadowRoot;
    if (this.#hadFocus && !root?.activeElement) root?.querySelector<HTMLElement>('.sync')?.focus();
    this.#hadFocus = false;
  }

  /** Call before `renderCause`. */
  render(locale: Locale) {
    const state = this.#chat.syncState;
    this.#hadFocus = !!this.#chat.shadowRoot?.activeElement?.closest('.sync, .sync-note');
    if (state?.status !== 'syncing') this.#trouble = state?.status === 'synced' ? undefined : state;
    const trouble = this.#trouble;
    this.#showsCause &&= !!trouble;
    if (!state) return nothing;
    const { status } = trouble ?? state;
    const picture = icon(SIGNS[state.status][0]);
    const label = locale.words(SHELL_WORDS)[SIGNS[status][1]];
    const sign = trouble
      ? html`<button
          class="sync button ${status}"
          part="sync"
          title=${describeTrouble(trouble, locale)}
          @click=${this.#onPress}
        >
          ${picture}<span>${label}</span>
        </button>`
      : html`<span
          class="sync ${status}"
          part="sync"
          role="img"
          tabindex="-1"
          title=${label}
          aria-label=${label}
          >${picture}</span
        >`;
    return html`${sign}<span class="unseen" role="status">${trouble ? label : nothing}</span>`;
  }

  /** The cause in the open, since a touch screen or a keyboard shows no tooltip. */
  renderCause(locale: Locale) {
    if (!this.#trouble || !this.#showsCause) return nothing;
    return html`<div class="sync-note" part="sync-note">
      <span dir="auto">${describeTrouble(this.#trouble, locale)}</span>
      ${iconButton(CLOSE, locale.words(SHELL_WORDS).dismiss, () => this.#showCause(false))}
    </div>`;
  }

  readonly #onPress = (): void => {
    this.#showCause(true);
    void this.#chat.syncNow();
  };

  #showCause(isShown: boolean): void {
    this.#showsCause = isShown;
    this.#chat.requestUpdate();
  }
}

/** An error's usual words speak of the assistant, so they stand in only for a missing detail. */
function describeTrouble({ status, error }: SyncState, locale: Locale): string {
  const words = locale.words({ ...SHELL_WORDS, ...ERROR_MESSAGES });
  if (status === 'offline') return words.syncUnreachable;
  if (status === 'halted') return `${words.syncNeedsSignIn} ${error?.detail ?? ''}`.trim();
  const reason = error?.detail ?? (error && error.code !== 'sync' ? words[error.code] : undefined);
  return describeError({ code: 'sync', detail: reason }, locale);
}
