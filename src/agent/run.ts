import { withLease } from '../guard/with-lease.js';
import type { ChatClient, ChatRequest, StreamOptions } from '../model/client.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import type { ChatResponseUpdate } from '../model/message.js';
import type { Turn, TurnUpdate } from '../model/turn.js';
import { RECORDS } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { admit, checkPlace, placeOf, readLocked, type GuardedThread } from './admission.js';
import { isSameJson } from './agent-state.js';
import type { Opening, TurnPlan } from './commands.js';
import { completeInput } from './input.js';
import { OpenTurn } from './open-turn.js';
import { erasingOnReply } from './outbox.js';
import { noteRunId, Reply } from './reply.js';
import { buildRequest, type NotedRequest } from './request.js';
import type { ThreadSnapshot } from './snapshot.js';
import { isOurs, isUndecided } from './work.js';

export const DEFAULT_MAX_STEPS = 20;

export interface Run {
  /** Resolves once the turn is committed and the lock is free. */
  readonly finished: Promise<void>;
}

/** Runs one turn: guard, question, request, journal, commit. Resolves once the question is stored. */
export async function startRun(
  thread: GuardedThread,
  plan: TurnPlan,
  client: ChatClient,
): Promise<Run> {
  const { store } = thread;
  const lease = await admit(thread, plan.turnId);
  try {
    const snapshot = await readLocked(thread, placeOf(plan));
    if (isSpent(snapshot, plan) || store.site.fallback?.hasSurrendered(store.ref, plan.turnId)) {
      if (snapshot.hasSought && plan.source) await store.erase(plan.source);
      return { finished: lease.release() };
    }
    checkPlace(snapshot, plan);
    if (hasLostWork(snapshot, plan)) throw new ThreadkeepError('busy');
    const { step, ...completed } = await completeInput(store, snapshot, plan);
    const opened = { ...plan, ...completed };
    const open = await OpenTurn.begin(store, snapshot, opened, plan.settings);
    const options: StreamOptions = {
      signal: lease.signal,
      onWait: (milliseconds) => open.feed.waitUntil(Date.now() + milliseconds),
      onRunId: (runId) => noteRunId(store, snapshot.epoch, plan.turnId, runId),
    };
    const queued = snapshot.queued.find(({ name }) => name === plan.source);
    const isOnDisk = queued?.hadTicket && store.site.fallback?.causeOf(store.ref);
    const updates = ask(store, opened, open.turn, step, (request) => {
      options.signal.throwIfAborted();
      // Whether it was sent is not known, so it is for the visitor to ask again.
      if (queued?.isTaken) throw new ThreadkeepError('cut-short');
      const reply = client.stream(request, options);
      return isOnDisk ? erasingOnReply(store, queued.name, reply) : reply;
    });
    const reply = new Reply(store, open, opened, step);
    return { finished: withLease(lease, ({ signal }) => reply.write(updates, signal)) };
  } catch (error) {
    await lease.release();
    throw error;
  }
}

/** Whether the turn has run already, waits in the queue, or has been withdrawn from there. */
function isSpent({ hasSought, queued }: ThreadSnapshot, { turnId, source }: Opening): boolean {
  const isQueued = queued.some((message) => message.turnId === turnId);
  return hasSought || isQueued !== Boolean(source?.startsWith(RECORDS.outbox));
}

/**
 * Whether a turn was to carry on work that another tab took while this one waited for the lock. A
 * thread in memory never sees that tab's turn, and can tell only by the work's having gone.
 */
function hasLostWork({ work }: ThreadSnapshot, { isUnasked, input }: Opening): boolean {
  const isSettled = work !== undefined && isOurs(work) && !isUndecided(work);
  return isUnasked === true && input.length === 0 && !isSettled;
}

async function* ask(
  store: ThreadStore,
  plan: TurnPlan,
  turn: Turn,
  step: number,
  stream: (request: ChatRequest) => AsyncIterable<ChatResponseUpdate>,
): AsyncGenerator<TurnUpdate> {
  const { settings } = plan;
  if (step > (settings.maxSteps ?? DEFAULT_MAX_STEPS)) throw new ThreadkeepError('step-limit');
  const noted: NotedRequest = plan.request ?? (await buildRequest(store, plan, settings));
  const { memory, ...request } = noted;
  // Where the host has put another history in the request, the note may not be true of it.
  if (memory && !request.stateful && request.messages.some(({ id }) => id === memory.firstId)) {
    yield { contents: [], omitted: memory.omitted };
  }
  // The turn keeps the state that was sent, which `beforeSend` may have changed.
  if (!isSameJson(request.state, turn.state)) yield { contents: [], state: request.state };
  try {
    yield* stream(request);
  } catch (error) {
    if (!hasCode(error, 'conversation-expired') || !request.conversationId) throw error;
    // The service refused the id, so the model never saw the request.
    const known = await buildRequest(store, plan, settings);
    const whole = await buildRequest(store, plan, settings, { wholeHistory: true });
    const earlier = whole.messages.slice(0, -known.messages.length);
    const { conversationId, ...rest } = request;
    yield* stream({ ...rest, messages: [...earlier, ...request.messages] });
  }
}
