import { TabMemory } from '../../model/tab-memory.js';
import { createId } from '../../model/ids.js';
import { followEdit, unsentText, type TracedText } from '../../model/sent-text.js';
import type { FormMessageInput } from '../form-message-input/form-message-input.js';
import { seal, unseal } from './seal.js';

/** What the composer held at one moment. The server can say whether it has had that `id`. */
interface Message {
  readonly id: string;
  readonly text: string;
  readonly fileNames: readonly string[];
}

interface Stored {
  readonly typed: Message;
  readonly posted: Message | undefined;
  /** Where the posted words stand in what is typed. */
  readonly traced?: TracedText;
}

const traceOf = ({ id, text }: Message): TracedText => [{ text, sentAs: id }];

/**
 * Keeps a form's unsent text for the tab, and takes a message out of the composer once the server
 * has it. It is sealed with a key that only this user's page is given.
 */
export class FormDraft {
  readonly #input: FormMessageInput;
  readonly #memory: TabMemory;
  readonly #key: string;
  readonly #files = new WeakMap<Message, readonly File[]>();
  #typed: Message | undefined;
  #posted: Message | undefined;
  #traced: TracedText = [];
  #saves = 0;

  /** @param given The server's name for this user's draft in this thread, a dot, and its key. */
  constructor(input: FormMessageInput, given = '') {
    const [name = '', key = ''] = given.split('.');
    this.#input = input;
    this.#memory = new TabMemory('form', name);
    this.#key = key;
  }

  /** The message that was posted, and that is not known to have arrived. */
  get postedId(): string | undefined {
    return this.#posted?.id;
  }

  /**
   * Puts back what the tab's last page left, less what has been sent. Gives the names of the files
   * that went with it, which cannot be put back.
   */
  async restore(isSent: (id: string) => Promise<boolean>): Promise<readonly string[]> {
    const sealed = this.#memory.read();
    // Under a new secret it can never be opened, and the next save replaces it.
    const stored = sealed && (await unseal<Stored>(this.#key, sealed).catch(() => undefined));
    if (!stored) return [];
    const { typed, posted } = stored;
    // Even what this tab never posted may have been sent, by a duplicate of the tab.
    const [isTypedSent, isPostedSent] = await Promise.all([
      isSent(typed.id),
      posted && posted.id !== typed.id && isSent(posted.id),
    ]);
    const sent = isTypedSent ? typed : isPostedSent ? posted : undefined;
    const traced = stored.traced ?? followEdit(posted ? traceOf(posted) : [], typed.text);
    const text = isTypedSent ? '' : isPostedSent ? unsentText(traced) : typed.text;
    const field = this.#input.querySelector('textarea');
    // The server's own draft is older than this one. What was typed just now is newer.
    const early = field?.value === field?.defaultValue ? '' : this.#input.value;
    const isRepeated = typed.text.startsWith(early);
    this.#input.value = isRepeated ? text : [text, early].filter(Boolean).join('\n');
    [this.#typed, this.#posted] = sent ? [] : [typed, posted];
    this.#traced = sent ? [] : traced;
    return typed.fileNames.filter((name) => !sent?.fileNames.includes(name));
  }

  async save(): Promise<void> {
    const typed = this.#read();
    this.#traced = followEdit(this.#traced, typed.text);
    const save = ++this.#saves;
    if (!typed.text && typed.fileNames.length === 0) return this.#memory.write(null);
    const stored: Stored = { typed, posted: this.#posted, traced: this.#traced };
    // A page on plain HTTP has no cipher. It keeps nothing, rather than something readable.
    const sealed = await seal(this.#key, stored).catch(() => null);
    if (save === this.#saves) this.#memory.write(sealed);
  }

  /** Notes that the composer's message is about to be posted. Gives the id to post it under. */
  async beginPost(): Promise<string> {
    const posted = (this.#posted = this.#read());
    this.#traced = traceOf(posted);
    await this.save();
    return posted.id;
  }

  /** Takes the posted message out of the composer. What was typed or chosen since then stays. */
  accept(): void {
    const posted = this.#posted;
    if (!posted) return;
    this.#typed = this.#posted = undefined;
    this.#input.value = unsentText(followEdit(this.#traced, this.#input.value));
    this.#traced = [];
    const kept = new DataTransfer();
    for (const file of this.#picker?.files ?? []) {
      if (!this.#files.get(posted)?.includes(file)) kept.items.add(file);
    }
    if (this.#picker) this.#picker.files = kept.files;
    void this.save();
  }

  get #picker(): HTMLInputElement | null {
    return this.#input.querySelector('[type=file]');
  }

  /** The same text and files keep their id, so that posting them again runs nothing twice. */
  #read(): Message {
    const { value: text } = this.#input;
    const files = [...(this.#picker?.files ?? [])];
    const isSame = (message: Message | undefined) =>
      message?.text === text &&
      message.fileNames.length === files.length &&
      files.every((file) => this.#files.get(message)?.includes(file));
    const known = [this.#posted, this.#typed].find(isSame);
    this.#typed = known ?? { id: createId(), text, fileNames: files.map(({ name }) => name) };
    this.#files.set(this.#typed, files);
    return this.#typed;
  }
}
