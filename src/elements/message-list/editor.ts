import { css, html, nothing, type ReactiveElement } from 'lit';
import { live } from 'lit/directives/live.js';
import type { Draft, OpenConversation, TurnView } from '../../core.js';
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
import type { EditedFiles } from './edited-files.js';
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
  #files: EditedFiles | undefined;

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

  /** Gives nothing unless the turn's question, or another version of it, is being edited. */
  render({ id }: Turn, conversation: OpenConversation, locale: Locale) {
    const view = conversation.state.turns.find(({ turn }) => turn.id === id);
    const editedId = view && editedIn(view, conversation);
    return editedId && this.#render(editedId, conversation, locale);
  }

  /** The boxes whose questions have left the view, as when an earlier answer is made anew. */
  renderStrays(views: readonly TurnView[], conversation: OpenConversation, locale: Locale) {
    const placed = views.map((view) => editedIn(view, conversation));
    const strays = conversation.drafts.editedIds.filter((id) => !placed.includes(id));
    return strays.map((id) => this.#render(id, conversation, locale, true));
  }

  #render(turnId: string, conversation: OpenConversation, locale: Locale, isStray = false) {
    const draft = conversation.drafts.editOf(turnId)!;
    const files = (this.#files ??=
      richContent.value && new richContent.value.EditedFiles(this.#onChange));
    const isOpen = () => conversation.drafts.editOf(turnId) === draft;
    const onFiles = (event: ClipboardEvent | DragEvent) =>
      files?.take(draft, composers.get(conversation)?.admitFrom?.(event), isOpen);
    const words = locale.words(CHAT_STRINGS);
    const { text } = draft;
    if (isOutdated(this.#refusals.get(draft), conversation)) this.#refusals.delete(draft);
    const refusal = this.#refusals.get(draft);
    const close = () => conversation.drafts.endEdit(turnId);
    const send = () => void this.#send(turnId, conversation, draft);
    const onInput = ({ target }: Event) => draft.set((target as HTMLTextAreaElement).value);
    const key = `edit ${turnId}`;
    const onKeyDown = (event: KeyboardEvent) => {
      const isEscape = event.key === 'Escape' && !isComposing(event);
      if (!isEscape && !isSendKey(event)) return;
      event.preventDefault();
      event.stopPropagation();
      if (isEscape) close();
      else send();
    };
    return html`<div class="editor" part="editor" @paste=${onFiles} @drop=${onFiles}>
      ${isStray ? files?.renderStrayNote(locale) : nothing}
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
      ${files?.render(draft, key, locale)}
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

  async #send(turnId: string, conversation: OpenConversation, draft: Draft): Promise<void> {
    if (this.#sending.has(draft) || draft.isBlank) return;
    this.#sending.add(draft);
    const isHeld = this.#files?.isTaking(draft) && !(await this.#files.areTaken(draft));
    const refusal = !isHeld && (await refusalOf(conversation, conversation.edit(turnId)));
    this.#sending.delete(draft);
    if (refusal) this.#refusals.set(draft, refusal);
    this.#onChange();
  }
}

const editedIn = ({ turn, versions }: TurnView, { drafts }: OpenConversation) =>
  [turn.id, ...versions].find((id) => drafts.editOf(id));

const onFocus = ({ target }: Event) => target && containTyping(target);
