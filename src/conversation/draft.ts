import { isFile, textOf, type Content } from '../model/content.js';
import { createId } from '../model/ids.js';
import { Queue } from '../model/queue.js';
import {
  followEdit,
  markSent,
  plainText,
  removeSent,
  unmarkSent,
  unsentText,
  type TracedText,
} from '../model/sent-text.js';
import type { ConversationDraft } from './types.js';

/** A write begun as the page unloads may be lost, so text is saved before a hand can reach Reload. */
const SAVE_MS = { text: 40, files: 200 };
/** How long a new file is kept out of sight, if storage does not answer. */
const UNSTORED_MS = 1000;
const BLANK: Writing = { text: '', files: [] };

export interface Writing {
  readonly text: string;
  readonly files: readonly Content[];
}

export interface SavedWriting extends Writing {
  /** The name of its record. */
  readonly name: string;
  /** Names this very text and these files. It becomes the id of the turn that sends them. */
  readonly revision: string;
  readonly offer?: Offer | undefined;
}

/** What was sent to a party that has yet to say whether it arrived. */
export interface Offer extends Writing {
  readonly revision: string;
  /** Where its words stand in the draft's text. */
  readonly traced: TracedText;
}

/** Where the drafts of one field are stored. Other tabs may keep theirs there too. */
export interface Shelf {
  /** This tab's own draft, or else the newest that any tab has left. None that has been sent. */
  find(): Promise<SavedWriting | undefined>;
  isOwn(saved: SavedWriting): boolean;
  read(name: string): Promise<SavedWriting | undefined>;
  isSent(saved: SavedWriting): Promise<boolean>;
  /** @param name The record to replace. Without it, a new one is made. */
  put(writing: Writing, revision: string, name?: string, offer?: Offer): Promise<SavedWriting>;
  remove(saved: SavedWriting): Promise<void>;
}

export interface DraftOptions {
  /** Without one, the draft lasts no longer than the page. */
  readonly shelf?: Promise<Shelf>;
  readonly onChange?: () => void;
  /** Shown unless something is stored, and not stored until it is changed. */
  readonly initial?: Writing | undefined;
  /** The text is a form's entries, and two such texts cannot be joined. */
  readonly isIndivisible?: boolean;
}

export function toWriting(contents: readonly Content[]): Writing {
  const files = contents.filter((part) => isFile(part) || part.type === 'custom');
  return { text: textOf([{ contents }]), files };
}

export function toContents({ text, files }: Writing): Content[] {
  return text.trim() ? [{ type: 'text', text }, ...files] : [...files];
}

/** What a send has taken from a draft. */
export interface Taken {
  readonly contents: readonly Content[];
  /** The id for its turn, by which every tab can tell that this draft has been sent. */
  readonly revision: string;
  /** The name of the record that holds it, once it is stored. */
  readonly source: Promise<string | undefined>;
  /** Call once the send is over. If it was sent, the draft lets go of just this much. */
  settle(isSent: boolean): void;
}

/**
 * Unsent input: the only copy of what a composer, an Edit box or a form holds. A failure to store
 * it is not reported, since the field still shows it and the next change tries again.
 */
export class Draft implements ConversationDraft {
  readonly #options: DraftOptions;
  readonly #steps = new Queue();
  #writing: Writing;
  #revision = createId();
  /** The record that holds it, as this tab last saw that. */
  #saved: SavedWriting | undefined;
  /** What it was when it came from storage. Another tab may yet send just that. */
  #adopted: SavedWriting | undefined;
  /** Still shown, until their sends have been accepted. */
  #sending: readonly Writing[] = [];
  /** Where the words of those sends stand in the text. */
  #traced: TracedText;
  /** Where the adopted words stand in the text. */
  #tracedAdopted: TracedText = [];
  #offer: Offer | undefined;
  /** It was typed in this tab, and does not merely show another's. */
  #isOwn = false;
  readonly #unstored = new Set<Content>();
  #isDirty = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: DraftOptions = {}) {
    const { initial } = (this.#options = options);
    this.#writing = initial ?? BLANK;
    this.#traced = [{ text: this.text }];
    this.#isOwn = initial !== undefined;
    void this.#step((shelf) => this.#load(shelf));
  }

  get text(): string {
    return this.#writing.text;
  }

