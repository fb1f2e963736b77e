// Takes up a reply that the backend is still writing, and that no run on this device is reading.
import { withLease } from '../guard/with-lease.js';
import { untilAborted } from '../model/abort.js';
import type { ChatClient, ChatRequest, RejoinOptions } from '../model/client.js';
import { textOf } from '../model/content.js';
import type { ChatResponseUpdate } from '../model/message.js';
import type { RunLease } from '../model/run-guard.js';
import { isCutShort, type Turn } from '../model/turn.js';
import { forkFrom } from '../storage/branches.js';
import { reduceTurn } from '../transcript/reducer.js';
import { admit, commitDead, readLocked, tryAdmit, type GuardedThread } from './admission.js';
import type { TurnPlan } from './commands.js';
import { OpenTurn } from './open-turn.js';
import { readQuestion } from './question.js';
import { noteRunId, readRunId, Reply } from './reply.js';
import { buildRequest } from './request.js';
import type { Run } from './run.js';
import { readSnapshot, type ThreadSnapshot } from './snapshot.js';

/** How long a replay may take to catch up with what is shown, when no turn is open to be stopped. */
const CATCH_UP_MS = 10_000;

type Updates = AsyncGenerator<ChatResponseUpdate>;

interface Replay {
  /** What has been read so far. */
  readonly head: readonly ChatResponseUpdate[];
  readonly rest: Updates;
  /** It is the reply that was shown in part, and not a later one. */
  readonly isSame: boolean;
}

/**
 * `plan.turnId` is the open turn whose run has died. Otherwise it is for a new turn, which opens
 * only if the backend is answering after `plan.parentId`. Gives nothing if there is nothing to do.
 */
export async function rejoinRun(
  thread: GuardedThread,
  plan: TurnPlan,
  client: ChatClient,
): Promise<Run | undefined> {
  const lease = await tryAdmit(thread, plan.turnId);
  if (!lease) return undefined;
  const snapshot = await readSnapshot(thread.store, { leafId: plan.parentId }).catch(
    async (error: unknown) => {
      await lease.release();
      throw error;
    },
  );
  const { open } = snapshot;
  if (open?.id === plan.turnId) {
    return {
      finished: withLease(lease, () => takeOver(thread, plan, client, snapshot, open, lease)),
    };
  }
  // The visitor must be able to send while the backend is asked.
  await lease.release();
  return open ? undefined : discover(thread, plan, client, snapshot);
}

/** The turn stays as its journal has it until the replay has caught up, so that no word is unsaid. */
async function takeOver(
  thread: GuardedThread,
  plan: TurnPlan,
  client: ChatClient,
  snapshot: ThreadSnapshot,
  dead: Turn,
  { signal }: RunLease,
): Promise<void> {
  const { store, agentId } = thread;
  const resumed = { ...plan, input: dead.input, question: await readQuestion(store, dead) };
  const find = async () => {
    const runId = await readRunId(store, dead.id);
    const onRunId = (given: string) => noteRunId(store, snapshot.epoch, dead.id, given);
    // Decoders consult the request, though it is not sent.
    const request = await buildRequest(store, resumed, plan.settings);
    const options = { runId, onRunId, signal, onWait: ignore, isExpected: true };
    return catchUp(replayOf(client, request, options), dead, runId);
  };
  // Whatever keeps the reply from being rejoined leaves it interrupted, with Retry.
  const replay = await untilAborted(find(), signal).catch(ignore);
  if (!replay?.isSame) {
    await replay?.rest.return(undefined);
    return commitDead(thread, snapshot.epoch, dead, signal.aborted ? 'stopped' : 'interrupted');
  }
  const open = await OpenTurn.reopen(store, agentId, snapshot.epoch, dead, replay.head);
  await new Reply(store, open, resumed, 1).write(replay.rest, signal);
}

