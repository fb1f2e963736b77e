import { css, html, nothing, type PropertyDeclarations } from 'lit';
import type { MakeTitle } from '../../core.js';
import { importOnFirstUse } from '../../model/on-first-use.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { LocalizeController } from '../localize/localize-controller.js';
import { DeferrableElement } from '../shared/deferrable-element.js';
import { themeStyles } from '../shared/theme.styles.js';
import { useModule } from '../shared/use-module.js';
import type { ThreadListView, ThreadSelectDetail } from './view.js';

const view = importOnFirstUse(() => import('./view.js'));

const styles = css`
  .not-loaded {
    padding: 0 1em;
  }
`;

/**
 * The threads of the nearest boundary's user and agent: new, switch, rename, pin, delete, search,
 * export and import. A thread is unread, in this browser alone, if a reply ended out of sight.
 *
 * @tag thread-list
 * @slot actions - The host's own buttons, at the end of the top row.
 * @fires {CustomEvent<ThreadSelectDetail>} threadkeep-select - The visitor has chosen a thread, a search result or New chat.
 *
 * @csspart base - The wrapper that has the background and the font.
 * @csspart new-thread - The New chat button.
 * @csspart search - The search field.
 * @csspart group - The name of a group of threads, such as Today.
 * @csspart thread - The button that opens a thread.
 * @csspart current-thread - The same, for the thread in view.
 * @csspart thread-sign - Says that a thread is unread, answering, waiting for an answer, queued or failed.
 * @csspart hit - A search result.
 * @csspart menu - A menu, or the question before deleting.
 * @csspart transfer - The button that opens the export and import menu.
 * @csspart report - Progress, an outcome or an error.
 * @csspart button - Every button with text and a border.
 * @csspart icon-button - Every button with only an icon.
 *
 * @cssprop --threadkeep-accent - Marks and focus rings.
 * @cssprop --threadkeep-text - Text. Borders and fills are mixed from it and the surface.
 * @cssprop --threadkeep-surface - The background.
 * @cssprop --threadkeep-danger - Errors, and Delete.
 * @cssprop [--threadkeep-radius=12px] - How round corners are.
 * @cssprop --threadkeep-font - The font family.
 * @cssprop [--threadkeep-font-size=medium] - The size that all else scales with.
 */
export class ThreadList extends DeferrableElement {
  static override styles = [themeStyles, styles];

  static override properties: PropertyDeclarations = {
    makeTitle: { attribute: false },
  };

  /** Names a thread after its first answer, unless the visitor has. */
  makeTitle?: MakeTitle;

  readonly #localize = new LocalizeController(this);
  #view: ThreadListView | undefined;

  protected override willUpdate(): void {
    const module = useModule(this, view);
    this.#view ??= module && new module.ThreadListView(this);
  }

  protected override render(): unknown {
    if (this.#view || !view.failedAt) return this.#view?.render() ?? nothing;
    const { notLoaded, retry } = this.#localize.locale.words(CHAT_STRINGS);
    const update = () => this.requestUpdate();
    return html`<div class="threadkeep not-loaded" part="base">
      <slot name="actions"></slot>
      <p role="alert" part="report">${notLoaded}</p>
      <button class="button" part="button" @click=${() => view().then(update, update)}>
        ${retry}
      </button>
    </div>`;
  }
}

declare global {
  interface GlobalEventHandlersEventMap {
    'threadkeep-select': CustomEvent<ThreadSelectDetail>;
  }
}