  get files(): readonly Content[] {
    return this.#writing.files;
  }

  /** Without those that `attach` is still storing, so that a reload loses none that was seen. */
  get shownFiles(): readonly Content[] {
    return this.files.filter((file) => !this.#unstored.has(file));
  }

  get isBlank(): boolean {
    return toContents(this.#writing).length === 0;
  }

  get isOwn(): boolean {
    return this.#isOwn;
  }

  get isSending(): boolean {
    return this.#sending.length > 0;
  }

  /** Whether all that it holds is being sent already. */
  get isTaken(): boolean {
    return toContents(this.#unsent).length === 0;
  }

  readonly set = (text: string, files = this.files): void => {
    if (isSame({ text, files }, this)) return;
    this.#isOwn = true;
    this.#change({ text, files });
  };

  /** Adds files, which join `shownFiles` once they are stored. */
  attach(files: readonly Content[]): void {
    for (const file of files) this.#unstored.add(file);
    this.set(this.text, [...this.files, ...files]);
    const show = () => {
      clearTimeout(timer);
      for (const file of files) this.#unstored.delete(file);
      this.#options.onChange?.();
    };
    const timer = setTimeout(show, UNSTORED_MS);
    void this.flush().then(show);
  }

  /** Whether these words and files are there already. */
  holds({ text, files }: Writing): boolean {
    return this.text.includes(text) && files.length <= this.files.length;
  }

  /** Adds to the end, on a line of its own. */
  add({ text, files }: Writing): void {
    this.set([this.text, text].filter(Boolean).join('\n'), [...this.files, ...files]);
  }

  /** Gives what it holds for a send, and goes on showing that. Gives nothing if it is blank. */
  take(): Taken | undefined {
    const [taken, revision, wasDirty] = [this.#unsent, this.#revision, this.#isDirty];
    const contents = toContents(taken);
    if (contents.length === 0) return undefined;
    this.#sending = [...this.#sending, taken];
    this.#traced = markSent(this.#traced, revision);
    this.#revision = createId();
    this.#isDirty = false;
    // The record goes with the send. Whatever is typed meanwhile gets a new one.
    const kept = this.#step(async (shelf) => {
      const saved = this.#saved;
      this.#saved = this.#adopted = undefined;
      return saved && !wasDirty ? saved : shelf.put(taken, revision, saved?.name);
    });
    const settle = (isSent: boolean) => {
      this.#sending = this.#sending.filter((other) => other !== taken);
      this.#isDirty ||= !isSent;
      this.#traced = (isSent ? removeSent : unmarkSent)(this.#traced, revision);
      this.#show({ text: plainText(this.#traced), files: this.#filesBut(isSent ? [taken] : []) });
      void this.flush();
      void this.#step(async (shelf) => {
        const record = await kept;
        if (record) await shelf.remove(record);
      });
    };
    return { contents, revision, source: kept.then((record) => record?.name), settle };
  }

  /** The id of the latest offer, until that is accepted. */
  get offerId(): string | undefined {
    return this.#offer?.revision;
  }

