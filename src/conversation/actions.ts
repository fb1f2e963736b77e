// What a conversation's commands do to the thread in view, once their turn in its queue has come.
import { isSameJson } from '../agent/agent-state.js';
import { unansweredIn } from '../agent/snapshot.js';
import { toStateEdit } from '../agent/state-edit.js';
import { contentsOf, type Answer, type ApprovalRequestContent } from '../model/content.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import type { JsonValue } from '../model/json.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import { messagesOf, type Turn } from '../model/turn.js';
import { CHOSEN_BRANCH, withChoice } from '../storage/branches.js';
import { RECORDS } from '../storage/records.js';
import { valuesOf } from './controls.js';
import { toWriting } from './draft.js';
import type { OpenThread } from './open-thread.js';
import { turnsToEnd } from './present.js';
import { checkWritable } from './settings.js';
import type { Feedback } from './types.js';

const loadValidator = importOnFirstUse(() => import('../schema/validate.js'));

const ASLEEP = 'If it does not stop, open or close this site’s other tabs.';

export async function stop(thread: OpenThread): Promise<void> {
  const { link, threadId, viewer, offers } = thread;
  offers.abort();
  const { live, snapshot } = viewer.view;
  try {
    await link.execute(threadId, { type: 'stop', anchor: snapshot?.anchor, turnId: live.turn?.id });
  } catch (error) {
    if (hasCode(error, 'busy')) throw new ThreadkeepError('busy', ASLEEP);
    await thread.goOnInMemory(error);
  }
}

export async function answer(thread: OpenThread, given: Answer): Promise<void> {
  const { link, threadId, viewer, drafts } = thread;
  const turnId = viewer.view.snapshot?.leaf?.id;
  if (turnId === undefined) return;
  // What was entered is erased as the next turn opens, so it must not be stored after that.
  await drafts.flush();
  await link.execute(threadId, { ...given, type: 'answer', turnId });
  viewer.tell({ type: 'resumed' });
}

/** @param id The call's, or the request's own where it has no call. */
export async function respond(thread: OpenThread, id: string, given: JsonValue): Promise<void> {
  const { viewer } = thread;
  const isNamed = ({ callId, approvalId }: ApprovalRequestContent) =>
    id === callId || id === approvalId;
  const findWaiting = ({ snapshot } = viewer.view) =>
    snapshot && unansweredIn(snapshot).find(isNamed);
  const request = findWaiting();
  if (!request) {
    const { state, live } = viewer.view;
    const shown = messagesOf(state.turns.flatMap(({ turn, open }) => (open ? [] : turn)));
    if (contentsOf(shown, 'approval-request').some(isNamed)) return;
    if (live.turn) throw new ThreadkeepError('busy');
    throw new ThreadkeepError('invalid', `No call with the id “${id}” waits for an answer.`);
  }
  const value = (await loadValidator()).checkAnswer(request.responseSchema, given);
  try {
    await answer(thread, { approvalId: request.approvalId, approved: true, value });
  } catch (error) {
    // Another tab's answer came first, and has begun the next turn.
    if (!hasCode(error, 'busy') || (await viewer.before(findWaiting))) throw error;
  }
}

/** Keeps what the page has set as an edit of the last turn of the branch in view. */
export async function setAgentState({ link, threadId, viewer }: OpenThread, value: JsonValue) {
  const editOf = ({ view } = viewer) => {
    if (!view.snapshot) throw new ThreadkeepError('unsupported');
    return toStateEdit(turnsToEnd(view.snapshot, view), view.snapshot.stateEdits, value);
  };
  const edit = editOf();
  await viewer.after(link.execute(threadId, { type: 'set-state', ...edit }));
  // The next turn of a tool loop may have opened meanwhile, with the state as it was before.
  const again = editOf();
  if (again.turnId !== edit.turnId && !isSameJson(viewer.view.state.agentState, value))
    await link.execute(threadId, { type: 'set-state', ...again });
}

export async function choose(thread: OpenThread, name: string, given: string | boolean) {
  const { workspace, viewer, store } = thread;
  checkWritable(workspace.settings);
  const { snapshot, setup } = viewer.view;
  const value = { ...snapshot?.choices, [name]: given };
  if (valuesOf(setup.controls ?? [], [value])[name] !== given)
    throw new ThreadkeepError('invalid', `No control named “${name}” offers “${given}”.`);
  await store.putRecord(RECORDS.choices, { value }, { local: true });
}

export async function rate(thread: OpenThread, turnId: string, feedback: Feedback | undefined) {
  const { workspace, threadId, viewer, store } = thread;
  checkWritable(workspace.settings);
  await store.putRecord(RECORDS.feedback + turnId, { value: feedback ?? null });
  await viewer.settled();
  const messages = viewer.view.state.turns.find(({ turn }) => turn.id === turnId)?.turn.output;
  workspace.host.emit('feedback', { threadId, turnId, feedback, messages: messages ?? [] });
}

export async function withdraw(thread: OpenThread, messageId: string): Promise<void> {
  const { link, threadId, viewer, drafts } = thread;
  const found = viewer.view.snapshot?.queued.find(({ input }) => input?.[0]?.id === messageId);
  const { name, turnId, input = [] } = found ?? {};
  if (!name || !(await link.execute(threadId, { type: 'withdraw', name, turnId }))) return;
  for (const { contents } of input) drafts.composer.add(toWriting(contents));
  viewer.tell({ type: 'resumed' });
  await drafts.composer.flush();
}

export async function showVersion(thread: OpenThread, turnId: string): Promise<void> {
  const { viewer } = thread;
  viewer.tell({ type: 'commanded' });
  await viewer.move('around', turnId);
  const { anchor, records = [] } = viewer.view.snapshot ?? {};
  await thread.resume();
  if (!anchor) return;
  // It is only for later, so the version is shown even if storage is too full for it.
  await Promise.allSettled([thread.store.putBookmark(CHOSEN_BRANCH, withChoice(records, anchor))]);
}

export async function reveal(thread: OpenThread, turnId: string, query?: string): Promise<void> {
  const { viewer } = thread;
  viewer.tell({ type: 'commanded' });
  await viewer.move('around', turnId);
  viewer.tell({ type: 'revealed', revealed: { turnId, ...(query && { query }) } });
  await thread.resume();
}

export async function followUps(
  { store }: OpenThread,
  key: string,
  make: () => Promise<readonly string[]>,
): Promise<readonly string[]> {
  const stored = await store.readRecord(RECORDS.followUps);
  if (stored?.value === key && stored.text) return JSON.parse(stored.text) as string[];
  const texts = await make();
  const body = { text: JSON.stringify(texts), value: key };
  // If they cannot be stored, they are asked for again after a reload.
  await Promise.allSettled([store.putRecord(RECORDS.followUps, body, { local: true })]);
  return texts;
}

export async function readTurn({ store }: OpenThread, turnId?: string): Promise<Turn | undefined> {
  if (turnId === undefined) return undefined;
  const [turn] = await store.readBranch(turnId, 1);
  if (!turn) throw new ThreadkeepError('invalid', 'There is no such turn.');
  return turn;
}
