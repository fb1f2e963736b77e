import { untilAborted } from '../model/abort.js';
import type { ChatClient, HeaderRecord } from '../model/client.js';
import { createId } from '../model/ids.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import type { ThreadStore } from '../storage/thread-store.js';
import type { TurnPlan } from './commands.js';
import { connect, type Extensions } from './connect.js';
import { rejoinRun } from './rejoin.js';
import { readRunId } from './reply.js';
import { buildRequest } from './request.js';
import { startRun, type Run } from './run.js';

/** How long a run waits for a page to bring fresh headers, and how often it asks. */
const HEADERS_WAIT_MS = 30_000;
const HEADERS_ASK_MS = 1000;

/** The visitor's next message waits for the backend to hear of Stop, but no longer than this. */
const STOP_MS = 10_000;

export type { Extensions };

export interface Environment extends Extensions {
  readonly store: ThreadStore;
  readonly guard: IThreadRunGuard;
}

/** Runs turns. The worker, the page and the server each hold one. */
export class Engine {
  readonly #runs = new Map<string, Promise<Run | undefined>>();
  readonly #awaitingHeaders = new Map<string, (headers: HeaderRecord) => void>();

  /** Resolves once the turn's question is stored, or with `false` if there was nothing to rejoin. */
  async start(plan: TurnPlan, environment: Environment): Promise<boolean> {
    return (await (this.#runs.get(plan.turnId) ?? this.#start(plan, environment))) !== undefined;
  }

  /** Tells the backend that the visitor has stopped the turn `plan.turnId`, if there is a way to. */
  async stopAtBackend(plan: TurnPlan, environment: Environment): Promise<boolean> {
    const { store } = environment;
    const run = { threadId: store.ref.threadId, runId: await readRunId(store, plan.turnId) };
    const signal = AbortSignal.timeout(STOP_MS);
    const client = this.#connect(plan, environment);
    if (!client.stop) return false;
    await untilAborted(client.stop(run, { signal, onWait: () => undefined }), signal);
    signal.throwIfAborted();
    return true;
  }

  /** Builds a request on the newest branch and drops it, so that the next finds its history read. */
  async readAhead(plan: TurnPlan, { store }: Environment): Promise<boolean> {
    const row = await store.readRow();
    if (row && !row.buried)
      await buildRequest(store, { ...plan, parentId: row.headId }, plan.settings);
    return true;
  }

  /** Answers a `need-headers` notice. Says whether a run here was waiting for that. */
  supplyHeaders(askId: string, headers: HeaderRecord): boolean {
    const supply = this.#awaitingHeaders.get(askId);
    supply?.(headers);
    return supply !== undefined;
  }

  /** Resolves once the given turn's run, or else every run now under way, has ended. */
  async idle(turnId?: string): Promise<void> {
    const runs = [...this.#runs].filter(([id]) => turnId === undefined || id === turnId);
    await Promise.allSettled(runs.map(async ([, run]) => (await run)?.finished));
  }

  #start(plan: TurnPlan, environment: Environment): Promise<Run | undefined> {
    const { store, guard } = environment;
    const client = this.#connect(plan, environment);
    const thread = { store, guard, agentId: plan.settings.agentId };
    // The page cannot see a client that its worker was given.
    const settings = { ...plan.settings, ...(client.keepsThread && { isBackendOwned: true }) };
    const run = (plan.rejoins ? rejoinRun : startRun)(thread, { ...plan, settings }, client);
    this.#runs.set(plan.turnId, run);
    void this.idle(plan.turnId).then(() => this.#runs.delete(plan.turnId));
    return run;
  }

  #connect(plan: TurnPlan, environment: Environment): ChatClient {
    const { store } = environment;
    return connect(store, plan, environment, (signal) => this.#askForHeaders(store, plan, signal));
  }

  /** Credentials are never stored, so they come from a live page: perhaps one still loading. */
  async #askForHeaders(
    store: ThreadStore,
    { settings: { agentId } }: TurnPlan,
    signal: AbortSignal,
  ): Promise<HeaderRecord | undefined> {
    const askId = createId();
    const answer = new Promise<HeaderRecord>((resolve) =>
      this.#awaitingHeaders.set(askId, resolve),
    );
    const ask = () => store.post({ type: 'need-headers', agentId, askId });
    const timer = setInterval(ask, HEADERS_ASK_MS);
    ask();
    const patience = AbortSignal.timeout(HEADERS_WAIT_MS);
    const headers = await untilAborted(untilAborted(answer, patience), signal);
    clearInterval(timer);
    this.#awaitingHeaders.delete(askId);
    return headers;
  }
}
