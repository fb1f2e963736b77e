import { contentsOf, textOf } from '../../src/model/content.js';
import { messagesOf } from '../../src/model/turn.js';
import { THREADS } from './actions.js';
import { SECRET } from './assistant.js';
import { Circumstances } from './circumstances.js';
import { ANN, Users } from './users.js';

/** Alike for a text, its masked form, and one that ends inside the secret. */
export const unmasked = (text) => text.replace(/kim\S*|\[email\]/g, '@');

export const numberOf = (message) => Number(/§q(\d+)/.exec(textOf([message]))?.[1]);

const hasRepeats = (list) => new Set(list).size < list.length;

/** The model: what visitors asked for and what the outside world saw. It checks as it goes. */
export class Ledger {
  violations = new Map();
  questions = [];
  /** By turn id. */
  replies = new Map();
  calls = new Map();
  /** Each press of Retry, with the epochs between which it was at work. */
  retries = [];
  /** Each with the number of the first question that was asked after it had ended. */
  deletions = [];
  toolRuns = 0;
  refusedWrites = 0;
  /** The numbers of the questions that have been seen to open a turn. */
  opened = new Set();
  /** The turns that ran in a page's memory. */
  inMemory = new Set();
  users = new Users(this);
  circumstances = new Circumstances(this);
  /** By device and thread: what retention or signing out has removed, and nothing has begun again. */
  absent = new Set();
  /** The threads whose deletion may not have been synced when their user was forgotten. */
  mayBeUndeleted = new Set();
  /** How often retention was cut short, perhaps between dropping a thread and keeping its epoch. */
  cutRetentions = 0;
  #epochs = new Map();
  #answered = new Set();
  #repeats = new Map();
  #world;

  constructor(world) {
    this.#world = world;
  }

  check(holds, invariant, detail) {
    if (holds || this.violations.has(invariant)) return;
    this.violations.set(invariant, detail);
    this.#world.log(() => `BROKEN ${invariant}: ${detail}`);
  }

  /** How many deletions of a thread have reached a device. */
  epochOf(device, threadId) {
    return this.#epochs.get(device.name + threadId) ?? 0;
  }

  wrote(device, userId, writes) {
    this.users.stored(device, userId, writes);
    for (const { kind, threadId, epoch = 0 } of userId === ANN ? writes : []) {
      if (kind === 'thread') this.absent.delete(device.name + threadId);
      this.#epochs.set(device.name + threadId, Math.max(epoch, this.epochOf(device, threadId)));
    }
    this.exposed(writes);
  }

  /** A device has dropped one thread, or all. What it had not synced goes, as the manual says. */
  dropped(device, threadId) {
    for (const question of this.questions) {
      if (question.device !== device || (threadId ?? question.threadId) !== question.threadId)
        continue;
      question.mayBeDropped = question.isDropped = true;
    }
    for (const id of threadId ? [threadId] : THREADS) {
      this.absent.add(device.name + id);
      if (!threadId && this.epochOf(device, id) > 0) this.mayBeUndeleted.add(id);
    }
  }

  /** Entries that reached a disk or the network. */
  exposed(entries) {
    const { redactor, protector } = this.#world;
    for (const { kind, name = kind, payload } of redactor || protector ? entries : []) {
      const stored = JSON.stringify(payload?.data ?? '');
      // A reply that was cut short may end in what never became an address.
      const secret = protector ? '§' : name.startsWith('journal/') ? 'kim@' : SECRET;
      this.check(!stored.includes(secret), 'private', `${name} holds ${stored}`);
    }
  }

  /** The host hears of a message, with the choices that its controls had by then. */
  offered({ message, trigger }) {
    const question = this.questions[numberOf(message)];
    if (question && trigger !== 'retry')
      question.options ??= { model: message.options?.model, ...question.given };
  }

  /** A request as it leaves its page or worker. */
  leaving(process, { threadId, turnId, messages }) {
    if (!process.isAlive) return;
    const asked = this.questions[numberOf(messages.at(-1))];
    if (asked) this.opened.add(asked.number);
    if (process.isInMemory(threadId)) {
      this.inMemory.add(turnId);
      // It has left the disk, so that no other page sends it too.
      if (asked) asked.mayBeDropped = true;
    }
    this.checkGone(process, threadId, messages, 'sent');
  }

