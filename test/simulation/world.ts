import { ThreadRunGuard } from '../../src/guard/thread-run-guard.js';
import { ThreadkeepError } from '../../src/model/errors.js';
import { exchange } from '../../src/server/exchange.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { NoticeBus } from '../../src/storage/notices.js';
import { keyProtector } from '../../src/storage/policy/protectors.js';
import { createRedactor } from '../../src/storage/policy/redaction.js';
import { ACTIONS, chooseAction, MAX_BYTES, THREADS, undecided } from './actions.js';
import { audit, auditMemory } from './audit.js';
import { Device } from './device.js';
import { Ledger } from './ledger.js';
import { createRandom } from './random.js';
import { Scheduler } from './scheduler.js';
import { Surroundings } from './surroundings.js';
import { Tab } from './tab.js';
import { ANN } from './users.js';

/** Milliseconds between one action and the next: most land in the middle of the one before. */
const PAUSES = [1, 5, 15, 40, 80, 150, 300, 600];
/** Longer than a stall, a watcher's check and the courtesy to the tab that asked. */
const REST_MS = 4500;

let worlds = 0;

/** One schedule: two tabs on one device, perhaps a second device and a server, and a model. */
export class World {
  lines = [];
  server = { entryStore: new MemoryStore(), bus: new NoticeBus() };
  #serverGuard = new ThreadRunGuard({ shared: false });

  constructor({ seed, key, plant, createStore, isTraced }) {
    const random = createRandom(seed);
    Object.assign(this, { random, plant, isTraced });
    this.surroundings = new Surroundings(createRandom(~seed));
    this.scheduler = new Scheduler(this);
    this.ledger = new Ledger(this);
    this.hasWorker = random.chance(0.5);
    this.redactor = random.chance(0.3) ? createRedactor({ masks: ['email'] }) : undefined;
    this.protector = random.chance(0.2) ? keyProtector(key) : undefined;
    this.hasSmallDisk = random.chance(0.4) || plant.favours.includes('toggleDisk');
    this.vault = keyProtector(key, 'vault');
    const names = random.chance(0.5) ? ['A', 'B'] : ['A'];
    this.devices = names.map(
      (name) => new Device(this, name, createStore(), `${name}${++worlds}/`),
    );
    this.tabs = [this.devices[0], ...this.devices].map((device) => new Tab(device, THREADS[0]));
  }

  log(describe) {
    if (this.isTraced)
      this.lines.push(`${String(this.surroundings.now).padStart(6)} ${describe()}`);
  }

  /** The real server's half of an exchange, with JSON in between. */
  async serve(userId, request) {
    const copy = (value) => JSON.parse(JSON.stringify(value));
    this.ledger.exposed(request.entries);
    if (JSON.stringify(request).length > MAX_BYTES) throw new ThreadkeepError('too-large');
    const answer = await exchange(this.server, this.#serverGuard, userId, copy(request)).catch(
      ({ code, message }) => Promise.reject(new ThreadkeepError(code, message)),
    );
    this.ledger.users.served(userId, request.entries);
    return copy(answer);
  }

  /** A refusal is an answer that a visitor can be shown. Any other error is a fault. */
  refusal = (error) => {
    this.log(() => `Refused: ${error}`);
    this.ledger.check(error instanceof ThreadkeepError, 'no stray error', error.stack);
  };

  async play(length, faultFor) {
    const { random, scheduler } = this;
    scheduler.faultFor = () => undefined;
    await scheduler.run(100);
    // On a device that has never synced, there is nothing to compare an account with.
    for (const tab of this.tabs.slice(1)) await this.#sync(tab);
    scheduler.kinds.length = 0;
    scheduler.faultFor = faultFor;
    for (let count = 0; count < length; count++) {
      const tab = random.pick(this.tabs);
      this.#act(tab, count === 0 ? 'send' : chooseAction(tab, random));
      await scheduler.run(random.pick(PAUSES));
    }
    await scheduler.run(300);
    this.steps = [...scheduler.kinds];
    scheduler.faultFor = () => undefined;
    await this.#recover();
    await audit(this);
  }

