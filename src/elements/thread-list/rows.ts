import { html, nothing } from 'lit';
import type { ChatThreadSummary, SearchHit } from '../../model/repository.js';
import { fill } from '../localize/locale.js';
import { icon } from '../shared/icons.js';
import { LOCK, MORE } from './icons.js';
import { keepFocus } from './menu.js';
import { renderNameField, renderQuestion, renderRowMenu } from './row-popups.js';
import type { Row, RowContext } from './row.js';
import { renderSigns } from './signs.js';

export const hitId = ({ threadId, turnId = '' }: SearchHit) => `${threadId} ${turnId}`;

export function renderThread(thread: ChatThreadSummary, context: RowContext) {
  const { words } = context;
  const { listing } = context.tasks;
  const { id, locked, pinned } = thread;
  const title = thread.title || listing.standingOf(id)?.queuedTitle || '';
  const name = locked ? words.lockedChat : title || words.untitled;
  const row: Row = { id, threadId: id, title, name, pinned, locked };
  const isCurrent = id === context.currentId;
  const button = html`<button
    class="item open"
    part="thread ${isCurrent ? 'current-thread' : ''}"
    title=${name}
    tabindex=${tabIndexOf(row, context)}
    aria-current=${isCurrent || nothing}
    data-key="open ${id}"
    @click=${() => context.open(id)}
    @keydown=${shortcutsOf(row, context)}
  >
    ${locked ? icon(LOCK) : nothing}
    <span class="name" dir="auto">${name}</span>
    ${renderSigns(listing.statusOf(thread), context.unreadIds.includes(id), words)}
  </button>`;
  return renderRow(row, button, context, isCurrent);
}

export function renderHit(hit: SearchHit, context: RowContext) {
  const { listing } = context.tasks;
  const { threadId, turnId, title = '' } = hit;
  const name = title || context.words.untitled;
  const pinned = listing.isPinned(threadId);
  const row: Row = { id: hitId(hit), threadId, title, name, pinned, locked: false };
  // A backend's search gives a snippet, but no turn.
  const isInTitle = !turnId && (!listing.can('list') || hit.snippet === title);
  const button = html`<button
    class="item open hit"
    part="hit"
    tabindex=${tabIndexOf(row, context)}
    data-key="open ${row.id}"
    @click=${() => context.open(threadId, turnId)}
    @keydown=${shortcutsOf(row, context)}
  >
    <span class="name" dir="auto">${isInTitle ? marked(hit) : name}</span>
    ${isInTitle ? nothing : html`<span class="snippet" dir="auto">${marked(hit)}</span>`}
  </button>`;
  return renderRow(row, button, context);
}

function renderRow(row: Row, button: unknown, context: RowContext, isCurrent = false) {
  const { id, name } = row;
  const { words, popups } = context;
  const label = fill(words.chatOptions, { name });
  const popup = popups.at(id);
  const { listing } = context.tasks;
  const hasMenu = !listing.isReadOnly || (!row.locked && listing.can('transfer'));
  const options = html`<button
    class="icon-button options"
    part="icon-button"
    tabindex=${tabIndexOf(row, context)}
    aria-label=${label}
    aria-haspopup="menu"
    aria-expanded=${popup === 'menu'}
    data-key="options ${id}"
    @mousedown=${keepFocus}
    @click=${() => popups.toggleMenu(id, `options ${id}`)}
  >
    ${icon(MORE)}
  </button>`;
  return html`<li class="row ${isCurrent ? 'current' : ''}" data-id=${id}>
    ${popup === 'rename' ? renderNameField(row, context) : [button, hasMenu ? options : nothing]}
    ${popup === 'menu' ? renderRowMenu(row, label, context) : nothing}
    ${popup === 'delete' ? renderQuestion(row, context) : nothing}
  </li>`;
}

const tabIndexOf = ({ id }: Row, { stopId }: RowContext) => (id === stopId ? 0 : -1);

function shortcutsOf({ id, locked }: Row, { popups, tasks: { listing } }: RowContext) {
  return ({ key }: KeyboardEvent) => {
    if (key === 'F2' && !locked && listing.can('rename')) popups.open('rename', id, `open ${id}`);
    if (key === 'Delete' && listing.can('delete')) popups.open('delete', id, `open ${id}`);
  };
}

function marked({ snippet, ranges }: SearchHit) {
  return [
    ...ranges.map(([start, end], index) => [
      snippet.slice(ranges[index - 1]?.[1] ?? 0, start),
      html`<mark>${snippet.slice(start, end)}</mark>`,
    ]),
    snippet.slice(ranges.at(-1)?.[1] ?? 0),
  ];
}
