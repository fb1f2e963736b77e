import { contentsOf, textOf } from '../../src/model/content.js';
import { isCutShort, messagesOf } from '../../src/model/turn.js';
import { createCodec } from '../../src/storage/policy/policy-codec.js';
import { isQueuedMessage } from '../../src/storage/records.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { THREADS } from './actions.js';
import { numberOf, unmasked } from './ledger.js';
import { ANN } from './users.js';

/** Once all is at rest: compares what each device holds, and each tab shows, with the model. */
export async function audit(world) {
  const { devices, ledger } = world;
  for (const threadId of THREADS) {
    if (!ledger.questions.some((question) => question.threadId === threadId)) continue;
    const epoch = Math.max(...devices.map((device) => ledger.epochOf(device, threadId)));
    const copies = [];
    for (const device of devices) copies.push(await readCopy(device, threadId));
    const server = await readCopy({ ...world.server, world }, threadId);
    for (const copy of copies) {
      const hasLostEpoch = ledger.mayBeUndeleted.has(threadId) || (epoch && ledger.cutRetentions);
      if (!hasLostEpoch) auditQuestions(ledger, copy, epoch);
      auditTurns(ledger, copy);
      auditTabs(world, copy);
      auditSync(ledger, copy, server);
    }
  }
}

/** While the disk may still be full: no page shows what was removed, or has lost its queue. */
export function auditMemory({ tabs, ledger }) {
  for (const { process, device, threadId, state, seenQueued } of tabs) {
    if (!process.isInMemory(threadId)) continue;
    const shown = [...messagesOf(state.turns.map(({ turn }) => turn)), ...state.queued];
    if (!device.missedNotice) ledger.checkGone(process, threadId, shown, 'shown');
    const mayBeDeleted = ledger.epochOf(device, threadId) > 0;
    // The queue goes as a whole to the tab that first sends from it.
    const waiting = tabs
      .flatMap((tab) => (tab.device === device ? tab.state.queued : []))
      .map(numberOf);
    for (const number of mayBeDeleted ? [] : seenQueued) {
      const isKnown = waiting.includes(number) || ledger.opened.has(number);
      ledger.check(
        isKnown || ledger.questions[number].isDropped,
        'queue shown',
        `${process.name} has lost q${number}`,
      );
    }
  }
}

async function readCopy(device, threadId) {
  const { redactor, protector, vault } = device.world;
  const codec = createCodec({ redactor, protector }, vault);
  const store = new ThreadStore(device, codec, { userId: ANN, threadId });
  const [turns, records] = await Promise.all([store.readTurns(), store.readRecords('')]);
  const queued = [...records].flatMap(([name, body]) => (isQueuedMessage(name) ? body.input : []));
  const parcels = await device.entryStore.readRecords(ANN, { threadId: '', prefix: 'returned/' });
  const entries = parcels.map(({ payload }) => payload.data.value.entry);
  const bodies = entries.filter((each) => each.threadId === threadId).map((e) => store.decode(e));
  const returned = (await Promise.all(bodies)).flatMap(({ input }) => input);
  return { device, threadId, turns, records, queued, returned, title: records.get('title') };
}

/** A device that says `synced` holds what the server does, less what it was told to drop. */
function auditSync(ledger, { device, threadId, turns, title }, server) {
  const { name, syncStatus } = device;
  if (syncStatus !== 'synced') {
    const hasCause = ledger.questions.some(({ isTooLarge }) => isTooLarge);
    return ledger.check(hasCause, 'converged', `${name} is not synced, for no reason`);
  }
  if (ledger.absent.has(name + threadId)) return;
  const isSame = canonical([turns, title]) === canonical([server.turns, server.title]);
  ledger.check(isSame, 'synced', `${name} differs from the server on ${threadId}`);
  for (const { id, parentId } of turns) {
    const hasParent = parentId === null || turns.some((other) => other.id === parentId);
    ledger.check(hasParent, 'synced', `${id} has no parent on ${name}`);
  }
}

function auditQuestions(ledger, { device, threadId, turns, queued, returned, records }, epoch) {
  const held = new Set([...messagesOf(turns), ...queued].map(numberOf));
  // Retry asks anew, so one that is pressed as the thread is deleted may begin it afresh.
  const isRaced = ledger.retries.some(
    ({ from, to = epoch, ...retry }) => retry.threadId === threadId && from < epoch && to >= epoch,
  );
  for (const question of ledger.questions.filter((each) => each.threadId === threadId)) {
    const { number, from, to, isAccepted, isDeleted } = question;
    const where = `q${number} on ${device.name}`;
    if (isDeleted || to < epoch) ledger.check(isRaced || !held.has(number), 'deleted', where);
    else if (isAccepted && from === epoch && question.device === device) {
      const mayBeDeleted = ledger.deletions.some(
        (each) => each.device === device && each.threadId === threadId && number < each.until,
      );
      const isHere = held.has(number) || returned.map(numberOf).includes(number);
      ledger.check(mayBeDeleted || question.mayBeDropped || isHere, 'kept', where);
    }
  }
  for (const name of records.keys()) {
    const [, turnId] = /^work\/(\w+)/.exec(name) ?? [];
    const isOwned = !turnId || turns.some(({ id }) => id === turnId);
    ledger.check(isOwned, 'deleted', `${name} outlived its turn`);
    ledger.check(!/^(open|journal)/.test(name), 'unstuck', `${name} is left on ${device.name}`);
  }
}

function auditTurns(ledger, { device, turns }) {
  for (const turn of turns) {
    const { id, parentId, output, finishReason } = turn;
    const hasParent = parentId === null || turns.some((other) => other.id === parentId);
    const isExplained = ledger.questions.some(
      (each) => each.isTooLarge && (each.device !== device || each.mayBeDropped),
    );
    ledger.check(hasParent || isExplained, 'whole', `${id} has no parent`);
    const reply = ledger.replies.get(id) ?? { text: '' };
    const [said, stored] = [reply.text, textOf(output)].map(unmasked);
    const calls = contentsOf(output, 'tool-call').map(({ callId }) => callId);
    const isTrue = isCutShort(turn)
      ? said.startsWith(stored)
      : reply.isWhole && said === stored && calls.join() === reply.calls.join();
    ledger.check(isTrue, 'whole', `${id} is ${finishReason} with “${stored}” for “${said}”`);
  }
}

function auditTabs({ tabs, ledger }, { device, threadId, turns }) {
  for (const tab of tabs) {
    const { state, process } = tab;
    if (tab.device !== device || tab.threadId !== threadId) continue;
    const shown = state.turns.map(({ turn }) => withoutConfirmations(turn));
    const isStored = (turn) => turns.some((each) => canonical(each) === canonical(turn));
    const isAtEnd = !turns.some(({ parentId }) => parentId === (shown.at(-1)?.id ?? null));
    ledger.check(shown.every(isStored), 'converged', `${process.name} shows what is not stored`);
    ledger.check(isAtEnd, 'converged', `${process.name} is behind`);
  }
}

/** What a tab adds on another page than the question's is never stored. Only `pay` asks anyway. */
function withoutConfirmations(turn) {
  const stored = ({ elsewhere, ...part }) => (elsewhere && part.name !== 'pay' ? [] : part);
  const output = turn.output.map((each) => ({ ...each, contents: each.contents.flatMap(stored) }));
  return { ...turn, output };
}

/** JSON in which the order of keys, which sync does not keep, makes no difference. */
function canonical(value) {
  const sorted = (_key, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(byKey)) : part;
  const byKey = ([a], [b]) => (a < b ? -1 : 1);
  return JSON.stringify(value, sorted);
}