  close() {
    for (const tab of this.tabs) tab.close();
  }

  /** With the faults over, every tab must come to rest, and take a message. */
  async #recover() {
    const { tabs, ledger, scheduler } = this;
    this.log(() => 'The faults end.');
    this.isRecovering = true;
    await this.#leaveMemory();
    if (this.hasChangedUser) await this.#signAnnIn();
    this.surroundings.setOnline(true);
    for (const tab of tabs) if (tab.device.missedNotice) tab.wake();
    await scheduler.run(REST_MS);
    for (const tab of tabs) {
      if (!tab.state.problem || tab.state.problem.code === 'deleted') continue;
      this.#act(tab, 'retry');
      await scheduler.run(REST_MS);
    }
    // A thread that no tab shows is taken up by the next page to load.
    if (this.hasSwitched) {
      dispatchEvent(new Event('online'));
      await scheduler.run(REST_MS);
    }
    const isSent = this.#act(this.random.pick(tabs), 'send');
    await scheduler.run(REST_MS);
    const question = await Promise.race([isSent, undefined]);
    ledger.check(question?.isAccepted, 'unstuck', 'the last message was not accepted');
    await this.#drainQueues();
    await this.#syncAll();
    for (const { state, process } of tabs) {
      const isAtRest = ['idle', 'error', 'awaiting-input'].includes(state.status);
      // A tab goes on saying that the thread it showed has gone, until it is next used.
      const isWell = !state.problem || state.problem.code === 'deleted';
      const isFree = isAtRest && isWell && state.queued.length === 0;
      const detail = `${process.name} is ${state.status} ${JSON.stringify(state.problem) ?? ''}`;
      ledger.check(isFree, 'unstuck', detail);
    }
  }

  /** Checks the pages that have gone on in memory, and then makes room and reloads them. */
  async #leaveMemory() {
    const { tabs, devices, ledger, scheduler } = this;
    await scheduler.run(REST_MS);
    auditMemory(this);
    for (const device of devices) device.setFull(false);
    if (ledger.refusedWrites > 0) await scheduler.run(REST_MS);
    for (const { process } of tabs) {
      if (process.site.fallback.movedOf(ANN).length > 0) process.crash();
    }
    await scheduler.run(300);
  }

  /** A queue waits at a question or a failure, on the branch where it was written. */
  async #drainQueues() {
    for (const tab of this.tabs) {
      for (let presses = 0; tab.state.queued.length > 0 && presses < 12; presses++) {
        this.#act(tab, 'showQueue');
        await this.scheduler.run(100);
        this.#act(tab, undecided(tab) ? 'approve' : 'send');
        await this.scheduler.run(REST_MS);
      }
    }
  }

  async #signAnnIn() {
    await this.scheduler.run(REST_MS);
    for (const device of this.devices) device.cookie = ANN;
    for (const tab of this.tabs) tab.process.crash();
    await this.scheduler.run(300);
  }

  async #syncAll() {
    const [first, , second = first] = this.tabs;
    // A pulled turn can free a queue, whose replies then have to be synced too.
    for (let asked = -1; asked < this.ledger.replies.size;) {
      asked = this.ledger.replies.size;
      for (const tab of new Set([first, second]).size > 1 ? [first, second, first] : [first]) {
        tab.device.syncStatus = await this.#sync(tab);
        this.ledger.check(tab.device.syncStatus, 'converged', `${tab.process.name} could not sync`);
      }
    }
  }

  async #sync(tab) {
    const status = tab.sync().catch(this.refusal);
    await this.scheduler.run(2000);
    return Promise.race([status, undefined]);
  }

  async #act(tab, name) {
    this.log(() => `${tab.process.name} ${name.toUpperCase()} in ${tab.threadId} as ${tab.userId}`);
    this.hasSwitched ||= name === 'switchThread';
    const act = async () => ACTIONS[name](tab, this.random);
    const isRequest = /^(send|retry|edit|approve)/.test(name);
    return (isRequest ? this.ledger.users.acting(tab.device, act) : act()).catch(this.refusal);
  }
}