async function discover(
  thread: GuardedThread,
  plan: TurnPlan,
  client: ChatClient,
  { leaf, epoch }: ThreadSnapshot,
): Promise<Run | undefined> {
  const { store } = thread;
  const controller = new AbortController();
  const { signal } = controller;
  const isOurs = leaf !== undefined && isCutShort(leaf);
  // A reply that failed would only fail again.
  let runId = leaf?.finishReason === 'interrupted' ? await readRunId(store, leaf.id) : undefined;
  let lease: RunLease | undefined;
  let open: OpenTurn | undefined;
  const onRunId = (given: string | undefined) => {
    runId = given;
    if (open && given !== undefined) noteRunId(store, epoch, plan.turnId, given);
  };
  try {
    // The reply may be the leaf's, and so is read as the answer to what led to the leaf.
    const asked = { ...plan, ...(leaf && { parentId: leaf.parentId, input: leaf.input }) };
    const request = await buildRequest(store, asked, plan.settings);
    const options = { runId, onRunId, signal, onWait: ignore, isExpected: false };
    const caughtUp = catchUp(replayOf(client, request, options), leaf, runId);
    const replay = await untilAborted(caughtUp, AbortSignal.timeout(CATCH_UP_MS));
    if (!replay) return void controller.abort();

    lease = await admit(thread, plan.turnId);
    const snapshot = await readLocked(thread, { leafId: plan.parentId });
    // The visitor has written meanwhile, or another tab has rejoined first.
    const hasMovedOn = snapshot.childIds.length > 0 || snapshot.leaf?.id !== leaf?.id;
    if (hasMovedOn || (leaf && snapshot.turns[0]?.versions.at(-1) !== leaf.id)) {
      controller.abort();
      return { finished: lease.release() };
    }
    const replaced = replay.isSame && (isOurs || leaf?.output.length) ? leaf : undefined;
    const opened: TurnPlan = {
      ...(replaced ? { ...asked, replacesId: replaced.id } : plan),
      question: leaf && (await readQuestion(store, leaf)),
      // The device that asked runs the reply's tools.
      settings: { ...plan.settings, tools: isOurs ? plan.settings.tools : [] },
    };
    // Without this note, tabs would stay on the version that is replaced.
    if (replaced) await store.putBookmark(forkFrom(replaced.id), plan.turnId);
    open = await OpenTurn.begin(store, snapshot, opened, opened.settings, replay.head);
    onRunId(runId);
    lease.signal.addEventListener('abort', () => controller.abort());
    const reply = new Reply(store, open, opened, 1);
    return { finished: withLease(lease, (held) => reply.write(replay.rest, held.signal)) };
  } catch (error) {
    controller.abort();
    await lease?.release();
    throw error;
  }
}

async function* replayOf(
  client: ChatClient,
  request: ChatRequest,
  options: RejoinOptions,
): Updates {
  yield* client.rejoin?.(request, options) ?? [];
}

/**
 * Reads a replay until it has said as much as `shown` has, or something else. Gives nothing if
 * there is none, or if the backend gave it up before that.
 *
 * @param runId With this, the replay is surely of the same reply, and may yet take its words back.
 */
async function catchUp(
  rest: Updates,
  shown: Turn | undefined,
  runId: string | undefined,
): Promise<Replay | undefined> {
  const text = textOf(shown?.output ?? []);
  // What is stored may be masked from its first bracket on.
  const [certain = ''] = text.split('[');
  const head: ChatResponseUpdate[] = [];
  let replayed: Turn = { id: '', parentId: null, at: 0, input: [], output: [] };
  for (let next; !(next = await rest.next()).done;) {
    head.push(next.value);
    replayed = reduceTurn(replayed, next.value);
    const said = textOf(replayed.output);
    const isSame = said.startsWith(certain);
    if (isCutShort(replayed)) return void (await rest.return(undefined));
    const isDecided = isSame ? said.length >= text.length : !runId && !certain.startsWith(said);
    if (isDecided || replayed.finishReason) return { head, rest, isSame };
  }
  return undefined;
}

const ignore = () => undefined;
