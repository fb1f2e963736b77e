import type { Offer, SavedWriting, Shelf, Writing } from '../../core.js';
import { TabMemory } from '../../model/tab-memory.js';
import { seal, unseal } from './seal.js';

type Kept = Omit<SavedWriting, 'name'>;

/** How one kind of draft is stored. */
export interface Format<Stored> {
  write(draft: Kept): Stored;
  /** Leaves out whatever has been sent. */
  read(stored: Stored): Kept | Promise<Kept>;
}

/** Keeps one draft for the tab, sealed with a key that only this user's page is given. */
export class SealedShelf<Stored extends object> implements Shelf {
  readonly #memory: TabMemory;
  readonly #key: string;
  readonly #format: Format<Stored>;

  /** @param given The server's name for this user's drafts in this thread, a dot, and their key. */
  constructor(kind: string, given: string | undefined, format: Format<Stored>) {
    const [name = '', key = ''] = given?.split('.') ?? [];
    this.#memory = new TabMemory(kind, name);
    this.#key = key;
    this.#format = format;
  }

  async find(): Promise<SavedWriting | undefined> {
    const sealed = this.#memory.read();
    // Under a new secret it can never be opened.
    const stored = sealed && (await unseal<Stored>(this.#key, sealed).catch(() => undefined));
    const kept = stored ? await this.#format.read(stored) : undefined;
    await (kept?.text ? this.put(kept, kept.revision, '', kept.offer) : this.remove());
    return kept && { ...kept, name: '' };
  }

  // No other tab can write here.
  readonly read = () => this.find();
  readonly isOwn = () => true;
  readonly isSent = () => Promise.resolve(false);

  async put({ text, files }: Writing, revision: string, name = '', offer?: Offer) {
    const saved = { text, files, revision, name, offer };
    // A page on plain HTTP has no cipher. It keeps nothing, rather than something readable.
    this.#memory.write(await seal(this.#key, this.#format.write(saved)).catch(() => null));
    return saved;
  }

  remove(): Promise<void> {
    return Promise.resolve(this.#memory.write(null));
  }
}
