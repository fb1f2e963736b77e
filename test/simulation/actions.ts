import { readBranchOf } from '../../src/agent/outbox.js';
import { contentsOf } from '../../src/model/content.js';
import { text } from '../support/builders.js';
import { SECRET, sleep } from './assistant.js';
import { ADDRESSES, MODELS } from './page.js';
import { ANN, BOB, GUEST } from './users.js';

export const THREADS = ['x', 'y'];
/** The largest request that the sync server takes. */
export const MAX_BYTES = 6000;

/** Notes in the model what is asked, in which epochs, and whether the composer cleared. */
async function ask(tab, submit, { padding = '', given } = {}) {
  const { device, threadId, process, context, address, changes } = tab;
  const { ledger, surroundings } = tab.world;
  const epoch = () => ledger.epochOf(device, threadId);
  const question = { number: ledger.questions.length, device, threadId, from: epoch() };
  ledger.questions.push(Object.assign(question, { isTooLarge: padding !== '' }));
  Object.assign(question, { tab, context, address, changes, given });
  surroundings.actAt(address);
  const wasInMemory = process.isInMemory(threadId);
  const isSent = await submit([text(`§q${question.number} from ${SECRET}${padding}`)]);
  if (isSent && process.isAlive) Object.assign(question, { isAccepted: true, to: epoch() });
  // What a page takes into memory goes with the page, and never reaches a server.
  if (wasInMemory || process.isInMemory(threadId)) question.mayBeDropped = true;
  question.isVolatile = wasInMemory && process.isInMemory(threadId);
  return question;
}

async function again({ device, threadId, world: { ledger } }, submit) {
  const retry = { threadId, from: ledger.epochOf(device, threadId) };
  ledger.retries.push(retry);
  await submit();
  retry.to = ledger.epochOf(device, threadId);
}

/** Syncs, and has the other device do so too. */
async function relay(tab) {
  const other = tab.world.tabs.find(({ device }) => device !== tab.device);
  if (other && navigator.onLine && (await tab.sync())) await other.sync();
}

/** What has synced may come back with Ann, but what only a page's memory had never does. */
async function forgetAnn({ repository, device, world: { ledger } }) {
  const doomed = ledger.questions.filter((asked) => asked.isVolatile && asked.device === device);
  await repository.forgetUser(ANN);
  for (const question of doomed) question.isForgotten = true;
}

/** Ann leaves a tab to the guest, and then to Bob. The cookie changes at a moment of its own. */
async function handOver(tab, random, { forget }) {
  const { device, process, repository, world } = tab;
  const pause = () => sleep(random.pick([0, 10, 60, 300]));
  world.hasChangedUser = true;
  const steps = [
    () => forget && forgetAnn(tab),
    () => tab.become(GUEST),
    () => tab.sync(),
    () => (device.cookie = BOB),
    () => world.tabs.find((other) => other.device === device && other !== tab)?.sync(),
    () => repository.adoptThreads(BOB, GUEST),
    () => tab.become(BOB),
    () => tab.sync(),
  ];
  for (const step of steps) {
    await pause();
    if (!process.isAlive || world.isRecovering) return;
    await Promise.resolve(step()).catch(world.refusal);
  }
}

const askedTurns = ({ state }) =>
  state.turns.filter(({ turn, open }) => !open && turn.input.at(-1)?.role === 'user');

export function undecided({ state }) {
  const { turn, open } = state.turns.at(-1) ?? {};
  const requests = contentsOf(turn && !open ? turn.output : [], 'approval-request');
  return requests.find(({ approvalId }) => !state.work.decisions.has(approvalId));
}

