import { isHidden, onPage } from './page.js';
import type { UserLink } from './user-link.js';

interface PageLifeListener {
  /** The page may never run again, so whatever is only in memory has to be stored. */
  onRest(): void;
  onOnline(): void;
}

/** Rests a user's link while the page is away or frozen, and wakes it when the page is back. */
export class PageLife {
  readonly #user: UserLink;
  readonly #listener: PageLifeListener;
  #connection: AbortController | undefined;
  #wasAway = false;

  constructor(user: UserLink, listener: PageLifeListener) {
    this.#user = user;
    this.#listener = listener;
  }

  connect(): void {
    this.#connection?.abort();
    const { signal } = (this.#connection = new AbortController());
    // An open channel would keep the page out of the back/forward cache. A frozen tab still hears
    // notices, and a read that it began would hold up every tab's writes.
    onPage(['freeze'], () => this.#rest({ isAway: false }), signal);
    onPage(['pagehide'], () => this.#rest({ isAway: true }), signal);
    onPage(['pageshow', 'resume'], () => this.#wake(), signal);
    onPage(['online'], () => this.#listener.onOnline(), signal);
    // A page that died between a write and its notice has told nobody.
    onPage(['visibilitychange'], () => isHidden() || this.#user.link?.wake(), signal);
    this.#wake();
  }

  disconnect(): void {
    this.#connection?.abort();
    this.#rest({ isAway: true });
    this.#user.release();
  }

  #rest({ isAway }: { readonly isAway: boolean }): void {
    this.#wasAway ||= isAway;
    this.#listener.onRest();
    this.#user.setActive(false);
  }

  #wake(): void {
    if (this.#wasAway) this.#user.checkAccount();
    this.#wasAway = false;
    this.#user.setActive(true);
  }
}
