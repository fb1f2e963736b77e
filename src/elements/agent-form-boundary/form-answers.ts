import { TabMemory } from '../../model/tab-memory.js';
import { seal, unseal } from './seal.js';

type Control = HTMLInputElement | HTMLSelectElement;
/** By turn, field and, for a box, its value. */
type Entered = Record<string, string | boolean>;

/** Keeps half-filled answers and reasons for the tab, sealed as its unsent text is. */
export class FormAnswers {
  readonly #form: HTMLFormElement;
  readonly #memory: TabMemory;
  readonly #key: string;
  #saves = 0;

  /** @param given The server's name for this user's draft in this thread, a dot, and its key. */
  constructor(form: HTMLFormElement, given = '') {
    const [name = '', key = ''] = given.split('.');
    this.#form = form;
    this.#memory = new TabMemory('form-answers', name);
    this.#key = key;
  }

  /** Puts back what the tab's last page left, in the fields that are still as the server drew them. */
  async restore(): Promise<void> {
    const sealed = this.#memory.read();
    // Under a new secret it can never be opened, and the next save replaces it.
    const entered = sealed && (await unseal<Entered>(this.#key, sealed).catch(() => undefined));
    if (entered) this.#fill(entered);
  }

  /** Calls `redraw`, and carries what was entered over to the fields that it draws anew. */
  keepThrough(redraw: () => void): void {
    const entered = this.#entered;
    redraw();
    this.#fill(entered);
    void this.save();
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

  async save(): Promise<void> {
    const save = ++this.#saves;
    const entered = this.#entered;
    if (Object.keys(entered).length === 0) return this.#memory.write(null);
    // A page on plain HTTP has no cipher. It keeps nothing, rather than something readable.
    const sealed = await seal(this.#key, entered).catch(() => null);
    if (save === this.#saves) this.#memory.write(sealed);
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
