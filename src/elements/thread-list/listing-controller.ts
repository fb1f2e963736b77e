import type { ReactiveController, ReactiveElement } from 'lit';
import { listThreads, type Session, type ThreadListing } from '../../core.js';
import { SessionConsumer } from '../shared/session-context.js';

/** Keeps a listing of the nearest boundary's threads, and begins anew when they are another's. */
export class ListingController implements ReactiveController {
  listing: ThreadListing | undefined;

  readonly #host: ReactiveElement;
  readonly #consumer: SessionConsumer;
  #connection: AbortController | undefined;
  #lifetime: AbortController | undefined;
  #shown: readonly unknown[] = [];
  #isPageHidden = false;

  constructor(host: ReactiveElement) {
    this.#host = host;
    // The state changes with every token, and little of it matters here.
    this.#consumer = new SessionConsumer(host, () => {
      const isSame = this.#describe().every((value, index) => value === this.#shown[index]);
      if (!isSame || !this.listing?.isCurrent) host.requestUpdate();
    });
    host.addController(this);
  }

  get boundary() {
    return this.#consumer.boundary;
  }

  get session(): Session | undefined {
    return this.boundary?.session;
  }

  hostConnected(): void {
    const { signal } = (this.#connection = new AbortController());
    // A subscription would keep the page out of the back/forward cache.
    const onTransition = ({ type }: Event) => {
      this.#isPageHidden = type === 'pagehide';
      if (this.#isPageHidden) this.#end();
      this.#host.requestUpdate();
    };
    addEventListener('pagehide', onTransition, { signal });
    addEventListener('pageshow', onTransition, { signal });
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    this.#connection?.abort();
    this.#end();
  }

  hostUpdate(): void {
    const { session } = this;
    // The key that was missing may have come.
    if (this.#shown.includes('locked') && session?.conversation?.state.status !== 'locked')
      this.listing?.outdate();
    this.#shown = this.#describe();
    if (this.listing?.isCurrent) return;
    this.#end();
    if (!session || !this.#host.isConnected || this.#isPageHidden) return;
    const { signal } = (this.#lifetime = new AbortController());
    this.listing = listThreads(session, signal, () => this.#host.requestUpdate());
  }

  #describe(): unknown[] {
    return [this.session?.threadId, this.session?.conversation?.state.status];
  }

  #end(): void {
    this.#lifetime?.abort();
    this.listing = this.#lifetime = undefined;
  }
}
