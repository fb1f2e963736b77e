import type { ReactiveController, ReactiveElement } from 'lit';
import { UnreadThreads, type Session } from '../../core.js';

const controllers = new WeakMap<Session, UnreadController>();

/** Follows the unread threads of a boundary's session, for as long as the boundary is connected. */
export class UnreadController implements ReactiveController {
  /**
   * The boundary's one controller, which its launcher and its lists share.
   *
   * @param isClosed Whether the boundary hides its conversation. It counts in the first call only.
   */
  static of(boundary: ReactiveElement & { readonly session: Session }, isClosed = () => false) {
    const known = controllers.get(boundary.session);
    const controller = known ?? new UnreadController(boundary.session, isClosed);
    controllers.set(boundary.session, controller);
    if (!known) boundary.addController(controller);
    return controller;
  }

  readonly #readers = new Set<ReactiveElement>();
  #connection: AbortController | undefined;
  #unread: UnreadThreads | undefined;

  private constructor(
    private readonly session: Session,
    private readonly isClosed: () => boolean,
  ) {}

  /** The unread threads, the latest first. `reader` is updated when they next change. */
  threadIds(reader: ReactiveElement): readonly string[] {
    this.#readers.add(reader);
    return this.#unread?.threadIds ?? [];
  }

  hostConnected(): void {
    const { signal } = (this.#connection = new AbortController());
    this.#unread = new UnreadThreads(this.session, signal, this.isClosed);
    this.#unread.subscribe(() => {
      for (const reader of this.#readers) reader.requestUpdate();
      this.#readers.clear();
    });
  }

  hostDisconnected(): void {
    this.#connection?.abort();
    this.#unread = undefined;
  }

  hostUpdated(): void {
    this.#unread?.update();
  }
}
