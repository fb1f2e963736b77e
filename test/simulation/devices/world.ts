import { setImmediate } from 'node:timers/promises';
import { textOf } from '../../../src/model/content.js';
import { isCutShort } from '../../../src/model/turn.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { text } from '../../support/builders.js';
import { createRandom } from '../random.js';
import { Surroundings } from '../surroundings.js';
import { Backend } from './backend.js';
import { Device } from './device.js';
import { Model } from './model.js';
import { Server } from './server.js';

const PAUSES = [20, 100, 300, 700, 1500, 3000, 7000];
const GLANCE_MS = 250;
const FALSE_FOR_MS = 5000;

const askedIn = ({ state }) =>
  state.turns.filter(({ turn, open }) => !open && turn.input.at(-1)?.role === 'user');

/** Each gives `false` if it is not on offer. */
const ACTIONS = {
  send: (device, world) => device.chat.send(world.nextWords('q')),
  edit(device, world) {
    const view = world.random.pick(askedIn(device));
    return view !== undefined && device.chat.edit(view.turn.id, world.nextWords('q'));
  },
  regenerate(device, { random }) {
    const view = random.pick(askedIn(device));
    return view !== undefined && device.chat.regenerate(view.turn.id);
  },
  retry: ({ chat, state }) => state.status === 'error' && chat.retry(),
  stop: ({ chat, state }) => state.status === 'streaming' && chat.stop(),
  approve: ({ chat, approvalId }) => approvalId !== undefined && chat.approve(approvalId),
  choose(device, { random }) {
    const forks = device.state.turns.filter(({ versions }) => versions.length > 1);
    device.hasChosen ||= forks.length > 0;
    return forks.length > 0 && device.chat.showVersion(random.pick(random.pick(forks).versions));
  },
  leave: (device) => device.close(),
  staff: (_, world) => world.server.isUp && world.writeAsStaff(),
  toggleServer: (_, { server }) => (server.isUp ? server.kill() : server.start()),
  toggleStore: (_, { server }) => void (server.isFull = !server.isFull),
};
const WEIGHTS = { send: 6, edit: 3, regenerate: 3, retry: 4, stop: 1, approve: 8, staff: 2 };
const OFFERED = Object.keys(ACTIONS).flatMap((name) => Array(WEIGHTS[name] ?? 1).fill(name));

/** One schedule: two devices, one owner, staff, and a server that dies and fills up. */
export class World {
  violations = new Map();
  lines = [];
  #count = 0;
  /** By device and status: since when it has been false. */
  #falseSince = new Map();
  #claims;

  constructor(seed, owner) {
    this.random = createRandom(seed);
    this.surroundings = new Surroundings(createRandom(~seed));
    const jitter = createRandom(seed + 1e6);
    Math.random = () => jitter.below(1000) / 1000;
    this.owner = owner;
    this.model = new Model(this.random);
    this.server = this.owner === 'history' ? new Backend(this) : new Server(this);
    globalThis.fetch = (url, init) => this.server.fetch(url, init);
    this.devices = ['A', 'B'].map((name) => new Device(this, name));
  }

  nextWords(kind) {
    return `${kind}${++this.#count}`;
  }

  writeAsStaff() {
    const id = this.nextWords('staff');
    const message = { id, role: 'assistant', author: { name: 'Kim' }, contents: [text(id)] };
    if (this.owner === 'history') return void this.server.rows.push(message);
    return this.server.repository.appendMessages('ann', 'thread', [message]);
  }

  async play(length) {
    const { random, devices, server } = this;
    await this.#run(1000);
    for (let done = 0; done < length;) {
      const device = random.pick(devices);
      if (this.#act(device, device.chat ? random.pick(OFFERED) : 'return') === false) continue;
      done++;
      await this.#run(random.pick(PAUSES));
    }
    this.log('The faults end.');
    this.model.isReliable = true;
    server.isFull = false;
    if (!server.isUp) server.start();
    for (const device of devices) if (!device.chat) device.open();
    await this.#rest();
    this.#audit();
    for (const device of devices) device.close();
    server.kill();
    await setImmediate();
  }

  #act(device, name) {
    const outcome = name === 'return' ? device.open() : ACTIONS[name](device, this);
    if (outcome !== false) this.log(`${device.name} ${name.toUpperCase()}`);
    // A refusal is an answer that a visitor can be shown. Any other error is a fault.
    outcome?.catch?.((error) => {
      this.log(`  ${device.name}'s ${name} is refused as ${error.code}`);
      this.#check(error.name === 'ThreadkeepError', 'no stray error', error.stack);
    });
    return outcome;
  }

