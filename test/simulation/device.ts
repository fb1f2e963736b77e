import { Queue } from '../../src/model/queue.js';
import { localCoordinator } from '../../src/guard/local-coordinator.js';
import { ThreadkeepError } from '../../src/model/errors.js';
import { createId } from '../../src/model/ids.js';
import { DEVICE } from '../../src/storage/records.js';
import { Process, READS } from './process.js';
import { ANN } from './users.js';

/** One browser: its database, its locks, its worker and whichever tabs are open. */
export class Device {
  processes = new Set();
  locks = localCoordinator();
  transactions = new Queue();
  started = 0;
  missedNotice = false;
  /** The tab that is syncing. */
  syncer;
  /** Whose cookie the browser holds. */
  cookie = ANN;
  #isFull = false;
  /** A removal has left room for a tombstone, or for the device's own notes. */
  #hasGap = false;
  #reads = new Map();
  #worker;

  /** @param space Sets this device's users apart from all others in a shared database. */
  constructor(world, name, entryStore, space) {
    const inSpace = (who) =>
      typeof who === 'string' ? space + who : { ...who, userId: space + who.userId };
    const forward =
      (method) =>
      (who, ...rest) =>
        entryStore[method](inSpace(who), ...rest);
    const own = Object.fromEntries([...READS, 'write', 'forget'].map((m) => [m, forward(m)]));
    Object.assign(this, { world, name, entryStore: world.plant.entryStore(own) });
  }

  /** Tabs repeat each other's reads, so the database is asked again only after a write that bears on one. */
  async read(method, args) {
    const key = method + JSON.stringify(args);
    const read = this.#reads.get(key) ?? { method, args, found: this.entryStore[method](...args) };
    this.#reads.set(key, read);
    const found = await read.found;
    return Array.isArray(found) ? [...found] : found;
  }

  get isFull() {
    return this.#isFull;
  }

  setFull(isFull) {
    this.#isFull = isFull;
    this.#hasGap = false;
  }

  async write(userId, writes) {
    const fits = ({ kind }) =>
      kind === 'erase' || (this.#hasGap && (kind === 'tombstone' || userId === DEVICE));
    if (this.#isFull && !writes.every(fits)) {
      this.world.ledger.refusedWrites++;
      throw new ThreadkeepError('storage-full');
    }
    for (const [key, read] of this.#reads) {
      if (writes.some((write) => bearsOn(write, read))) this.#reads.delete(key);
    }
    await this.entryStore.write(userId, writes, { relaxed: true });
    this.world.ledger.wrote(this, userId, writes);
  }

  async forget(userId, threadId) {
    this.#reads.clear();
    this.#hasGap = true;
    await this.entryStore.forget(userId, threadId);
    if (userId === ANN) this.world.ledger.dropped(this, threadId);
  }

  /** As the page's link does, repeats a command whose worker died before it answered. */
  askWorker(tab, command, ref) {
    if (!tab.isAlive) return new Promise(() => {});
    if (!this.#worker?.isAlive) this.#worker = new Process(this, 'worker');
    const worker = this.#worker;
    const outcome = new Promise((resolve, reject) => {
      worker.onDeath(() => resolve('died'));
      worker.step('commands', () => void worker.execute(command, ref).then(resolve, reject));
    });
    return outcome
      .finally(() => tab.step(`answer ${createId()}`))
      .then((answer) => (answer === 'died' ? this.askWorker(tab, command, ref) : answer));
  }

  stopWorker() {
    this.#worker?.crash();
  }
}

function bearsOn({ kind, local, name, prefix }, { method, args: [, query] }) {
  if (kind === 'thread' || kind === 'tombstone') return true;
  if (method !== 'readRecords') return kind === 'turn' || (kind === 'record' && !local);
  return (
    (name ?? prefix)?.startsWith(query.prefix) ||
    (kind === 'erase' && query.prefix.startsWith(prefix))
  );
}