  /** Retry asks anew, so one that is pressed as the thread goes may begin it afresh. */
  checkGone({ device, name }, threadId, messages, verb) {
    if (this.retries.some((retry) => retry.threadId === threadId)) return;
    for (const question of messages.flatMap((message) => this.questions[numberOf(message)] ?? [])) {
      // Signing out loses a deletion that has not been synced.
      const isDeleted = question.isDeleted && !this.mayBeUndeleted.has(threadId);
      const isGone = question.device === device && (isDeleted || question.isForgotten);
      this.check(!isGone, 'deleted', `${name} has ${verb} q${question.number}`);
    }
  }

  requested(process, request, signal) {
    const { threadId, turnId, messages } = request;
    const { device } = process;
    const reply = { number: this.replies.size, text: '', calls: [], process, threadId, signal };
    const isRunning = (other) => !other.isOver && other.process.isAlive && !other.signal.aborted;
    const rivals = [...this.replies.values()].filter(
      (other) => other.process.device === device && other.threadId === threadId && isRunning(other),
    );
    this.check(signal.aborted || rivals.length === 0, 'one run', `${turnId} began beside another`);
    this.check(!this.replies.has(turnId), 'asked once', `turn ${turnId} was requested again`);

    const last = messages.at(-1);
    const [result] = contentsOf([last], 'tool-result');
    // An approval may be answered on each device that shows it.
    const place = result && this.#placeOf(process, threadId, this.calls.get(result.callId).batch);
    const subject = result ? `${result.callId} on ${place.name}` : `q${numberOf(last)}`;
    const repeats = (this.#repeats.get(threadId) ?? 0) + Number(this.#answered.has(subject));
    const allowed = this.retries.filter((retry) => retry.threadId === threadId).length;
    this.check(repeats <= allowed, 'asked once', `${subject} was sent again`);
    this.#repeats.set(threadId, repeats);
    this.#answered.add(subject);

    const ids = (type) => contentsOf(messages, type).map(({ callId }) => callId);
    const isPaired = ids('tool-call').join() === ids('tool-result').join();
    this.check(isPaired, 'whole', `${turnId} sent calls and results that do not match`);
    reply.asked = this.circumstances.requested(request);
    this.replies.set(turnId, reply);
    return reply;
  }

  called({ device }, reply, name) {
    const callId = `${name}${reply.number}`;
    // Where it may run: one that needs approval, only where a visitor has given it.
    const allowed = new Set(name === 'pay' ? [] : [device]);
    const { asked, calls: batch } = reply;
    this.calls.set(callId, { allowed, ran: new Set(), answeredIn: new Set(), asked, batch });
    reply.calls.push(callId);
    return callId;
  }

  approved(process, threadId, callId, isApproved) {
    const call = this.calls.get(callId);
    if (isApproved) call.allowed.add(process.device);
    call.isApproved ||= isApproved;
    call.answeredIn.add(process.holderOf(threadId));
  }

  /** A page's memory is like another device for an approval that the visitor has answered there. */
  #placeOf(process, threadId, callIds) {
    const holder = process.holderOf(threadId);
    const isAnswered = callIds.some((callId) => this.calls.get(callId).answeredIn.has(holder));
    return isAnswered ? holder : process.device;
  }

  ranTool(process, input, scope) {
    const { threadId, callId } = scope;
    this.circumstances.ranTool(process, scope, this.calls.get(callId));
    const [{ device }, place] = [process, this.#placeOf(process, threadId, [callId])];
    const { allowed, ran } = this.calls.get(callId);
    this.check(allowed.has(device), 'run once', `${callId} ran unasked on ${device.name}`);
    this.check(!ran.has(place), 'run once', `${callId} ran again`);
    this.check(input.to === SECRET, 'whole', `${callId} was given ${input.to}`);
    ran.add(place);
    this.toolRuns++;
  }

  /** Every state that a tab would draw. */
  shown({ name, isAlive }, userId, state) {
    if (!isAlive) return;
    const turns = state.turns.map(({ turn }) => turn);
    for (const message of turns.flatMap(({ input }) => input)) this.opened.add(numberOf(message));
    this.users.shown(name, userId, turns);
    const ids = [...turns, ...messagesOf(turns), ...state.queued].flatMap(({ id }) => id ?? []);
    this.check(!hasRepeats(ids), 'shown once', `${name} shows ${ids}`);
    for (const { id, output } of turns) {
      const said = unmasked(this.replies.get(id)?.text ?? '');
      const seen = unmasked(textOf(output));
      this.check(said.startsWith(seen), 'shown once', `${name} shows “${seen}” for “${said}”`);
    }
  }
}