  /**
   * As `take`, for a send whose answer may be lost: it all stays stored until `accept`. Gives the
   * id to send it under. The same text and files keep their id, so that nothing runs twice.
   */
  async offer(): Promise<string> {
    const [{ text, files }, last] = [this, this.#offer];
    const revision = last && isSame(last, this) ? last.revision : this.#revision;
    this.#offer = { text, files, revision, traced: [{ text, sentAs: revision }] };
    this.#isDirty = true;
    await this.flush();
    return revision;
  }

  /** Lets go of what was offered. What has been typed or chosen since then stays. */
  accept(): void {
    const offer = this.#offer;
    this.#offer = undefined;
    if (offer) this.#change({ text: unsentText(offer.traced), files: this.#filesBut([offer]) });
  }

  /** Writes what is waiting. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    await this.#step((shelf) => this.#save(shelf));
  }

  /** Looks at what other tabs have done with it. */
  check(): void {
    if (this.#saved ?? this.#adopted) void this.#step((shelf) => this.#reconcile(shelf));
  }

  /** As `check`, but a draft that holds nothing also takes up one that another tab has begun. */
  catchUp(): void {
    if (this.isBlank && !this.#isOwn) void this.#step((shelf) => this.#load(shelf));
    else this.check();
  }

  get #unsent(): Writing {
    return { text: unsentText(this.#traced), files: this.#filesBut(this.#sending) };
  }

  #filesBut(sent: readonly Writing[]): readonly Content[] {
    if (sent.length === 0) return this.files;
    return this.files.filter((file) => !sent.some(({ files }) => files.includes(file)));
  }

  #show(writing: Writing): void {
    this.#writing = writing;
    this.#traced = followEdit(this.#traced, writing.text);
    this.#tracedAdopted = followEdit(this.#tracedAdopted, writing.text);
    this.#offer &&= { ...this.#offer, traced: followEdit(this.#offer.traced, writing.text) };
    this.#options.onChange?.();
  }

  #change(writing: Writing): void {
    this.#revision = createId();
    this.#isDirty = true;
    const hasOtherParts = !isSame({ text: this.text, files: writing.files }, this);
    // Each save writes a draft's files again, so typing beside them is saved less often.
    const delay = SAVE_MS[writing.files.some(({ type }) => type === 'data') ? 'files' : 'text'];
    this.#timer ??= setTimeout(() => void this.flush(), delay);
    this.#show(writing);
    if (hasOtherParts) void this.flush();
  }

  #adopt(saved: SavedWriting | undefined): void {
    this.#saved = this.#adopted = saved;
    this.#revision = saved?.revision ?? createId();
    this.#offer = saved?.offer;
    this.#tracedAdopted = saved ? traceOf(saved) : [];
    this.#show(saved ?? BLANK);
  }

  #step<T>(step: (shelf: Shelf) => Promise<T>): Promise<T | undefined> {
    const { shelf } = this.#options;
    return this.#steps.add(() => shelf?.then(step)).catch(() => undefined);
  }

  async #load(shelf: Shelf): Promise<void> {
    const stored = await shelf.find();
    if (!stored) return;
    const { text, files, isSending } = this;
    if (!this.#isDirty && !isSending) {
      this.#isOwn ||= shelf.isOwn(stored);
      return this.#adopt(stored);
    }
    // The visitor began to type before the stored draft had been read.
    if (this.#options.isIndivisible) return void (this.#saved = stored);
    this.#saved = this.#adopted = stored;
    this.#tracedAdopted = traceOf(stored);
    const isRetyped = !isSending && stored.text.startsWith(text);
    const joined = isSending ? text + stored.text : [stored.text, text].filter(Boolean).join('\n');
    this.#change({ text: isRetyped ? stored.text : joined, files: [...stored.files, ...files] });
  }

  async #save(shelf: Shelf): Promise<void> {
    if (!this.#isDirty) return;
    const [unsent, saved] = [this.#unsent, this.#saved];
    this.#isDirty = false;
    if (toContents(unsent).length > 0) {
      this.#saved = await shelf.put(unsent, this.#revision, saved?.name, this.#offer);
    } else if (saved) {
      this.#saved = undefined;
      await shelf.remove(saved);
    }
  }

  async #reconcile(shelf: Shelf): Promise<void> {
    const saved = this.#saved;
    // Read first: a record goes in the same write that sends it, so a send is never missed.
    const stored = saved && (await shelf.read(saved.name));
    for (const seen of new Set([saved, this.#adopted])) {
      if (!seen || seen.revision === stored?.revision || !(await shelf.isSent(seen))) continue;
      const traced =
        seen === this.#adopted ? this.#tracedAdopted : followEdit(traceOf(seen), this.text);
      this.#adopted = undefined;
      if (seen === saved) this.#saved = undefined;
      return this.#change({ text: unsentText(traced), files: this.#filesBut([seen]) });
    }
    if (stored?.revision === saved?.revision) return;
    const losesNothing =
      stored?.text.startsWith(this.text) && stored.files.length >= this.files.length;
    if (!this.#isDirty && (!this.#isOwn || losesNothing)) return this.#adopt(stored);
    // Another tab has made the record its own, so this tab's words need another.
    this.#saved = undefined;
    this.#isDirty = true;
    await this.#save(shelf);
  }
}

const isSame = (one: Writing, other: Writing) =>
  one.text === other.text &&
  one.files.length === other.files.length &&
  one.files.every((file, at) => file === other.files[at]);

const traceOf = ({ text, revision }: SavedWriting): TracedText => [{ text, sentAs: revision }];
