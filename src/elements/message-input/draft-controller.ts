import type { ReactiveController, ReactiveControllerHost } from 'lit';
import { Draft, type OpenConversation } from '../../core.js';
import type { Content } from '../../model/content.js';

/** Shows a composer its conversation's draft, and passes on what is typed. */
export class DraftController implements ReactiveController {
  readonly #host: ReactiveControllerHost;
  readonly #current: () => OpenConversation | undefined;
  readonly #onForget: () => void;
  #conversation: OpenConversation | undefined;
  /** What is typed while there is no conversation. The first one takes it over. */
  readonly #early = new Draft({ onChange: () => this.#host.requestUpdate() });
  #timesForgotten = 0;
  #unsubscribe: (() => void) | undefined;

  /** @param onForget Called when what was typed so far must not come back by undo. */
  constructor(
    host: ReactiveControllerHost,
    current: () => OpenConversation | undefined,
    onForget: () => void,
  ) {
    this.#current = current;
    this.#onForget = onForget;
    (this.#host = host).addController(this);
  }

  get text(): string {
    return this.#draft.text;
  }

  get files(): readonly Content[] {
    return this.#draft.files;
  }

  get shownFiles(): readonly Content[] {
    return this.#draft.shownFiles;
  }

  get isBlank(): boolean {
    return this.#draft.isBlank;
  }

  hostDisconnected(): void {
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
  }

  hostConnected(): void {
    this.#host.requestUpdate();
  }

  hostUpdate(): void {
    const [before, conversation] = [this.#conversation, this.#current()];
    const timesForgotten = conversation?.drafts.timesForgotten ?? 0;
    if (before && (conversation !== before || timesForgotten !== this.#timesForgotten)) {
      this.#onForget();
    }
    this.#timesForgotten = timesForgotten;
    if (conversation !== before) this.hostDisconnected();
    this.#conversation = conversation;
    if (!conversation) return;
    this.#unsubscribe ??= conversation.subscribe(() => this.#host.requestUpdate(), 'draft');
    if (!this.#early.isBlank) conversation.draft.add(this.#early);
    if (this.#early.text || !this.#early.isBlank) this.#early.set('', []);
  }

  set(text: string, files?: readonly Content[]): void {
    // The thread may have changed since the last update.
    this.hostUpdate();
    this.#draft.set(text, files);
  }

  attach(files: readonly Content[]): void {
    this.hostUpdate();
    this.#draft.attach(files);
  }

  get #draft(): Draft {
    return this.#conversation?.draft ?? this.#early;
  }
}
