import type { TurnView } from '../../core.js';
import { isContinuation } from '../../model/turn.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { Locale } from '../localize/locale.js';
import { withAttribute } from '../shared/layout.js';
import { prose } from './late-prose.js';

/** Long enough to be picked up. After that it would only be met again when browsing. */
const LINGER_MS = 2000;
/** About an hour of speech. The rest is there to be read in the list. */
const MAX_ANNOUNCED = 50_000;
/** About how much of a reply is put into words in one frame. */
const FRAME_LENGTH = 3000;
/** Steps may begin many times a second, and speech would fall far behind. */
const STEP_GAP_MS = 4000;
const SPOKEN = '.answer > :is(.author, .plain, .markdown), .answer > .picture img, .spoken';

export const findTurn = (root: ParentNode, id: string) =>
  root.querySelector<HTMLElement>(withAttribute('data-turn', id));

/** A turn's reply as it reads on screen, block by block. Without the Markdown code, as plain text. */
function* spokenBlocks(turn: Element | null | undefined, locale: Locale): Generator<string, void> {
  for (const part of turn?.querySelectorAll(SPOKEN) ?? []) {
    const blocks = part.querySelectorAll(':scope > .blocks > *');
    for (const block of blocks.length > 0 ? blocks : [part]) {
      const text = prose.value?.speak([block], locale) ?? block.textContent;
      if (text) yield text;
    }
  }
}

export const spokenText = (turn: Element | null | undefined, locale: Locale) =>
  [...spokenBlocks(turn, locale)].join('\n');

export function announce(root: ParentNode, text: string): void {
  const line = document.createElement('p');
  line.textContent = text.length > MAX_ANNOUNCED ? `${text.slice(0, MAX_ANNOUNCED)}…` : text;
  root.querySelector('.announcer')?.append(line);
  setTimeout(() => line.remove(), LINGER_MS);
}

/** Tells a screen reader that a reply began, its steps and, once, what it said. History is not read out. */
export class Announcer {
  readonly #root: ParentNode;
  /** Turns up to this time are history, or have been told. */
  #since: number | undefined;
  #openId: string | undefined;
  #toldStep: string | undefined;
  #stepTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(root: ParentNode) {
    this.#root = root;
    this.#hush();
  }

  /** Call once turns are drawn. Says whether a new answer has begun. */
  follow(turns: readonly TurnView[], locale: Locale): boolean {
    this.#since ??= Math.max(Date.now(), turns.at(-1)?.turn.at ?? 0);
    if (turns.length === 0) this.#hush();
    let hasBegun = false;
    for (const { turn, open } of turns) {
      const wasOpen = turn.id === this.#openId;
      const isNew = !wasOpen && (open || turn.at > this.#since);
      if (isNew) {
        this.#since = Math.max(this.#since, turn.at);
        hasBegun ||= !isContinuation(turn);
        if (open && !isContinuation(turn))
          announce(this.#root, locale.words(CHAT_STRINGS).replying);
      }
      if (open) this.#openId = turn.id;
      else if (isNew || wasOpen) {
        if (wasOpen) this.#openId = undefined;
        this.#tellOnceDrawn(turn.id, locale);
      }
    }
    if (hasBegun) {
      this.#toldStep = undefined;
      this.#holdSteps();
    } else if (!this.#stepTimer) this.#tellStep();
    return hasBegun;
  }

  /** Tells the step that is running now. Those that came and went meanwhile are passed over. */
  #tellStep(): void {
    const step = [...this.#root.querySelectorAll<HTMLElement>('.work > [data-step]')].at(-1);
    const text = step?.dataset.step;
    if (!text || text === this.#toldStep) return;
    announce(this.#root, (this.#toldStep = text));
    this.#holdSteps();
  }

  #holdSteps(): void {
    clearTimeout(this.#stepTimer);
    this.#stepTimer = setTimeout(() => {
      this.#stepTimer = undefined;
      this.#tellStep();
    }, STEP_GAP_MS);
  }

  /** What was last said belongs to a conversation that has gone, perhaps with its user. */
  #hush(): void {
    this.#root.querySelector('.announcer')?.replaceChildren();
  }

  /** A long text that arrives at once is drawn over several frames. */
  #tellOnceDrawn(turnId: string, locale: Locale, before?: unknown): void {
    const turn = findTurn(this.#root, turnId);
    const drawn = turn?.textContent;
    if (drawn === before) this.#tell(turn, spokenBlocks(turn, locale));
    else requestAnimationFrame(() => this.#tellOnceDrawn(turnId, locale, drawn));
  }

  /** A long reply is put into words over several frames, and then told as one. */
  #tell(turn: Element | null, blocks: Iterator<string, void>, before = ''): void {
    let text = before;
    while (text.length - before.length < FRAME_LENGTH) {
      const { value } = blocks.next();
      if (!value || text.length > MAX_ANNOUNCED) return announce(this.#root, text);
      text += text ? `\n${value}` : value;
    }
    requestAnimationFrame(() => turn?.isConnected && this.#tell(turn, blocks, text));
  }
}
