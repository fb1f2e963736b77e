import { css, html, nothing, type ReactiveElement } from 'lit';
import { live } from 'lit/directives/live.js';
import type { Draft, OpenConversation } from '../../core.js';
import { textOf } from '../../model/content.js';
import type { Turn } from '../../model/turn.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { Locale } from '../localize/locale.js';
import { describeRefusal, isOutdated, refusalOf, type Refusal } from '../shared/refusal.js';
import {
  composers,
  containTyping,
  enterKeyHint,
  fieldStyles,
  isComposing,
  isSendKey,
} from '../shared/text-field.js';
import { isQuestion } from '../transcript/message.js';
import { findTurn } from './announcer.js';
import { richContent } from './lazy-parts.js';

export const editorStyles = css`
  ${fieldStyles}

  .editor {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.5em;
    margin-block: 0.75em;
    padding: 0.75em;
    border: 1px solid var(--_accent);
    border-radius: calc(var(--_radius) * 1.5);
  }

  .editor .chip {
    padding-inline-end: 0.25em;
  }

  .editor footer {
    display: flex;
    justify-content: end;
    gap: 0.5em;
    font-size: 0.875em;
  }
`;

/** Draws the forms that stand in for questions. A question's files go with its edit, unless removed. */
export class Editors {
  readonly #host: ReactiveElement;
  readonly #onChange: () => void;
  readonly #refusals = new WeakMap<Draft, Refusal>();
  readonly #sending = new WeakSet<Draft>();

  constructor(host: ReactiveElement, onChange: () => void) {
    this.#host = host;
    this.#onChange = onChange;
  }

  async open({ id, input }: Turn, conversation: OpenConversation): Promise<void> {
    const question = input.filter(isQuestion);
    const text = { type: 'text', text: textOf(question) } as const;
    const rest = question.flatMap(({ contents }) => contents.filter(({ type }) => type !== 'text'));
    conversation.drafts.beginEdit(id, [text, ...rest]);
    await this.#host.updateComplete;
    const field = findTurn(this.#host.renderRoot, id)?.querySelector('textarea');
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }

  /** Gives nothing unless the turn's question is being edited. */
  render(turn: Turn, conversation: OpenConversation, locale: Locale) {
    const draft = conversation.drafts.editOf(turn.id);
    if (!draft) return undefined;
    const words = locale.words(CHAT_STRINGS);
    const { text } = draft;
    if (isOutdated(this.#refusals.get(draft), conversation)) this.#refusals.delete(draft);
    const refusal = this.#refusals.get(draft);
    const close = () => conversation.drafts.endEdit(turn.id);
    const send = () => void this.#send(turn, conversation, draft);
    const onInput = ({ target }: Event) => draft.set((target as HTMLTextAreaElement).value);
    const key = `edit ${turn.id}`;
    const onKeyDown = (event: KeyboardEvent) => {
      const isEscape = event.key === 'Escape' && !isComposing(event);
      if (!isEscape && !isSendKey(event)) return;
      event.preventDefault();
      event.stopPropagation();
      if (isEscape) close();
      else send();
    };
    return html`<div class="editor" part="editor">
      <div class="field" data-value=${text}>
        <textarea
          rows="1"
          dir="auto"
          enterkeyhint=${enterKeyHint(composers.get(conversation))}
          aria-label=${words.edit}
          data-key=${key}
          .value=${live(text)}
          @input=${onInput}
          @keydown=${onKeyDown}
          @focus=${onFocus}
        ></textarea>
      </div>
      ${richContent.value?.renderEditedFiles(draft, key, locale)}
      ${
        refusal
          ? html`<div class="notice error" role="alert">${describeRefusal(refusal, locale)}</div>`
          : nothing
      }
      <footer>
        <button class="button" part="button" data-key=${key} @click=${close}>
          ${words.cancel}
        </button>
        <button
          class="button primary"
          part="button"
          aria-disabled=${draft.isBlank || nothing}
          @click=${send}
        >
          ${words.send}
        </button>
      </footer>
    </div>`;
  }

  async #send(turn: Turn, conversation: OpenConversation, draft: Draft): Promise<void> {
    if (this.#sending.has(draft) || draft.isBlank) return;
    this.#sending.add(draft);
    const refusal = await refusalOf(conversation, conversation.edit(turn.id));
    this.#sending.delete(draft);
    if (refusal) this.#refusals.set(draft, refusal);
    this.#onChange();
  }
}

const onFocus = ({ target }: Event) => target && containTyping(target);
