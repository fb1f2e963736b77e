/** What the visitor has opened, and how far back they have paged. It outlasts the elements. */
export class Folds {
  readonly #open = new Map<string, boolean>();
  readonly #ends = new Map<string, number | undefined>();
  readonly #redraw: () => void;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  isOpen(key: string, byDefault = false): boolean {
    return this.#open.get(key) ?? byDefault;
  }

  /** A `<details>` also reports what drawing did to it, which is no choice of the visitor's. */
  onToggle(key: string, byDefault = false) {
    return ({ target }: Event): void => {
      const { open } = target as HTMLDetailsElement;
      if (open === this.isOpen(key, byDefault)) return;
      this.#open.set(key, open);
      this.#redraw();
    };
  }

  /** Where a timeline's rows end, unless it follows the newest. */
  endOf(key: string): number | undefined {
    return this.#ends.get(key);
  }

  setEnd(key: string, end: number | undefined): void {
    this.#ends.set(key, end);
    this.#redraw();
  }
}
