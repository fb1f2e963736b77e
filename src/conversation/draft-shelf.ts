import { readSnapshot } from '../agent/snapshot.js';
import { createId } from '../model/ids.js';
import type { Body } from '../storage/codec.js';
import { RECORDS } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { toContents, toWriting, type SavedWriting, type Shelf, type Writing } from './draft.js';
import type { TabMemory } from '../model/tab-memory.js';
import type { Workspace } from './workspace.js';

export const COMPOSER = `${RECORDS.unsent}composer/`;
export const EDITS = `${RECORDS.unsent}edit/`;

/**
 * Keeps one field's drafts among its thread's records. Each tab that writes its own has its own record,
 * so that no tab's typing replaces another's.
 */
export class DraftShelf implements Shelf {
  readonly #workspace: Workspace;
  readonly #threadId: string;
  readonly #prefix: string;
  /** The record that this tab last wrote. */
  readonly #own: Pick<TabMemory, 'read' | 'write'>;

  constructor(workspace: Workspace, threadId: string, prefix: string) {
    this.#workspace = workspace;
    this.#threadId = threadId;
    this.#prefix = prefix;
    let name: string | null = null;
    // A turn's work is erased with no word to its drafts, so the tab keeps no lasting note of those.
    this.#own = prefix.startsWith(RECORDS.work)
      ? { read: () => name, write: (value) => void (name = value) }
      : workspace.tabMemory('draft', threadId, prefix);
  }

  async find(): Promise<SavedWriting | undefined> {
    const prefixes = this.#prefix === COMPOSER ? [RECORDS.draft, COMPOSER] : [this.#prefix];
    const all = (await Promise.all(prefixes.map((prefix) => this.#readAll(prefix)))).flat();
    const own = all.filter((saved) => this.isOwn(saved));
    for (const saved of new Set([...own, ...all.reverse()])) {
      if (toContents(saved).length > 0 && !(await this.isSent(saved))) return saved;
    }
    return undefined;
  }

  isOwn({ name }: SavedWriting): boolean {
    return name === this.#own.read();
  }

  async read(name: string): Promise<SavedWriting | undefined> {
    return (await this.#readAll(name))[0];
  }

  async isSent({ revision }: SavedWriting): Promise<boolean> {
    const snapshot = await readSnapshot(this.#store, { leafId: null, soughtId: revision });
    return snapshot.hasSought || snapshot.queued.some(({ turnId }) => turnId === revision);
  }

  async put(writing: Writing, revision: string, name?: string): Promise<SavedWriting> {
    name ??= `${this.#prefix}${String(Date.now()).padStart(16, '0')}-${createId()}`;
    const { text, files } = writing;
    const input = [{ role: 'user', contents: [{ type: 'text', text }, ...files] }] as const;
    this.#own.write(name);
    await this.#store.putRecord(name, { input, value: revision }, { local: true, original: true });
    return { text, files, name, revision };
  }

  async remove({ name }: SavedWriting): Promise<void> {
    if (name === this.#own.read()) this.#own.write(null);
    await this.#store.erase(name);
  }

  get #store(): ThreadStore {
    return this.#workspace.storeOf(this.#threadId);
  }

  async #readAll(prefix: string): Promise<SavedWriting[]> {
    const toSaved = ([rest, { input, text = '', value }]: [string, Body]) => ({
      // Stored answers to a form may have only `text`.
      ...(input ? toWriting(input[0]?.contents ?? []) : { text, files: [] }),
      name: prefix + rest,
      revision: typeof value === 'string' ? value : createId(),
    });
    return [...(await this.#store.readRecords(prefix))].map(toSaved);
  }
}
