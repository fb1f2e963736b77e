import { readFile, rename, rm, truncate } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createId } from '../../model/ids.js';
import { flushDirectory, ifMissing, listDirectory, makeDirectory, writeFrom } from './disk.js';

const INTENT = '.intent';
const STAGED = '.staged-';

/** Steps that are safe to repeat, on files named from the directory. */
interface Intent {
  readonly appends: { name: string; offset: number; text: string }[];
  readonly renames: { from: string; name: string }[];
  readonly removals: string[];
}

/**
 * Changes several files of a directory, all or none. The steps are flushed to an intent file
 * first, so that `recover` can finish what a crash has cut short.
 */
export class FileTransaction {
  readonly #directory: string;
  readonly #intent: Intent = { appends: [], renames: [], removals: [] };
  readonly #staged = new Map<string, string | Blob>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  static async recover(directory: string): Promise<void> {
    const transaction = new FileTransaction(directory);
    const text = await readFile(join(directory, INTENT), 'utf8').catch(ifMissing);
    // Without its line end, the intent was torn, and none of its steps has begun.
    if (text?.endsWith('\n')) {
      Object.assign(transaction.#intent, JSON.parse(text));
      await transaction.#append();
      await transaction.#finish();
    } else if (text) await truncate(join(directory, INTENT));
    for (const name of await listDirectory(directory)) {
      if (name.startsWith(STAGED)) await rm(join(directory, name));
    }
  }

  append(name: string, offset: number, text: string): void {
    this.#intent.appends.push({ name, offset, text });
  }

  replace(name: string, data: string | Blob): void {
    const from = STAGED + createId();
    this.#staged.set(from, data);
    this.#intent.renames.push({ from, name });
  }

  remove(name: string): void {
    this.#intent.removals.push(name);
  }

  /** If this rejects, call `recover` before anything else. */
  async commit(relaxed = false): Promise<void> {
    const { appends, renames, removals } = this.#intent;
    const steps = appends.length + renames.length + removals.length;
    if (steps === 0) return;
    // One line needs no intent: readers drop it if it is torn.
    const isOneLine = steps === 1 && appends[0]?.text.trim().includes('\n') === false;
    if (relaxed && isOneLine && !this.#makesFiles) return this.#append(false);

    await makeDirectory(this.#directory);
    for (const [name, data] of this.#staged) {
      const bytes = typeof data === 'string' ? data : new Uint8Array(await data.arrayBuffer());
      await writeFrom(this.#path(name), 0, bytes);
    }
    if (renames.length > 0) await flushDirectory(this.#directory);
    try {
      await writeFrom(this.#path(INTENT), 0, `${JSON.stringify(this.#intent)}\n`);
      if (this.#makesFiles) await flushDirectory(this.#directory);
      await this.#append();
    } catch (error) {
      // Most likely the disk is full. Going back needs no room, so reads go on working.
      for (const { name, offset } of appends) {
        await truncate(this.#path(name), offset).catch(ifMissing);
      }
      await writeFrom(this.#path(INTENT), 0, '');
      throw error;
    }
    await this.#finish();
  }

  get #makesFiles(): boolean {
    return this.#intent.appends.some(({ offset }) => offset === 0);
  }

  async #append(flush = true): Promise<void> {
    const results = await Promise.allSettled(
      this.#intent.appends.map(({ name, offset, text }) =>
        writeFrom(this.#path(name), offset, text, flush),
      ),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  async #finish(): Promise<void> {
    const changed = new Set(this.#makesFiles ? [this.#directory] : []);
    for (const { from, name } of this.#intent.renames) {
      const parent = dirname(this.#path(name));
      if (!changed.has(parent)) await makeDirectory(parent);
      await rename(this.#path(from), this.#path(name)).catch(ifMissing);
      changed.add(parent);
    }
    for (const name of this.#intent.removals) {
      await rm(this.#path(name), { recursive: true, force: true });
      changed.add(dirname(this.#path(name)));
    }
    for (const directory of changed) await flushDirectory(directory).catch(ifMissing);
    await truncate(this.#path(INTENT));
  }

  #path(name: string): string {
    return join(this.#directory, name);
  }
}
