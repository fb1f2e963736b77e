import { html } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { EDIT } from '../shared/icons.js';
import { isSendKey } from '../shared/text-field.js';
import { ARCHIVE, DOCUMENT, PIN, TRASH } from './icons.js';
import { keepFocus, POPUP_KEY, renderMenu } from './menu.js';
import type { Row, RowContext } from './row.js';

const MAX_TITLE_LENGTH = 200;

export function renderRowMenu(row: Row, label: string, { words, tasks, popups }: RowContext) {
  const { id, threadId, pinned, locked } = row;
  const pin = {
    icon: PIN,
    label: pinned ? words.unpin : words.pin,
    action: () => popups.choose(() => tasks.pin(threadId, !pinned)),
  };
  const remove = {
    icon: TRASH,
    label: words.delete,
    action: () => popups.open('delete', id, `options ${id}`),
    isDangerous: true,
  };
  const rename = () => popups.open('rename', id, `open ${id}`);
  const save = (format: 'archive' | 'markdown') => () =>
    popups.choose(() => tasks.export(format, threadId));
  const can = (action: 'rename' | 'transfer') => !locked && tasks.listing.can(action);
  const items = [
    can('rename') && { icon: EDIT, label: words.rename, action: rename },
    !tasks.listing.isReadOnly && pin,
    can('transfer') && { icon: ARCHIVE, label: words.exportArchive, action: save('archive') },
    can('transfer') && { icon: DOCUMENT, label: words.exportMarkdown, action: save('markdown') },
    tasks.listing.can('delete') && remove,
  ];
  return renderMenu(
    label,
    items.filter((item) => item !== false),
  );
}

export function renderNameField({ id, threadId, title }: Row, context: RowContext) {
  const { words, tasks, popups } = context;
  const save = ({ target }: Event) => {
    const { value, defaultValue } = target as HTMLInputElement;
    const name = value.trim();
    // Escape has closed the field by the time that it loses focus.
    if (popups.at(id) !== 'rename') return;
    if (name && name !== defaultValue) void tasks.rename(threadId, name);
  };
  const onBlur = (event: Event) => {
    const field = event.target as HTMLInputElement;
    // It is the window that has lost focus, and the visitor may come back to finish or cancel.
    if ((field.getRootNode() as ShadowRoot).activeElement !== field) save(event);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!isSendKey(event)) return;
    event.preventDefault();
    save(event);
    popups.close();
  };
  // A title that comes meanwhile, as from `makeTitle`, must not replace the text under the caret.
  const firstTitle = guard([], () => title);
  return html`<input
    class="name-field"
    dir="auto"
    enterkeyhint="done"
    maxlength=${MAX_TITLE_LENGTH}
    aria-label=${words.chatName}
    data-key=${POPUP_KEY}
    .defaultValue=${firstTitle}
    @keydown=${onKeyDown}
    @blur=${onBlur}
  />`;
}

export function renderQuestion({ threadId, name }: Row, context: RowContext) {
  const { words, popups } = context;
  return html`<div
    class="menu question"
    part="menu"
    role="alertdialog"
    popover="manual"
    aria-label=${name}
    aria-describedby="question"
    @mousedown=${keepFocus}
  >
    <p id="question">${words.deleteQuestion}</p>
    <button class="button" part="button" data-key=${POPUP_KEY} @click=${() => popups.close()}>
      ${words.cancel}
    </button>
    <button
      class="button primary danger"
      part="button"
      @click=${() => popups.choose(() => context.delete(threadId))}
    >
      ${words.delete}
    </button>
  </div>`;
}
