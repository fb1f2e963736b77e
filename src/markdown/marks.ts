// A mark is a view that stands at a place in a text, as a citation does. The lexer keeps no places,
// so each mark goes through it as a few characters: its index, its version and what it replaced.

export interface Mark {
  /** It replaces the text from here to `end`, which is nothing, or numbers in square brackets. */
  readonly start: number;
  readonly end: number;
  /** All that its view depends on. It is drawn again only when one of these changes. */
  readonly key: readonly unknown[];
  render(): unknown;
}

/** Punctuation, as a bracket is, so that emphasis beside a mark still closes. */
export const MARK_START = '\u2e26';
/** Unicode keeps this character out of texts, for uses such as this. */
const SIGN = '\ufdd0';
/** A text that is drawn over several frames may be cut within a mark. */
const MARK = /\u2e26\ufdd0(\d*)\.?\d*:?([\d,+]*)(?:\u2e27|$)/g;

export const hasMarks = (text: string) => text.includes(SIGN);

/** A text as it was written, for where no view can stand: code, maths or an address. */
export const unmarked = (text: string) =>
  hasMarks(text)
    ? text.replace(MARK, (_, _index, was: string) => was && `[${was.replaceAll('+', ' ')}]`)
    : text;

/** The texts between marks, with the index of each mark in between. */
export const splitAtMarks = (text: string): (string | number)[] =>
  // A mark keeps to the line of the word before it.
  text
    .replaceAll(` ${MARK_START}${SIGN}`, `\u00a0${MARK_START}${SIGN}`)
    .split(MARK)
    .flatMap((part, at) => [[part], [Number(part)], []][at % 3] as string[]);

/** The marks of a text that grows. One that is as it was is written as it was. */
export class Marks {
  #marks: readonly Mark[] = [];
  readonly #versions: number[] = [];

  readonly render = (index: number): unknown => this.#marks[index]?.render();

  writeInto(whole: string, marks: readonly Mark[] = []): string {
    const text = whole.replaceAll(SIGN, '\ufffd');
    let position = 0;
    const pieces = marks.map(({ start, end, key }, index) => {
      const isSame = this.#marks[index]?.key.every((value, at) => value === key[at]);
      const version = (this.#versions[index] = (this.#versions[index] ?? 0) + (isSame ? 0 : 1));
      const before = text.slice(position, start);
      const was = text.slice(start, end).slice(1, -1).replaceAll(' ', '+');
      position = end;
      return `${before}${MARK_START}${SIGN}${index}.${version}:${was}\u2e27`;
    });
    this.#marks = marks;
    return pieces.join('') + text.slice(position);
  }
}
