import type { LockedCommand, Opening, TurnPlan } from '../../agent/commands.js';
import { absolute } from '../../conversation/page.js';
import type { Workspace } from '../../conversation/workspace.js';
import type { FrameClient } from '../../frame/frame-client.js';
import { hasCode, ThreadkeepError, toErrorInfo } from '../../model/errors.js';
import { Listeners } from '../../model/listeners.js';
import { importOnFirstUse } from '../../model/on-first-use.js';
import { later, SPARE_PARTS_MS } from '../../model/timers.js';
import { abilitiesOf } from '../../protocols/abilities.js';
import type { Notice } from '../../storage/notices.js';
import { RECORDS } from '../../storage/records.js';
import type { WorkerLink } from '../../worker/link.js';
import type { EngineCall, Task, ThreadTask, WorkerReply } from '../../worker/messages.js';
import { loadEngine } from '../late.js';
import { executeLocally, loadInPage } from '../local.js';
import type { Mode, Owner, OwnerCommand, OwnerNotice, Review } from '../owner.js';
import { agentSettingsOf, headersOf } from './agent-settings.js';
import { askToReach, isMoreLocal } from './local-network.js';
import { isFrame, workerFor, workerPlaceOf } from './worker-place.js';

const loadFrame = importOnFirstUse(() => import('../../frame/frame-client.js'));

/** After a thread has been painted, and before anybody has typed a message. */
const WAKE_AFTER_MS = 500;
/** While the visitor types. An idle worker, and the turns that it has read, last twice as long. */
const READ_AHEAD_MS = 15_000;
/** While the visitor types. Where a site's policy forbids the worker, each try is reported. */
const LOOK_AGAIN_MS = 60_000;

/** The browser keeps the threads. Replies run in the worker where they can, and else in the page. */
export async function browserOwner(workspace: Workspace): Promise<Owner> {
  const runs = new BrowserRuns(workspace);
  await runs.start();
  await runs.prepare();
  return {
    can: (ability) => ability !== 'list',
    modeOf: (threadId) => runs.modeOf(threadId),
    execute: (command, signal) => runs.execute(command, signal),
    subscribe(listener) {
      const stops = [
        workspace.site.bus.listen((notice) => runs.answer(notice, listener), workspace.userId),
        runs.modeChanges.add(() => listener({ type: 'woken' })),
      ];
      return () => stops.forEach((stop) => stop());
    },
    pull: () => Promise.resolve({}),
    list: () => Promise.resolve({}),
  };
}

