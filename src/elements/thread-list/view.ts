import { html, nothing, type ReactiveElement } from 'lit';
import { live } from 'lit/directives/live.js';
import {
  preloadTransfers,
  type ChatThreadSummary,
  type MakeTitle,
  type SearchHit,
  type ThreadListing,
} from '../../core.js';
import { repeat } from '../shared/repeat.js';
import { describeError } from '../localize/describe-error.js';
import { SPARE_PARTS_MS } from '../../model/timers.js';
import { LocalizeController } from '../localize/localize-controller.js';
import { SHELL_WORDS, type ShellWords } from '../localize/shell-words.js';
import { icon } from '../shared/icons.js';
import { clearUndoHistory, containTyping, isComposing } from '../shared/text-field.js';
import { DayController } from './day-controller.js';
import { MORE_KEY, moveAmong } from './focus-keeper.js';
import { groupThreads } from './groups.js';
import { COMPOSE, SEARCH } from './icons.js';
import { ListingController } from './listing-controller.js';
import { Popups } from './popups.js';
import type { RowContext } from './row.js';
import { hitId, renderHit, renderThread } from './rows.js';
import { Tasks } from './tasks.js';
import { renderTransferMenu } from './transfer-menu.js';
import { UnreadController } from './unread-controller.js';

export { styles } from './thread-list.styles.js';

export interface ThreadSelectDetail {
  readonly threadId: string;
  /** The turn of a search result. */
  readonly turnId: string | undefined;
}

type ListElement = ReactiveElement & { readonly makeTitle?: MakeTitle | undefined };

/** The rows as they are laid out. */
interface Arrangement {
  readonly hits: readonly SearchHit[];
  readonly groups: ReadonlyMap<string, readonly ChatThreadSummary[]>;
}

/** All that `<thread-list>` shows and does. */
export class ThreadListView {
  readonly #host: ListElement;
  readonly #localize: LocalizeController;
  readonly #source: ListingController;
  readonly #popups: Popups;
  #tasks: Tasks | undefined;
  #arrangement: Arrangement | undefined;
  #focusedId: string | undefined;
  #isPreloading = false;
  /** The thread that was last in view, or that this list has just asked for. */
  #threadId: string | undefined;

  constructor(host: ListElement) {
    this.#host = host;
    this.#localize = new LocalizeController(host);
    this.#source = new ListingController(host);
    this.#popups = new Popups(host);
    new DayController(host);
    containTyping(host);
  }

  render() {
    const { locale } = this.#localize;
    const { listing } = this.#source;
    const words = locale.words(SHELL_WORDS);
    if (listing !== this.#tasks?.listing) {
      if (this.#tasks) clearUndoHistory(this.#host.renderRoot.querySelector('.search input'));
      this.#arrangement = undefined;
      this.#tasks = listing && new Tasks(listing, () => this.#host.requestUpdate());
      if (listing) this.#nameThreads(listing);
    }
    this.#followThread();
    // There is something to export, and the network may have gone by the time that is asked for.
    if (!this.#isPreloading && listing?.threads?.length && listing.can('transfer')) {
      this.#isPreloading = true;
      setTimeout(preloadTransfers, SPARE_PARTS_MS);
    }
    const tasks = this.#tasks;
    return html`<nav
      class="threadkeep"
      part="base"
      aria-label=${words.chats}
      @keydown=${this.#onKeyDown}
      @focusin=${this.#onFocusIn}
      @focusout=${this.#popups.onFocusOut}
    >
      <div class="top">
        <button
          class="item"
          part="new-thread"
          data-key="new"
          aria-disabled=${!listing}
          ?hidden=${listing?.isReadOnly}
          @click=${this.#onNew}
        >
          ${icon(COMPOSE)}${words.newChat}
        </button>
        <slot name="actions"></slot>
      </div>
      <label class="search" ?hidden=${listing?.can('search') === false}>
        ${icon(SEARCH)}
        <input
          type="search"
          part="search"
          autocomplete="off"
          placeholder=${words.searchChats}
          aria-label=${words.searchChats}
          ?readonly=${!listing}
          .value=${live(listing?.query ?? '')}
          @input=${(event: Event) => this.#search((event.target as HTMLInputElement).value)}
        />
      </label>
      <div class="scroller">
        <div role="status">${listing && this.#renderStatus(listing, words)}</div>
        ${renderProgress(listing?.searchedShare, words)} ${tasks && this.#renderRows(tasks, words)}
      </div>
      ${tasks && [tasks.render(words, locale), listing?.can('transfer') ? renderTransferMenu(this.#host.renderRoot, tasks, this.#popups, words) : nothing]}
    </nav>`;
  }

  #nameThreads(listing: ThreadListing): void {
    const name = ({ threadId, turnId }: { threadId: string; turnId: string }) => {
      const { makeTitle } = this.#host;
      if (makeTitle) listing.name(threadId, turnId, makeTitle).catch((error) => reportError(error));
    };
    this.#source.session?.on('turn-end', name, listing.signal);
  }

