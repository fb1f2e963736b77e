import { Draft } from '../../core.js';
import { SealedShelf } from './sealed-shelf.js';

type Control = HTMLInputElement | HTMLSelectElement;
/** By turn, field and, for a box, its value. */
type Entered = Record<string, string | boolean>;

/** Keeps half-filled answers and reasons for the tab, sealed as its unsent text is. */
export class FormAnswers {
  readonly #form: HTMLFormElement;
  readonly #draft: Draft;

  constructor(form: HTMLFormElement, key: string | undefined) {
    const shelf = new SealedShelf<Entered>('form-answers', key, {
      write: ({ text }) => JSON.parse(text) as Entered,
      read: (entered) => ({ text: JSON.stringify(entered), files: [], revision: '' }),
    });
    this.#form = form;
    this.#draft = new Draft({ shelf: Promise.resolve(shelf), isIndivisible: true });
  }

  /** Puts back what the tab's last page left, in the fields that are still as the server drew them. */
  async restore(): Promise<void> {
    await this.#draft.flush();
    this.#fill(JSON.parse(this.#draft.text || '{}') as Entered);
  }

  /** Calls `redraw`, and carries what was entered over to the fields that it draws anew. */
  keepThrough(redraw: () => void): void {
    const entered = this.#entered;
    redraw();
    this.#fill(entered);
    this.save();
  }

  #fill(entered: Entered): void {
    for (const control of this.#controls.filter((each) => !isChanged(each))) {
      const value = entered[keyOf(control)];
      if (value === undefined) continue;
      if (typeof value === 'string') control.value = value;
      else if (isBox(control)) control.checked = value;
      // A reason is folded away until it is wanted.
      control.closest('details')?.setAttribute('open', '');
    }
  }

  save(): void {
    const entered = this.#entered;
    this.#draft.set(Object.keys(entered).length > 0 ? JSON.stringify(entered) : '');
    void this.#draft.flush();
  }

  get #entered(): Entered {
    const changed = this.#controls.filter(isChanged);
    return Object.fromEntries(
      changed.map((each) => [keyOf(each), isBox(each) ? each.checked : each.value]),
    );
  }

  get #controls(): Control[] {
    return [...this.#form.querySelectorAll<Control>('[name^="Answer:"]')];
  }
}

const isBox = (control: Control): control is HTMLInputElement & { type: 'checkbox' | 'radio' } =>
  control.type === 'checkbox' || control.type === 'radio';

function isChanged(control: Control): boolean {
  if (control instanceof HTMLSelectElement) {
    const drawn = [...control.options].findIndex(({ defaultSelected }) => defaultSelected);
    return control.selectedIndex !== Math.max(0, drawn);
  }
  return control.checked !== control.defaultChecked || control.value !== control.defaultValue;
}

/** Some services use the same ids in every turn, so a field's name alone would not do. */
const keyOf = (control: Control) =>
  JSON.stringify([
    control.closest<HTMLElement>('[data-turn]')?.dataset.turn,
    control.name,
    isBox(control) && control.value,
  ]);
