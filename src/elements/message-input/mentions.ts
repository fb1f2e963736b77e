import type { Content } from '../../model/content.js';
import { mentionIn, spellingOf } from '../../model/mention.js';
import type { DraftController } from './draft-controller.js';

/** The kinds of input that bring words back, rather than spell them anew. */
const BRINGS_BACK = /^(insertFrom|history)/;

const spellingIn = (part: Content) => {
  const mention = mentionIn(part);
  return mention ? spellingOf(mention) : undefined;
};

/** Keeps a draft's mentions in step with its text, through cut, paste, undo and redo. */
export class Mentions {
  readonly #draft: DraftController;
  /** The parts that each spelling last stood for. */
  readonly #known = new Map<string, readonly Content[]>();
  /** The text before the last choice, which may have spelled the whole label already. */
  #beforeChoice: { readonly text: string; readonly files: readonly Content[] } | undefined;

  constructor(draft: DraftController) {
    this.#draft = draft;
  }

  /** Whether `text` opens with a mention that has been chosen already. */
  opens(text: string): boolean {
    return this.#spellings.some((spelling) => `${text} `.startsWith(`${spelling} `));
  }

  /** @param write Puts the part's spelling in the text. */
  choose(part: Content, write: () => void): void {
    const { text, files } = this.#draft;
    const others = files.filter((each) => JSON.stringify(each) !== JSON.stringify(part));
    this.#draft.set(text, [...others, part]);
    this.#beforeChoice = { text, files };
    write();
  }

  /** Call after each input. */
  follow({ inputType = '' }: InputEvent): void {
    this.#remember();
    const { text, files } = this.#draft;
    const undone = inputType === 'historyUndo' && text === this.#beforeChoice?.text;
    const kept = files.filter((part) => {
      const spelling = spellingIn(part);
      if (!spelling) return true;
      return text.includes(spelling) && (!undone || this.#beforeChoice?.files.includes(part));
    });
    const back = BRINGS_BACK.test(inputType) && !undone ? this.#broughtBack(text) : [];
    this.#draft.set(text, [...kept, ...back]);
  }

  get #spellings(): string[] {
    return this.#draft.files.flatMap((part) => spellingIn(part) ?? []);
  }

  #remember(): void {
    const { files } = this.#draft;
    for (const spelling of this.#spellings) {
      this.#known.set(
        spelling,
        files.filter((part) => spellingIn(part) === spelling),
      );
    }
  }

  #broughtBack(text: string): Content[] {
    // The longest go first, so that `@Blue jacket` does not also bring back `@Blue`.
    const known = [...this.#known].sort(([one], [other]) => other.length - one.length);
    return known.flatMap(([spelling, parts]) => {
      const pieces = text.split(spelling);
      text = pieces.join('\n');
      const isWhole = pieces.slice(1).some((rest) => !/^[\p{Cased}\d]/u.test(rest));
      return isWhole && !this.#spellings.includes(spelling) ? parts : [];
    });
  }
}