class BrowserRuns {
  readonly modeChanges = new Listeners();
  readonly #workspace: Workspace;
  /** The requests for fresh headers that have been answered. A run repeats each until it is. */
  readonly #supplied = new Set<string>();
  #worker: WorkerLink | undefined;
  /** With a frame the engine runs in the page, and only its requests run in the frame's worker. */
  #frame: FrameClient | undefined;
  #frameFault: string | undefined;
  #readAheadOf = { threadId: '', at: 0 };
  #lookedAgainAt = 0;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    // The worker, or the disk that it needs, may fail after a deploy has removed this code.
    later(SPARE_PARTS_MS, () => void Promise.allSettled([loadEngine()]));
  }

  async findWorker(): Promise<void> {
    const { storage, opened } = this.#workspace;
    if (isFrame(opened.worker) && globalThis.location)
      return this.#findFrame(workerPlaceOf(opened.worker).url);
    const worker = workerFor(opened, storage);
    if (await worker?.send()) this.#worker = worker;
  }

  /** Starting a worker would hold up the thread's first paint, so an installed one is trusted until then. */
  async start(): Promise<void> {
    const worker = workerFor(this.#workspace.opened, this.#workspace.storage);
    if (!(await worker?.wasInstalled)) return this.findWorker();
    this.#worker = worker;
    later(WAKE_AFTER_MS, () => void this.#checkWorker());
  }

  async #checkWorker(): Promise<void> {
    if (await this.#post()) return;
    await this.prepare();
    this.modeChanges.tell();
  }

  /** A worker or frame that did not load with the page may be back in time for the next message. */
  async #lookAgain(): Promise<void> {
    if (this.#worker || this.#frame || Date.now() - this.#lookedAgainAt < LOOK_AGAIN_MS) return;
    this.#lookedAgainAt = Date.now();
    await this.findWorker();
    if (this.#worker ?? this.#frame) this.modeChanges.tell();
  }

  async #findFrame(url: URL): Promise<void> {
    const { userId, storage, site } = this.#workspace;
    const mayStore = site.database !== undefined && !storage.portable && !storage.staysInPage;
    try {
      const [{ FrameClient }] = await Promise.all([loadFrame(), loadEngine()]);
      this.#frame = await FrameClient.open(url, { userId, mayStore });
      if (!this.#frame.hasWorker) this.#frameFault = 'This browser allows it no service worker.';
    } catch (error) {
      this.#frameFault = toErrorInfo(error).detail ?? 'Its code could not load.';
    }
  }

  /** Whether the host's own code answers requests, which cannot leave the page. */
  get #hasOwnClient(): boolean {
    const { client, protocols = {}, protocol = '' } = this.#workspace.settings;
    return Boolean(client) || Object.hasOwn(protocols, protocol);
  }

  modeOf(threadId: string): Mode {
    if (this.#workspace.isInMemory(threadId)) return 'memory';
    const isFramed = this.#frame?.hasWorker && this.#workspace.site.database !== undefined;
    return (this.#worker ?? isFramed) && !this.#hasOwnClient ? 'worker' : 'page';
  }

  /**
   * Fetches the code that the settings call for, since a deploy may remove it or the network may go
   * before the first send. After a failure, that send tries again.
   */
  async prepare(): Promise<void> {
    const workspace = this.#workspace;
    const { beforeSend, endpoint, tools } = workspace.settings;
    const isInPage = this.modeOf('') !== 'worker' && !workspace.host.writesReplies;
    const locking = Promise.allSettled([loadInPage()]);
    await Promise.allSettled([
      // With no endpoint, it is the host that writes the replies.
      (isInPage || this.#frame || !endpoint || tools?.length) && locking,
      isInPage && loadEngine().then(({ explainMode }) => explainMode(workspace, this.#frameFault)),
      beforeSend && loadEngine(),
    ]);
  }

  async execute(given: OwnerCommand, signal?: AbortSignal): Promise<boolean> {
    if (given.type === 'prepare') await this.prepare();
    if (given.type === 'prepare' || given.type === 'sync') return true;
    const { threadId, ...command } = given;
    switch (command.type) {
      case 'send':
        return this.#send(threadId, command.opening, command.review, signal);
      case 'stop':
        await this.#carryOut(threadId, command);
        return command.turnId === undefined || this.#stopAtBackend(threadId, command.turnId);
      case 'write':
      case 'set-state':
      case 'rename':
      case 'delete':
        return executeLocally(this.#workspace, threadId, command);
      default:
        return this.#carryOut(threadId, command);
    }
  }

  /** Gives a run what it has asked of any live page. */
  answer(notice: Notice, tell: (notice: OwnerNotice) => void): void {
    const workspace = this.#workspace;
    const { threadId = '' } = notice;
    const report = (error: unknown) => {
      // The page has passed to another user, whom this does not concern.
      if (!hasCode(error, 'other-user'))
        tell({ type: 'fault', threadId, error: toErrorInfo(error) });
    };
    // A ping keeps the worker alive for its runs.
    if (notice.type === 'heartbeat') void this.#worker?.send();
    if (notice.type === 'changed' && notice.records?.[0]?.startsWith(RECORDS.unsent)) {
      // If this fails, the send reads the history itself, and reports what it finds.
      this.#readAhead(threadId).catch(() => undefined);
      void this.#lookAgain();
    }
    if (!('agentId' in notice) || notice.agentId !== workspace.agentId) return;
    if (notice.type === 'ended') this.#frame?.drop({ threadId, turnId: notice.turn.id });
    if (notice.type === 'need-headers') this.#supplyHeaders(threadId, notice.askId).catch(report);
    if (notice.type === 'need-verdict') {
      const store = workspace.storeOf(threadId);
      loadInPage()
        .then(({ giveVerdict }) => giveVerdict(store, notice, workspace.settings.tools))
        .catch(report);
    }
  }

  /** A draft is soon sent, so the worker is woken, and reads the history that the request will need. */
  async #readAhead(threadId: string): Promise<void> {
    const { agentId, settings } = this.#workspace;
    const last = this.#readAheadOf;
    if (last.threadId === threadId && Date.now() - last.at < READ_AHEAD_MS) return;
    if (!settings.endpoint && !settings.client) return;
    this.#readAheadOf = { threadId, at: Date.now() };
    const { stateful, historyBudget } = settings;
    const input = [{ role: 'user', contents: [] }] as const;
    const plan = {
      turnId: '',
      parentId: null,
      input,
      settings: { agentId, stateful, historyBudget },
    };
    await this.#toEngine(threadId, 'readAhead', plan);
  }

  async #send(threadId: string, opening: Opening, review?: Review, signal?: AbortSignal) {
    const workspace = this.#workspace;
    const { endpoint } = workspace.settings;
    if (endpoint && isMoreLocal(endpoint)) await askToReach(absolute(endpoint), signal);
    const proposed: TurnPlan = { ...opening, settings: await agentSettingsOf(workspace, signal) };
    const ask = async (shape: Review) =>
      (await loadEngine()).withReviewedRequest(workspace.storeOf(threadId), proposed, shape);
    const plan =
      review && !signal?.aborted
        ? await workspace.callouts.make(() => ask(review), signal)
        : proposed;
    return plan !== undefined && !signal?.aborted && this.#toEngine(threadId, 'start', plan);
  }

  /** Only Stop tells the backend: not a reload, an unmount or a change of user. */
  async #stopAtBackend(threadId: string, turnId: string): Promise<true> {
    if (!abilitiesOf(this.#workspace.settings).stops) return true;
    try {
      const settings = await agentSettingsOf(this.#workspace);
      const plan = { turnId, parentId: null, input: [], settings };
      await this.#toEngine(threadId, 'stopAtBackend', plan);
      return true;
    } catch (cause) {
      throw new ThreadkeepError('not-stopped', toErrorInfo(cause).detail, { cause });
    }
  }

  async #toEngine(threadId: string, call: EngineCall['call'], plan: TurnPlan): Promise<boolean> {
    const workspace = this.#workspace;
    workspace.checkUser();
    const reply = await this.#toWorker(threadId, { call, plan });
    if (reply) return reply.isDone === true;
    const { engine } = await loadEngine();
    const { client: own, protocols } = workspace.settings;
    const client = this.#hasOwnClient ? own : this.#frame;
    return engine[call](plan, { ...workspace.threadOf(threadId), client, protocols });
  }

  async #carryOut(threadId: string, command: LockedCommand): Promise<boolean> {
    const needsPage = command.type === 'run-tools' && this.#workspace.settings.tools?.length;
    const reply = needsPage ? undefined : await this.#toWorker(threadId, command);
    return reply ? reply.isDone === true : executeLocally(this.#workspace, threadId, command);
  }

  async #supplyHeaders(threadId: string, askId: string): Promise<void> {
    if (typeof this.#workspace.settings.headers !== 'function' || this.#supplied.has(askId)) return;
    this.#supplied.add(askId);
    const headers = await headersOf(this.#workspace, { refresh: true });
    // A run that began before the worker was found is in the page.
    const reply = this.modeOf(threadId) === 'worker' && (await this.#post({ askId, headers }));
    if (reply && reply.isDone) return;
    (await loadEngine()).engine.supplyHeaders(askId, headers);
  }

  /** Has the worker do it, so that it outlives the page. Gives nothing if there is no worker. */
  async #toWorker(threadId: string, work: ThreadTask['work']): Promise<WorkerReply | undefined> {
    const { site, storage, userId, agentId } = this.#workspace;
    if (site.database === undefined || this.modeOf(threadId) !== 'worker') return undefined;
    const ref = { userId, threadId };
    return this.#post({ work, agentId, database: site.database, ref, policies: storage.portable });
  }

  async #post(task?: Task): Promise<WorkerReply | undefined> {
    if (!this.#worker) return undefined;
    const reply = await this.#worker.send(task);
    if (reply) return reply;
    this.#worker = undefined;
    // It may be back in time for the next command.
    void this.findWorker();
    return undefined;
  }
}
