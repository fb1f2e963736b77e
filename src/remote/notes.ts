import type { JsonValue } from '../model/json.js';
import type { EntryStore } from '../storage/entry-store.js';
import { FORMAT_VERSION, type RecordEntry } from '../storage/entries.js';
import { USER_RECORDS } from '../storage/records.js';
import { NAMES } from '../storage/repository/names.js';

/** A local record of the user in which sync keeps its books. It holds no content. */
export class Note<T> {
  readonly name: string;

  constructor(
    readonly entryStore: EntryStore,
    readonly userId: string,
    ...path: string[]
  ) {
    this.name = [NAMES.sync, ...path].join('/');
  }

  async read(): Promise<T | undefined> {
    const query = { threadId: USER_RECORDS, prefix: this.name };
    const records = await this.entryStore.readRecords(this.userId, query);
    const data = records.find(({ name }) => name === this.name)?.payload.data;
    return (data as { value: T } | undefined)?.value;
  }

  entry(value: T): RecordEntry {
    return {
      kind: 'record',
      version: FORMAT_VERSION,
      threadId: USER_RECORDS,
      epoch: 0,
      name: this.name,
      at: Date.now(),
      local: true,
      payload: { data: { value: value as JsonValue } },
    };
  }

  write(value: T, options?: { relaxed?: boolean }): Promise<void> {
    return this.entryStore.write(this.userId, [this.entry(value)], options);
  }
}
