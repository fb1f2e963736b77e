import { css, html, render, type ReactiveController, type ReactiveElement } from 'lit';
import { textOf, type OpenConversation, type Turn, type TurnView } from '../../core.js';
import { PAGING_STRINGS } from '../localize/english/paging.js';
import { makeRoomToPrint } from '../shared/print-room.js';
import type { TranscriptOptions } from '../transcript/options.js';
import { renderTranscript } from '../transcript/transcript.js';

/** The rest of a long thread is read this long after it opens, so that opening stays quick. */
const READ_AFTER_MS = 3000;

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

/**
 * Puts the whole branch on paper, though the list holds a window on it. A browser waits for nothing
 * before it prints, so the other turns are read beforehand. They are drawn only while it prints.
 */
export class Printer implements ReactiveController {
  readonly #host: ReactiveElement;
  #shown: [OpenConversation, TranscriptOptions] | undefined;
  #turns = new Map<string, Turn>();
  #leafId: string | undefined;
  #window = '';
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(host: ReactiveElement) {
    (this.#host = host).addController(this);
  }

  hostConnected(): void {
    addEventListener('beforeprint', this.#print);
  }

  hostDisconnected(): void {
    removeEventListener('beforeprint', this.#print);
    clearTimeout(this.#timer);
    this.#window = '';
  }

  /** Call whenever the list is drawn. */
  follow(conversation: OpenConversation, options: TranscriptOptions): void {
    if (conversation !== this.#shown?.[0])
      [this.#turns, this.#window] = [new Map<string, Turn>(), ''];
    this.#shown = [conversation, options];
    const { turns, hasNewer } = conversation.state;
    const last = turns.findLast(({ open }) => !open)?.turn.id;
    const window = [turns[0]?.turn.id, last, hasNewer].join();
    if (window === this.#window) return;
    this.#window = window;
    for (const { turn, open } of turns) if (!open) this.#turns.set(turn.id, turn);
    if (!hasNewer) this.#leafId = last;
    clearTimeout(this.#timer);
    const { older, newer } = this.#outside(conversation);
    if (!older || !newer) this.#timer = setTimeout(() => void this.#read(), READ_AFTER_MS);
  }

  readonly #read = async (): Promise<void> => {
    const [[conversation, options], known] = [this.#shown!, this.#turns];
    // The paper says so if turns are left out.
    const branch = await conversation.opened.then((thread) => thread.readBranch()).catch(() => []);
    if (known !== this.#turns) return;
    for (const turn of branch) known.set(turn.id, turn);
    if (conversation.state.hasNewer) this.#leafId = branch.at(-1)?.id;
    for (const { output } of branch) options.prose?.preloadFor(textOf(output));
  };

  /** The turns on each side of the window. A side is missing if some of its turns are unread. */
  #outside({ state: { turns, hasOlder, hasNewer } }: OpenConversation) {
    const between = (afterId: string | null, lastId: string | null | undefined) => {
      const path: Turn[] = [];
      for (let id = lastId; id !== afterId; id = path.at(-1)!.parentId) {
        const turn = id && this.#turns.get(id);
        if (!turn) return undefined;
        path.push(turn);
      }
      return path.length > 0 ? path.reverse() : undefined;
    };
    return {
      older: hasOlder ? between(null, turns[0]?.turn.parentId) : [],
      newer: hasNewer ? between(turns.at(-1)?.turn.id ?? null, this.#leafId) : [],
    };
  }

  readonly #print = (): void => {
    const column = this.#host.renderRoot.querySelector('.column');
    if (!this.#shown || !column?.checkVisibility({ visibilityProperty: true })) return;
    const [conversation, options] = this.#shown;
    const { turns, work } = conversation.state;
    if (turns.length === 0) return;
    makeRoomToPrint(column);
    const { older, newer } = this.#outside(conversation);
    if (!older || !newer) void this.#read();
    const draw = (views: TurnView[]) =>
      renderTranscript({ turns: views, work, hasNewer: true }, options);
    const { notPrinted } = options.locale.words(PAGING_STRINGS);
    const gap = html`<p class="notice">${notPrinted}</p>`;
    // The window's first turn has the results of the calls before it. The styles hide this copy.
    if (older?.length !== 0)
      column.prepend(this.#paper('older', older ? draw([...older.map(viewOf), turns[0]!]) : gap));
    if (newer?.length !== 0)
      column.append(this.#paper('newer', newer ? draw(newer.map(viewOf)) : gap));
  };

  #paper(side: string, content: unknown): HTMLElement {
    const paper = Object.assign(document.createElement('div'), { className: `paper ${side}` });
    const draw = () => {
      const part = render(content, paper);
      const remove = () => (part.setConnected(false), paper.remove());
      addEventListener('afterprint', remove, { once: true });
    };
    const { prose } = this.#shown![1];
    if (prose) prose.atOnce(draw);
    else draw();
    return paper;
  }
}
