import { css, html, render, type ReactiveController, type ReactiveElement } from 'lit';
import { textOf, type OpenConversation, type Turn, type TurnView } from '../../core.js';
import { PAGING_STRINGS } from '../localize/english/paging.js';
import { makeRoomToPrint } from '../shared/print-room.js';
import type { TranscriptOptions } from '../transcript/options.js';
import { renderTranscript } from '../transcript/transcript.js';
import { BranchCopy, type Side } from './branch-copy.js';

export const printerStyles = css`
  .paper,
  .paper.older > .turn:last-of-type {
    display: none;
  }

  @media print {
    .paper {
      display: block;
    }

    .page,
    .dock {
      display: none;
    }
  }
`;

const viewOf = (turn: Turn): TurnView => ({ turn, versions: [turn.id], open: false });
const hasAny = ({ turns, gap }: Side) => turns.length > 0 || gap !== undefined;

/**
 * Puts the whole branch on paper, though the list holds a window on it. A browser waits for nothing
 * before it prints, so the other turns are read beforehand. They are drawn only while it prints.
 */
export class Printer implements ReactiveController {
  readonly #host: ReactiveElement;
  #shown: { conversation: OpenConversation; options: TranscriptOptions } | undefined;
  #copy: BranchCopy | undefined;
  #isFollowed = false;

  constructor(host: ReactiveElement) {
    (this.#host = host).addController(this);
  }

  hostConnected(): void {
    addEventListener('beforeprint', this.#print);
  }

  hostDisconnected(): void {
    removeEventListener('beforeprint', this.#print);
    this.#forget();
  }

  hostUpdated(): void {
    // The list was drawn with no conversation, as it is after a sign-out.
    if (!this.#isFollowed) this.#forget();
    this.#isFollowed = false;
  }

  /** Call whenever the list is drawn. */
  follow(conversation: OpenConversation, options: TranscriptOptions): void {
    if (!this.#host.isConnected) return;
    if (conversation !== this.#shown?.conversation) this.#forget();
    this.#isFollowed = true;
    this.#shown = { conversation, options };
    (this.#copy ??= new BranchCopy(conversation, this.#prepare)).follow();
  }

  #forget(): void {
    this.#copy?.clear();
    this.#copy = this.#shown = undefined;
  }

  readonly #prepare = (turns: readonly Turn[]): void => {
    for (const { output } of turns) this.#shown?.options.prose?.preloadFor(textOf(output));
  };

  readonly #print = (): void => {
    const column = this.#host.renderRoot.querySelector('.column');
    if (!this.#shown || !this.#copy || !column?.checkVisibility({ visibilityProperty: true }))
      return;
    const { conversation, options } = this.#shown;
    const { turns, work } = conversation.state;
    if (turns.length === 0) return;
    makeRoomToPrint(column);
    this.#copy.follow();
    const { older, newer } = this.#copy.take();
    const words = options.locale.words(PAGING_STRINGS);
    const draw = ({ turns, gap }: Side, ...after: TurnView[]) => [
      gap && html`<p class="notice">${gap === 'unread' ? words.notPrinted : words.notFetched}</p>`,
      turns.length > 0
        ? renderTranscript(
            { turns: [...turns.map(viewOf), ...after], work, hasNewer: true },
            options,
          )
        : undefined,
    ];
    // The window's first turn has the results of the calls before it. The styles hide this copy.
    if (hasAny(older)) column.prepend(this.#paper('older', draw(older, turns[0]!)));
    if (hasAny(newer)) column.append(this.#paper('newer', draw(newer)));
  };

  #paper(side: string, content: unknown): HTMLElement {
    const paper = Object.assign(document.createElement('div'), { className: `paper ${side}` });
    const draw = () => {
      const part = render(content, paper);
      const remove = () => (part.setConnected(false), paper.remove());
      addEventListener('afterprint', remove, { once: true });
    };
    const { prose } = this.#shown!.options;
    if (prose) prose.atOnce(draw);
    else draw();
    return paper;
  }
}
