import type { MarkedToken, Tokens } from 'marked';
import {
  lexBlocks,
  toBlocks,
  type Block,
  type Code,
  type Folds,
  type List,
  type Table,
} from './blocks.js';
import { fold, innermostLast } from './folds.js';
import { closeMarks } from './open-marks.js';
import type { Links } from './options.js';
import { isMarkdown } from './syntax.js';

/** How much is lexed at a time when much arrives at once. */
const WINDOW = 2048;
/** A last line that may yet be a bullet, an underline or a fence would flicker if it were shown. */
const UNDECIDED_LINE = /(^|\n) {0,12}[-=`~*]{1,3} ?$/;
/** A formula or a link definition that, once closed, can take in the blocks after it. */
const REACHING = /(?:\$\$|\\\[) *$|^ {0,3}\[[^\]\n]*(?:\]:|$)/m;

/** About how much is lexed again, besides what follows, when a text changes before its end. */
const CHECKPOINT_GAP = 512;

type Divisible = List | Table | Code;

/** The document as it was when its text had `length` characters. */
interface Checkpoint {
  length: number;
  restore(): void;
}

/**
 * The blocks of a text that grows. What later text cannot change is settled: it leaves the source
 * that is lexed, and keeps its identity, so that templates can skip it.
 */
export class GrowingDocument {
  blocks: Block[] = [];
  links: Links = {};

  #text = '';
  /** Whether `blocks` show the text as streaming or as finished. Nothing, if they do not show it. */
  #shownAs: boolean | undefined;
  /** The opening lines of a begun table or fence, without which the tail would not be lexed as one. */
  #head = '';
  #tail = '';
  readonly #settled: Block[] = [];
  #settledLinks = Object.create(null) as Links;
  /** The settled items, rows or lines of the block that the tail starts with. */
  #begun?: Divisible;
  #folds: Folds = [];
  readonly #checkpoints = [this.#checkpoint()];

  get length() {
    return this.#text.length;
  }

  /** Whether `text` begins as this document's does, for `length` characters. */
  isStartOf(text: string, length = this.length): boolean {
    // Several times faster than `startsWith` in V8.
    return text.slice(0, length) === this.#text.slice(0, length);
  }

  /** Goes back, if it must, until `text` is this document's text with or without more at the end. */
  rewindFor(text: string) {
    if (this.isStartOf(text)) return;
    while (!this.isStartOf(text, this.#checkpoints.at(-1)!.length)) this.#checkpoints.pop();
    this.#checkpoints.at(-1)!.restore();
  }

  /** What has settled is only ever added to, so its lengths are enough to bring it back. */
  #checkpoint(): Checkpoint {
    const { length } = this;
    const [head, tail, links, folds] = [
      this.#head,
      this.#tail,
      this.#settledLinks,
      [...this.#folds],
    ];
    const begun = this.#begun && { ...this.#begun };
    const [blockCount, partCount] = [this.#settled.length, begun?.parts.length];
    const restore = () => {
      this.blocks = [];
      this.#shownAs = undefined;
      this.#text = this.#text.slice(0, length);
      [this.#head, this.#tail, this.#settledLinks, this.#folds] = [head, tail, links, [...folds]];
      this.#settled.length = blockCount;
      this.#begun = begun && ({ ...begun, parts: begun.parts.slice(0, partCount) } as Divisible);
    };
    return { length, restore };
  }

  update(text: string, streaming: boolean) {
    Array.from(this.updateInSteps(text, streaming));
  }

  /** As `update`, but pausing after each window of text, so that the caller can do other work. */
  *updateInSteps(text: string, streaming: boolean): Generator<void> {
    // A turn draws all its texts again whenever one of its parts changes.
    if (text.length === this.length && streaming === this.#shownAs) return;
    this.#shownAs = streaming;
    // A slice that is not copied would keep this whole version of the text in memory.
    const slice = structuredClone(text.slice(this.length));
    // As in CommonMark, NUL is replaced, so no text can pass for the mark of a fold.
    const added = slice.replaceAll('\0', '\uFFFD');
    this.#tail += this.#text ? added : added.replace(/^\uFEFF/, '');
    this.#text = text;
    // A final CR waits for its LF.
    this.#tail = this.#tail.replace(/\r\n|\r(?!$)/g, '\n');
    // Settling lexes the text once more, which pays only if it is long or will grow.
    if (/[\r\n]/.test(added) && (streaming || this.#tail.length > WINDOW)) yield* this.#settle();

    const tail = this.#head + this.#tail.replace(/\r$/, '\n');
    const source = streaming ? tail.replace(UNDECIDED_LINE, '$1') : tail;
    const { tokens, links } = lexBlocks(source);
    const begun = this.#begun && ({ ...this.#begun, parts: [...this.#begun.parts] } as Divisible);
    const blocks = resume(begun, toBlocks(tokens, this.#folds));
    keepLines(blocks, this.blocks.slice(this.#settled.length));
    this.blocks = this.#settled.concat(blocks);
    const last = tokens.at(-1) as MarkedToken | undefined;
    // Half an address is no link.
    if (streaming && last?.type === 'def' && !tail.endsWith('\n')) delete links[last.tag];
    this.links = Object.assign(Object.create(null) as Links, links, this.#settledLinks);
    // A table or fence that is being divided needs no folding, and a held line must not be lost.
    const isDivided = this.#head && blocks.length === 1;
    if (streaming && source.length > WINDOW && source === this.#head + this.#tail && !isDivided) {
      this.#tail = fold(source, blocks, this.#folds).slice(this.#head.length);
    }
    const growing = streaming && !tail.endsWith('\n') && innermostLast(blocks);
    if (growing && growing.type === 'paragraph')
      growing.parts.push({ text: closeMarks(growing.parts.pop()!.text) });
    // Each checkpoint holds a tail, so where that is long they are fewer.
    const gap = Math.max(CHECKPOINT_GAP, this.#tail.length / 2);
    if (text.length - this.#checkpoints.at(-1)!.length >= gap)
      this.#checkpoints.push(this.#checkpoint());
  }

  *#settle() {
    for (let size = WINDOW; ;) {
      const { length } = this.#tail;
      // Only whole lines count: the rest of a line can change what its start means.
      this.#settleWithin(this.#head + this.#tail.slice(0, this.#tail.lastIndexOf('\n', size) + 1));
      if (size >= length) return;
      size = this.#tail.length < length ? WINDOW + this.#head.length : size * 4;
      yield;
    }
  }

  #settleWithin(source: string) {
    const { tokens, starts } = lexBlocks(source);
    // The last block before which nothing can change, and the last block of all.
    let open = 0;
    let last = 0;
    let reaching = false;
    tokens.forEach(({ type, raw }, index) => {
      if (type === 'space') return;
      const afterBlank = /\n[ \t]*\n$/.test(source.slice(starts[last], starts[index]));
      if (afterBlank) reaching = false;
      const standsAlone = type === 'maths' || (type === 'heading' && raw[0] === '#');
      if (afterBlank || (standsAlone && !reaching)) open = index;
      reaching ||= ['paragraph', 'heading', 'def'].includes(type) && REACHING.test(raw);
      last = index;
    });

    const token = tokens[last] as MarkedToken | undefined;
    // Unlike a list, these cannot go on after a blank line.
    if ((token?.type === 'paragraph' || token?.type === 'heading') && source.endsWith('\n\n')) {
      open = tokens.length;
      starts[open] = source.length;
    }
    const { head, taken, count } = divide(reaching ? undefined : token);
    const divided = count > 0 && source.startsWith(head + taken, starts[last]);
    if (!divided && !open) return;

    const end = divided ? starts[last]! + head.length + taken.length : starts[open]!;
    const blocks = toBlocks(divided ? tokens : tokens.slice(0, open), this.#folds);
    if (divided) (blocks.at(-1) as Divisible).parts.length = count;
    // What has settled is added to and never copied, or a long text would take quadratic time.
    resume(this.#begun, blocks);
    this.#begun = divided ? (blocks.pop() as Divisible) : undefined;
    for (const block of blocks) this.#settled.push(block);
    if (source.includes(']:')) {
      // The blank line ends a formula that was never closed.
      const { links } = lexBlocks(source.slice(0, end) + '\n\n');
      this.#settledLinks = Object.assign(Object.create(null) as Links, links, this.#settledLinks);
    }
    this.#tail = this.#tail.slice(end - this.#head.length);
    this.#head = divided ? head : '';
  }
}

/** Adds the first of `blocks` to `begun`, whose rest it is, and puts `begun` in its place. */
function resume(begun: Divisible | undefined, blocks: Block[]) {
  if (!begun) return blocks;
  const rest = blocks[0] as Divisible;
  for (const part of rest.parts ?? []) (begun.parts as unknown[]).push(part);
  if (begun.type === 'list') begun.loose ||= (rest as List).loose;
  blocks[0] = begun;
  return blocks;
}

/** The lines of a fence that are lexed again keep their identity, if they have not changed. */
function keepLines(blocks: Block[], before: Block[] = []) {
  blocks.forEach((block, index) => {
    const old = before[index];
    if (block.type === 'quote' && old?.type === 'quote') keepLines(block.blocks, old.blocks);
    if (block.type === 'list' && old?.type === 'list') {
      const last = block.parts.length - 1;
      keepLines(block.parts[last]?.blocks ?? [], old.parts[last]?.blocks);
    }
    if (block.type === 'code' && old?.type === 'code' && block.language === old.language) {
      block.parts.every(
        (line, at) => line.text === old.parts[at]?.text && (block.parts[at] = old.parts[at]),
      );
    }
  });
}

/** Whether each line of a fence's source is one of its parts. */
const isDivisible = ({ codeBlockStyle, lang, raw }: Tokens.Code) =>
  !codeBlockStyle && !isMarkdown(lang) && !raw.includes('\0');

/**
 * Finds the `count` finished parts of a list, table or fence. Its source starts with `head`, which
 * the rest needs to be lexed alone, and then `taken`, the source of those parts.
 */
function divide(token?: MarkedToken) {
  let heading = 0;
  let pieces: string[] = [];
  if (token?.type === 'list') {
    pieces = token.items.map((item) => item.raw);
  } else if (token?.type === 'table' || (token?.type === 'code' && isDivisible(token))) {
    heading = token.type === 'table' ? 2 : 1;
    // A table's source runs on through the blank lines after it.
    pieces = (heading === 2 ? token.raw.trimEnd() : token.raw).split(/(?<=\n)/);
  }
  // What stays must hold a whole part, even after a closing fence.
  const taken = pieces.slice(heading, token?.type === 'code' ? -3 : -1);
  return { count: taken.length, head: pieces.slice(0, heading).join(''), taken: taken.join('') };
}