  #renderStatus(listing: ThreadListing, words: ShellWords) {
    const { locale } = this.#localize;
    const { error, isSearching, hits, hitCount, threads } = listing;
    const note = (text: string, kind = 'note') => html`<p class=${kind}>${text}</p>`;
    if (error) {
      return html`${note(`${words.notListed} ${describeError(error, locale)}`, 'note danger')}
        <button class="button" part="button" @click=${() => listing.retry()}>
          ${words.retry}
        </button>`;
    }
    if (!isSearching)
      return threads?.length === 0 && !listing.isPulling ? note(words.noChats) : nothing;
    if (!hits || listing.searchedShare !== undefined) return note(words.searching);
    if (hits.length === 0) return note(words.noResults);
    const counted = hitCount === undefined ? words.moreResults : words.results;
    return note(locale.count(counted, hitCount ?? hits.length), 'group');
  }

  #renderRows(tasks: Tasks, words: ShellWords) {
    const { listing } = tasks;
    const { hits, groups } = this.#arrange(listing, words);
    const ids = [...hits.map(hitId), ...[...groups.values()].flat().map(({ id }) => id)];
    const latest = new Map(listing.threads?.map((thread) => [thread.id, thread]));
    const { boundary, session } = this.#source;
    const currentId = session?.threadId;
    const context: RowContext = {
      words,
      tasks,
      currentId,
      unreadIds: boundary ? UnreadController.of(boundary).threadIds(this.#host) : [],
      popups: this.#popups,
      stopId: [this.#focusedId, currentId].find((id) => id && ids.includes(id)) ?? ids[0],
      open: (threadId, turnId) => this.#select(threadId, turnId),
      delete: (threadId) => void this.#delete(tasks, threadId),
    };
    const found = html`<ul>
      ${repeat(hits, hitId, (hit) => renderHit(hit, context))}
    </ul>`;
    const listed = repeat(
      groups,
      ([name]) => name,
      ([name, members]) =>
        html`<p class="group" part="group" aria-hidden="true">${name}</p>
          <ul aria-label=${name}>
            ${repeat(
              members,
              ({ id }) => id,
              (thread) => renderThread(latest.get(thread.id) ?? thread, context),
            )}
          </ul>`,
    );
    const more = html`<div class="row">
      <button class="item quiet" data-key=${MORE_KEY} @click=${() => listing.showMore()}>
        ${words.showMore}
      </button>
    </div>`;
    return [hits.length > 0 ? found : listed, listing.hasMore && ids.length > 0 ? more : nothing];
  }

  /** While a row has a menu or a name field open, no row moves, comes or goes. */
  #arrange(listing: ThreadListing, words: ShellWords): Arrangement {
    if (this.#arrangement && this.#popups.rowId) return this.#arrangement;
    const threads = listing.isSearching ? [] : (listing.threads ?? []);
    const groups = groupThreads(threads, words, this.#localize.locale.lang);
    return (this.#arrangement = { hits: listing.hits ?? [], groups });
  }

  /** A search ends when something other than its list changes the thread, as New chat does. */
  #followThread(): void {
    const { session, listing } = this.#source;
    const threadId = session?.threadId;
    if (this.#threadId && threadId !== this.#threadId && listing?.query) this.#search('');
    this.#threadId = threadId;
  }

  #search(query: string): void {
    this.#source.listing?.search(query);
    this.#host.renderRoot.querySelector('.scroller')?.scrollTo?.(0, 0);
  }

  #select(threadId?: string, turnId?: string): void {
    const { session, listing } = this.#source;
    if (!session) return;
    void (threadId ? session.openThread(threadId, turnId, listing?.query) : session.newThread());
    this.#threadId = session.threadId;
    const detail: ThreadSelectDetail = { threadId: session.threadId, turnId };
    this.#host.dispatchEvent(
      new CustomEvent('threadkeep-select', { detail, bubbles: true, composed: true }),
    );
  }

  async #delete(tasks: Tasks, threadId: string): Promise<void> {
    const { session } = this.#source;
    const isDeleted = await tasks.delete(threadId);
    if (!isDeleted || session?.threadId !== threadId) return;
    const opened = session.newThread();
    this.#threadId = session.threadId;
    await opened;
  }

  readonly #onNew = (): void => {
    const { listing } = this.#source;
    this.#search('');
    if (listing) this.#select();
  };

  readonly #onFocusIn = ({ target }: FocusEvent): void => {
    this.#focusedId = (target as Element).closest<HTMLElement>('.row')?.dataset.id;
    this.#host.requestUpdate();
  };

  readonly #onKeyDown = (event: KeyboardEvent): void => {
    const { listing } = this.#source;
    const target = event.target as HTMLElement;
    if (isComposing(event)) return;
    if (event.key === 'Escape') {
      if (this.#popups.close()) return event.preventDefault();
      if (!listing?.query) return;
      this.#search('');
      return event.preventDefault();
    }
    const rows = [...this.#host.renderRoot.querySelectorAll<HTMLElement>('.open')];
    if (target.matches('.open, .options')) {
      const index = rows.findIndex((row) => row.parentNode === target.parentNode);
      moveAmong(rows, index, event);
    } else if (target.matches('[type=search]') && event.key === 'ArrowDown') {
      moveAmong(rows, -1, event);
    }
  };
}

/** It lies outside the status, or a screen reader would announce each step. */
function renderProgress(share: number | undefined, words: ShellWords) {
  if (share === undefined) return nothing;
  return html`<progress class="searched" aria-label=${words.searching} value=${share}></progress>`;
}