/** What a visitor, or their browser, can do to a tab. */
export const ACTIONS = {
  send(tab, random) {
    const given = random.chance(0.5) ? { depth: tab.world.ledger.questions.length } : undefined;
    return ask(tab, (contents) => tab.conversation.send(contents, { options: given }), { given });
  },
  sendTooMuch: (tab) =>
    ask(tab, (contents) => tab.conversation.send(contents), {
      padding: ' and so on'.repeat(MAX_BYTES / 10),
    }),
  stop: (tab) => tab.conversation.stop(),
  retry: (tab) => again(tab, () => tab.conversation.retry()),
  edit(tab, random) {
    const view = random.pick(askedTurns(tab));
    return ask(tab, (contents) => tab.conversation.edit(view.turn.id, contents));
  },
  approve(tab, random) {
    const { approvalId } = undecided(tab);
    const isApproved = random.chance(0.75);
    tab.world.ledger.approved(tab.process, tab.threadId, approvalId, isApproved);
    return tab.conversation.answerApproval(approvalId, isApproved);
  },
  showVersion: (tab, random) =>
    tab.conversation.showVersion(random.pick(tab.state.turns.flatMap((view) => view.versions))),
  async showQueue({ conversation }) {
    const { viewer, store } = await conversation.opened;
    const [message] = viewer.view.snapshot.queued;
    const { leaf } = message ? await readBranchOf(store, message) : {};
    if (leaf) await conversation.showVersion(leaf.id);
  },
  changeContext: (tab) => tab.changes++,
  choose(tab) {
    tab.changes++;
    const other = MODELS.find((model) => model !== tab.state.options?.model);
    return tab.conversation.choose('model', other);
  },
  navigate(tab, random) {
    tab.changes++;
    const other = ADDRESSES.find((address) => address !== tab.address);
    tab.goTo(other, { isLoad: random.chance(0.3) });
  },
  switchThread: (tab) => tab.show(THREADS.find((threadId) => threadId !== tab.threadId)),
  rename: ({ repository, threadId }) => repository.renameThread(ANN, threadId, `§title ${SECRET}`),
  async delete(tab) {
    const { repository, device, threadId, process } = tab;
    const { ledger } = tab.world;
    const doomed = ledger.questions.filter(
      (asked) => asked.isAccepted && asked.device === device && asked.threadId === threadId,
    );
    // What is sent while a deletion is under way may come before it or after it.
    const deletion = { device, threadId, until: Infinity };
    const end = () => (deletion.until = Math.min(deletion.until, ledger.questions.length));
    ledger.deletions.push(deletion);
    process.onDeath(end);
    await repository.deleteThread(ANN, threadId).finally(end);
    for (const question of doomed) question.isDeleted = true;
    await relay(tab);
  },
  sync: relay,
  async applyRetention(tab) {
    await tab.sync();
    tab.world.ledger.cutRetentions++;
    await tab.repository.applyRetention(ANN, { maxThreads: 0 });
    tab.world.ledger.cutRetentions--;
  },
  signOut: (tab, random) => handOver(tab, random, { forget: true }),
  changeUser: (tab, random) => handOver(tab, random, { forget: false }),
  reload: (tab) => tab.process.crash(),
  stopWorker: (tab) => tab.device.stopWorker(),
  toggleNetwork: ({ world }) => world.surroundings.setOnline(!navigator.onLine),
  toggleDisk: ({ device }) => device.setFull(!device.isFull),
  setClockBack: ({ world }) => (world.surroundings.setBack += 3_600_000),
};

/** The name of an action that the tab offers now. */
export function chooseAction(tab, random) {
  const { devices, hasWorker } = tab.world;
  const { turns, status } = tab.state;
  const isAnns = tab.device.cookie === ANN && !tab.world.hasChangedUser;
  if (tab.userId !== ANN) return random.pick(['sync', 'reload', 'toggleNetwork']);
  const isBusy = status === 'streaming' || status === 'queued';
  const weights = {
    send: 8,
    sendTooMuch: devices.length > 1 && status !== 'streaming' && 2,
    stop: status === 'streaming' ? 4 : 1,
    retry: turns.length > 0 && 2,
    edit: askedTurns(tab).length > 0 && 2,
    approve: undecided(tab) && 16,
    showVersion: turns.some(({ versions }) => versions.length > 1) && (isBusy ? 8 : 2),
    changeContext: isBusy && 2,
    choose: isBusy ? 2 : 1,
    navigate: isBusy ? 4 : 1,
    switchThread: isBusy ? 2 : 1,
    rename: turns.length > 0 && 1,
    delete: (turns.length > 0 || devices.length > 1) && 3,
    sync: devices.length > 1 && 4,
    applyRetention: turns.length > 0 && 2,
    signOut: isAnns && 2,
    changeUser: isAnns && (status === 'queued' ? 8 : 1),
    reload: status === 'streaming' ? 3 : 1,
    stopWorker: hasWorker && status === 'streaming' && 3,
    toggleNetwork: navigator.onLine ? 2 : 5,
    toggleDisk: tab.world.hasSmallDisk && (tab.device.isFull ? 1 : status === 'streaming' ? 12 : 4),
    setClockBack: turns.length > 0 && 1,
  };
  const boost = (name) => (tab.world.plant.favours.includes(name) ? 6 : 1);
  return random.pick(
    Object.entries(weights).flatMap(([name, weight]) =>
      Array((weight || 0) * boost(name)).fill(name),
    ),
  );
}