  async #rest() {
    await this.#run(45_000);
    // A queue waits behind a failure or an approval until its visitor acts.
    for (const device of this.devices) {
      for (const { id } of device.state.queued) void device.chat.withdraw(id);
    }
    await this.#run(15_000);
    if (this.owner !== 'history') return;
    // What the backend never got, or has yet to hear the answer to, is only on its own device.
    for (const device of this.devices) {
      await this.#comeBack();
      if (isCutShort(device.state.turns.at(-1)?.turn ?? {})) void device.chat.retry();
      else this.#act(device, 'approve');
      await this.#run(2000);
    }
    await this.#comeBack();
  }

  /** A backend does not push, so a page hears of its changes when the visitor comes back to it. */
  #comeBack() {
    dispatchEvent(new Event('online'));
    return this.#run(3000);
  }

  #audit() {
    const followers = this.devices.filter(({ hasChosen }) => !hasChosen);
    const expected = followers[0]?.shown.join();
    for (const { name, state, shown, hasChosen } of this.devices) {
      this.#check(state.status !== 'streaming', 'unstuck', `${name} is still streaming`);
      const isSame = hasChosen || shown.join() === expected;
      this.#check(isSame, 'same everywhere', `${name} shows ${shown}, not ${expected}`);
      for (const { turn } of state.turns) {
        const words = textOf(turn.output);
        const reply = this.model.finished.get(words.slice(0, words.indexOf(' ') + 1));
        const isCut = isCutShort(turn);
        const isWhole = !reply || isCut || reply.words === words || this.owner === 'history';
        this.#check(isWhole, 'whole', `${name} shows “${words}” as a whole reply`);
      }
    }
  }

  async #run(duration) {
    const { surroundings } = this;
    let hasMoved = true;
    for (const end = surroundings.now + duration; surroundings.now < end;) {
      const glanceAt = Math.min(surroundings.now + GLANCE_MS, end);
      // A task of its own, so that all that a timer has set off has run as far as it can.
      for (; hasMoved || surroundings.fire(glanceAt); hasMoved = false) {
        await setImmediate();
        this.#claims = undefined;
      }
      surroundings.now = glanceAt;
      this.#claims ??= (await Promise.all(this.devices.map((each) => this.#claimsOf(each)))).flat();
      for (const [claim, isFalse] of this.#claims) {
        const since = isFalse ? (this.#falseSince.get(claim) ?? glanceAt) : undefined;
        this.#falseSince.set(claim, since);
        this.#check(!(glanceAt - since > FALSE_FOR_MS), 'true status', `${claim} is false`);
      }
    }
  }

  /** What a device's screen says, and whether that is false. */
  async #claimsOf(device) {
    const { name, chat, syncState } = device;
    const { status, problem } = chat?.state ?? {};
    const { owner, server, model } = this;
    const writer = owner === 'server' ? server.isUp && server.name : name;
    const isWriting = [...model.writing].some(({ by }) => by === writer);
    const claims = {
      synced: syncState?.status === 'synced' && !(server.isUp && (await this.#hasAll(device))),
      streaming: status === 'streaming' && !problem && !isWriting,
      idle: status === 'idle' && !problem && isWriting && syncState?.status === 'synced',
    };
    const seen =
      chat &&
      `${name}: ${status} ${problem?.code ?? ''} ${problem?.detail ?? ''} ${syncState?.status ?? ''} ${syncState?.error?.detail ?? ''}`;
    const line = chat && `  ${seen} | ${device.shown.map((each) => each.split(' ')[1])}`;
    if (line && line !== device.lastLine) this.log((device.lastLine = line));
    return Object.entries(claims).map(([claim, isFalse]) => [`${name}’s “${claim}”`, isFalse]);
  }

  async #hasAll({ repository, userId }) {
    const idsIn = async (store, userId) =>
      (await store.readTurns({ userId, threadId: 'thread' })).map(({ id }) => id).join();
    const own = await idsIn(repository[CONTEXT]().site.entryStore, userId);
    return own === (await idsIn(this.server.disk, 'ann'));
  }

  #check(holds, invariant, detail) {
    if (holds || this.violations.has(invariant)) return;
    this.violations.set(invariant, detail);
    this.log(`BROKEN ${invariant}: ${detail}`);
  }

  log(line) {
    this.lines.push(`${String(this.surroundings.now).padStart(6)} ${line}`);
  }
}
