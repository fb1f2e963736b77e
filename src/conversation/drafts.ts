import type { Content } from '../model/content.js';
import { Listeners } from '../model/listeners.js';
import { Queue } from '../model/queue.js';
import type { NoticeBody } from '../storage/notices.js';
import { RECORDS } from '../storage/records.js';
import { Draft, toWriting } from './draft.js';
import { isHidden, onPage } from './page.js';
import type { StoredDrafts } from './stored-drafts.js';

/** All that is unsent in one thread: in its composer, its Edit boxes, and the forms that it asks. */
export class Drafts {
  readonly composer: Draft;
  readonly #place: Promise<StoredDrafts>;
  readonly #inView: AbortSignal;
  readonly #listeners = new Listeners();
  /** By turn id. */
  readonly #edits = new Map<string, Draft>();
  /** By turn id, and then by approval id. */
  readonly #answers = new Map<string, Map<string, Draft>>();
  readonly #handovers = new Queue();
  #isUnlisted = false;
  /** Set while the thread is marked as one whose draft no list leads to. */
  #marking: AbortController | undefined;
  #timesForgotten = 0;
  /** Nothing here was written before this time. */
  #cleanSince = Date.now();
  #timesEdited = 0;

  /** @internal Until `place` resolves, drafts are only kept in memory. */
  constructor(place: Promise<StoredDrafts>, inView: AbortSignal) {
    this.#place = place;
    this.#inView = inView;
    const onChange = () => (this.#markIfUnlisted(), this.#listeners.tell());
    this.composer = new Draft({ shelf: place.then((stored) => stored.composerShelf()), onChange });
    this.#restoreEdits().catch(ignore);
    inView.addEventListener('abort', () => void this.flush());
  }

  /** Rises when the user is removed from the device, so that a field can drop its undo history. */
  get timesForgotten(): number {
    return this.#timesForgotten;
  }

  /** Rises with each change to any edit box, and not with the composer's. */
  get timesEdited(): number {
    return this.#timesEdited;
  }

  /** Calls back after each change of any draft. Returns the function that stops it. */
  readonly subscribe = this.#listeners.add;

  /** The draft of a question that is being edited. */
  editOf(turnId: string): Draft | undefined {
    const draft = this.#edits.get(turnId);
    // An edit that only showed another tab's is over once that tab has sent or cancelled it.
    return draft && (draft.isOwn || !draft.isBlank) ? draft : undefined;
  }

  /** The turns whose questions are being edited, on any branch. */
  get editedIds(): string[] {
    return [...this.#edits.keys()].filter((turnId) => this.editOf(turnId));
  }

  beginEdit(turnId: string, question: readonly Content[]): void {
    if (!this.editOf(turnId)) this.#addEdit(turnId, question);
    this.#onEdit();
  }

  endEdit(turnId: string): void {
    this.#edits.get(turnId)?.set('', []);
    this.#edits.delete(turnId);
    this.#onEdit();
  }

  /**
   * What is being entered in answer to a request: a form's entries, or a reason. It goes with the
   * rest of its turn's work once the next turn opens.
   */
  answerOf(turnId: string, approvalId: string): Draft {
    const ofTurn = this.#answers.get(turnId) ?? new Map<string, Draft>();
    const shelf = () => this.#place.then((stored) => stored.answerShelf(turnId, approvalId));
    const draft =
      ofTurn.get(approvalId) ??
      new Draft({ shelf: shelf(), onChange: this.#listeners.tell, isIndivisible: true });
    this.#answers.set(turnId, ofTurn.set(approvalId, draft));
    return draft;
  }

  /** Writes what is waiting. */
  async flush(): Promise<void> {
    await Promise.all([...this.#messages, ...this.#entries].map((draft) => draft.flush()));
  }

  /** @internal Call with what each reading of the thread has shown. */
  follow({ isUnlisted, askingIds }: { isUnlisted: boolean; askingIds: readonly unknown[] }): void {
    this.#isUnlisted = isUnlisted;
    this.#markIfUnlisted();
    // A settled answer would otherwise be stored again, once it found that its record had gone.
    for (const turnId of this.#answers.keys()) {
      if (!askingIds.includes(turnId)) this.#answers.delete(turnId);
    }
  }

  /** @internal Call with each notice that concerns the thread, or every thread of the user. */
  hear(notice: NoticeBody): void {
    if (notice.type === 'user-removed') this.#forget();
    if (notice.type !== 'changed') return;
    const mayConcern = notice.records?.some((name) => name.startsWith(RECORDS.unsent)) ?? true;
    if (mayConcern) for (const draft of this.#messages) draft.check();
    const isEntered = notice.records?.some((name) => name.includes('/entered/'));
    if (isEntered) for (const draft of this.#entries) draft.catchUp();
  }

  /** @internal For a page that has heard nothing for a while, as when it was frozen. */
  async catchUp(): Promise<void> {
    const stored = await this.#place;
    const { workspace } = stored;
    const { isForgotten, isPresent } = await workspace.readPresence();
    if (isForgotten && !isPresent) {
      const { site, userId } = workspace;
      const at = await stored.readForgottenAt();
      // The mark stays until the visitor sends, and what they have typed since is not to be lost.
      if (at !== undefined && at >= this.#cleanSince) this.#forget();
      return site.fallback?.dropForgotten(userId, at);
    }
    for (const draft of this.#messages) draft.check();
    this.#markIfUnlisted();
  }

  /** @internal Takes what was written in a thread that another device has deleted. Says if it did. */
  takeReturned(): Promise<boolean> {
    // The tab that the visitor is looking at gets it.
    return this.#handovers.add(
      async () => !isHidden() && (await this.#place).takeReturned(this.composer),
    );
  }

  /** @internal Takes a draft that was left in a new chat, other than in the one just left for this. */
  async takeLeft(exceptId: string | undefined): Promise<void> {
    await (await this.#place).takeLeft(exceptId, this.composer, this.#inView);
  }

  get #messages(): Draft[] {
    return [this.composer, ...this.#edits.values()];
  }

  get #entries(): Draft[] {
    return [...this.#answers.values()].flatMap((ofTurn) => [...ofTurn.values()]);
  }

  readonly #onEdit = (): void => {
    this.#timesEdited++;
    this.#listeners.tell();
  };

  #markIfUnlisted(): void {
    if (!this.#isUnlisted) this.#marking?.abort();
    if (!this.#isUnlisted || this.composer.isBlank || this.#marking?.signal.aborted === false)
      return;
    const marking = (this.#marking = new AbortController());
    const signal = AbortSignal.any([marking.signal, this.#inView]);
    // A lock that is held keeps a page out of the back/forward cache.
    onPage(['pagehide'], () => marking.abort(), signal);
    this.#place.then((stored) => stored.markUnlisted(signal)).catch(() => marking.abort());
  }

  #forget(): void {
    this.#timesForgotten++;
    this.#cleanSince = Date.now() + 1;
    this.#marking?.abort();
    for (const draft of [...this.#messages, ...this.#entries]) draft.set('', []);
    this.#edits.clear();
    this.#onEdit();
  }

  #addEdit(turnId: string, question?: readonly Content[]): void {
    const shelf = this.#place.then((stored) => stored.editShelf(turnId));
    const initial = question && toWriting(question);
    this.#edits.set(turnId, new Draft({ shelf, onChange: this.#onEdit, initial }));
  }

  async #restoreEdits(): Promise<void> {
    for (const turnId of await (await this.#place).readEditedIds()) {
      if (!this.#edits.has(turnId)) this.#addEdit(turnId);
    }
  }
}

// A thread that cannot be read says so where it is shown.
const ignore = () => undefined;
