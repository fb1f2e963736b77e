import { html, nothing } from 'lit';
import { preloadTransfers } from '../../core.js';
import type { ShellWords } from '../localize/shell-words.js';
import { icon } from '../shared/icons.js';
import { ARCHIVE, DOCUMENT, IMPORT, TRANSFER } from './icons.js';
import { keepFocus, renderMenu } from './menu.js';
import type { Popups } from './popups.js';
import type { Tasks } from './tasks.js';

/** Stands for the list as a whole where a row's id is wanted. No row has it. */
const ALL = '';

/** The button at the foot of the list, with its menu. */
export function renderTransferMenu(
  root: ParentNode,
  tasks: Tasks,
  popups: Popups,
  words: ShellWords,
) {
  const isOpen = popups.at(ALL) === 'menu';
  const pick = () => root.querySelector<HTMLElement>('[type=file]')?.click();
  const onPick = (event: Event) => {
    const input = event.target as HTMLInputElement;
    if (input.files?.[0]) void tasks.import(input.files[0]);
    input.value = '';
  };
  const items = [
    { icon: ARCHIVE, label: words.exportAllArchive, run: () => tasks.export('archive') },
    { icon: DOCUMENT, label: words.exportAllMarkdown, run: () => tasks.export('markdown') },
    { icon: IMPORT, label: words.importChats, run: pick },
  ]
    .filter(({ run }) => (run === pick ? !tasks.listing.isReadOnly : tasks.listing.threads?.length))
    .map((item) => ({ ...item, action: () => popups.choose(item.run) }));
  if (items.length === 0) return nothing;
  return html`<div class="bottom">
    <button
      class="item quiet"
      part="transfer"
      data-key="transfer"
      aria-haspopup="menu"
      aria-expanded=${isOpen}
      @pointerenter=${preloadTransfers}
      @focus=${preloadTransfers}
      @mousedown=${keepFocus}
      @click=${() => popups.toggleMenu(ALL, 'transfer')}
    >
      ${icon(TRANSFER)}${words.transfer}
    </button>
    ${isOpen ? renderMenu(words.transfer, items) : nothing}
    <input type="file" accept=".zip,.json" hidden @change=${onPick} />
  </div>`;
}
