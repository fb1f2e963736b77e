import { Engine } from '../../src/agent/engine.js';
import { carryOut } from '../../src/agent/locked-commands.js';
import { CoordinatedGuard } from '../../src/guard/coordinated-guard.js';
import { NoticeBus } from '../../src/storage/notices.js';
import { createCodec } from '../../src/storage/policy/policy-codec.js';
import { withFallback } from '../../src/storage/site.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { createClient } from './assistant.js';
import { ANN } from './users.js';

export const never = () => new Promise(() => {});

export const READS = [
  'readThread',
  'listThreads',
  'readBranch',
  'readChildren',
  'readTurns',
  'readRecords',
  'readChanges',
];

/** A tab or a worker. All that it does to others goes through the scheduler, and ends if it dies. */
export class Process {
  isAlive = true;
  /** A tab's address. */
  address;
  /** What listens for the visitor's next press in a tab. */
  onPress = [];
  #engine = new Engine();
  #notices = new NoticeBus();
  #signalListeners = new Set();
  #held = new Set();
  #onDeath = [];

  constructor(device, role) {
    const { world } = device;
    const { plant, redactor, protector, vault } = world;
    Object.assign(this, { device, world, name: `${device.name}-${role}${++device.started}` });
    this.site = plant.site(withFallback(this.#backend(), this.#bus()));
    this.guard = plant.guard(new CoordinatedGuard(this.#coordinator()));
    this.policies = { redactor, protector: protector && this.#scheduled(protector) };
    this.codec = plant.codec(createCodec(this.policies, this.#scheduled(vault)));
    device.processes.add(this);
  }

  step(line, effect = () => {}, details = undefined) {
    return this.world.scheduler.step(this, line, effect, details);
  }

  /** Starts the turn that a plan describes, or carries out a command that takes the lock. */
  async execute(task, ref) {
    const store = new ThreadStore(this.site, this.codec, ref);
    const thread = { store, guard: this.guard, agentId: 'agent' };
    if (task.type) return carryOut(thread, task);
    await this.#engine.start(task, { ...thread, client: createClient(this, ref) });
    return true;
  }

  isInMemory(threadId) {
    return Boolean(this.site.fallback.causeOf({ userId: ANN, threadId }));
  }

  /** What keeps the thread for this process: its own memory, or the device. */
  holderOf(threadId) {
    return this.isInMemory(threadId) ? this : this.device;
  }

  /** Like the browser, frees its locks and runs none of its code. */
  crash() {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.device.processes.delete(this);
    for (const unlock of this.#held) unlock();
    for (const listener of this.#onDeath) listener();
  }

  onDeath(listener) {
    this.#onDeath.push(listener);
  }

  #backend() {
    const { device } = this;
    const inOrder = (effect, details) =>
      this.step('storage', () => device.transactions.add(effect), details);
    const read =
      (method) =>
      (...args) =>
        inOrder(() => device.read(method, args), {
          kind: 'read',
          // Each backend numbers its changes in its own way.
          label: () => `${method} ${JSON.stringify(method === 'readChanges' ? args[0] : args)}`,
        });
    const readers = (reader) => Object.fromEntries(READS.map((method) => [method, reader(method)]));
    const atOnce = readers(
      (method) =>
        (...args) =>
          device.read(method, args),
    );
    return {
      ...readers(read),
      readTogether: (gather) =>
        inOrder(() => gather(atOnce), { kind: 'read', label: () => 'snapshot' }),
      forget: (userId, threadId) =>
        inOrder(() => device.forget(userId, threadId), {
          kind: 'write',
          onFault: () => (device.missedNotice = true),
          label: () => `FORGET ${userId} ${threadId ?? ''}`,
        }),
      write: (userId, writes) =>
        inOrder(() => device.write(userId, writes), {
          kind: 'write',
          onFault: (fault) => (device.missedNotice ||= goesUnannounced(writes, fault)),
          label: () => `WRITE ${userId}: ${writes.map(describe).join(', ')}`,
        }),
    };
  }

  #bus() {
    return {
      listen: (listener) => this.#notices.listen(listener),
      post: (notice) =>
        this.#broadcast('notices', (other) => other.#notices.post(this.world.plant.notice(notice))),
    };
  }

  /** At once to this process, and in their own time to the others. */
  #broadcast(line, deliver) {
    if (!this.isAlive) return;
    for (const other of this.device.processes) {
      if (other !== this) other.step(line, () => deliver(other));
    }
    deliver(this);
  }

  #coordinator() {
    const { locks } = this.device;
    const hold = async (request) => {
      await this.step('locks');
      const unlock = await request();
      if (!this.isAlive) return Promise.resolve(unlock?.()).then(never);
      if (unlock) this.#held.add(unlock);
      return unlock && (async () => void (this.#held.delete(unlock) && (await unlock())));
    };
    return {
      lock: (name, options) => hold(() => locks.lock(name, options)),
      mark: (name) => hold(() => locks.mark(name)),
      isMarked: (name) => this.step('locks', () => locks.isMarked(name)),
      post: (name) =>
        this.#broadcast('signals', (other) =>
          [...other.#signalListeners].forEach((listener) => listener(name)),
        ),
      listen: (listener) => {
        this.#signalListeners.add(listener);
        return () => this.#signalListeners.delete(listener);
      },
    };
  }

  /** Web Crypto takes real time, which must not decide what happens first. */
  #scheduled(protector) {
    return {
      protect: (...args) => this.step('crypto', () => protector.protect(...args)),
      unprotect: (...args) => this.step('crypto', () => protector.unprotect(...args)),
    };
  }
}

/** A known limit: tabs at rest learn of these changes only when they next read the thread. */
function goesUnannounced(writes, fault) {
  const isDeletion = writes.length === 1 && writes[0].kind === 'tombstone';
  const isPulled = writes.length > 1 && writes.at(-1).name?.startsWith('sync/');
  return fault === 'crash-after' && (isDeletion || isPulled);
}

function describe({ kind, threadId, epoch = '', id, name, prefix }) {
  return `${kind} ${threadId}@${epoch} ${id ?? name ?? prefix ?? ''}`.trim();
}
