import type { LockedCommand, Opening } from '../../agent/commands.js';
import { stageOf } from '../../agent/next-action.js';
import { enqueue } from '../../agent/outbox.js';
import { readSnapshot } from '../../agent/snapshot.js';
import type { StateEdit } from '../../agent/state-edit.js';
import { workPrefix } from '../../agent/work.js';
import type { Workspace } from '../../conversation/workspace.js';
import { backoff } from '../../model/backoff.js';
import { toDefinition } from '../../model/client.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import { Listeners } from '../../model/listeners.js';
import type { AccountFollower } from '../../remote/account-follower.js';
import { RECORDS } from '../../storage/records.js';
import { executeLocally, loadInPage } from '../local.js';
import type { Owner, OwnerCommand, OwnerNotice } from '../owner.js';
import { Syncing } from '../syncing.js';
import { Hindrances } from './hindrances.js';
import { Mirror } from './mirror.js';
import { runPageCalls } from './page-calls.js';
import { RunFollower } from './run-follower.js';
import { ServerLine } from './server-line.js';

/** Milliseconds between tries to send the queue to a server that cannot be reached. */
const BACKOFF = { first: 1000, longest: 30_000 };

/** Threadkeep's server runs the replies. The page still sends its queue and runs its own tools. */
export function serverOwner(workspace: Workspace, account: AccountFollower | undefined): Owner {
  const runs = new ServerCommands(workspace, account);
  return {
    can: (ability) => ability !== 'list' && ability !== 'review',
    modeOf: () => 'server',
    execute: (command) => runs.execute(command),
    subscribe: (listener) => runs.subscribe(listener),
    // Sync brings every thread, whether it is in view or not.
    pull: () => Promise.resolve({}),
    list: () => Promise.resolve({}),
  };
}

class ServerCommands {
  readonly #workspace: Workspace;
  readonly #listeners = new Listeners<OwnerNotice>();
  readonly #mirror: Mirror;
  readonly #syncing: Syncing;
  readonly #line: ServerLine;
  #failures = 0;
  #sendQueueAfter = 0;

  constructor(workspace: Workspace, account: AccountFollower | undefined) {
    const onGreeted = () => {
      this.#sendQueueAfter = 0;
      this.#listeners.tell({ type: 'woken' });
    };
    this.#workspace = workspace;
    this.#mirror = new Mirror(workspace);
    this.#syncing = new Syncing(
      workspace,
      account,
      (sync) => new RunFollower(this.#mirror, sync, onGreeted),
    );
    this.#line = new ServerLine(this.#syncing);
  }

  subscribe(listener: (notice: OwnerNotice) => void): () => void {
    const { remote, remoteAdapter } = this.#workspace.settings;
    const stopTelling = this.#listeners.add(listener);
    const hindrances = new Hindrances(this.#mirror, listener);
    const stopSyncing =
      remote || remoteAdapter ? this.#syncing.subscribe(hindrances.pass) : undefined;
    return () => (stopTelling(), stopSyncing?.(), hindrances.close());
  }

  async execute(given: OwnerCommand): Promise<boolean> {
    if (given.type === 'prepare') return Boolean(await loadInPage());
    if (given.type === 'sync') return this.#syncing.syncNow();
    const [workspace, line, mirror] = [this.#workspace, this.#line, this.#mirror];
    const { threadId, ...command } = given;
    const own = workspace.threadOf(threadId).store;
    switch (command.type) {
      case 'send':
        return this.#send(threadId, command.opening);
      case 'run-tools':
        await runPageCalls(line, workspace.storeOf(threadId), command.turnId, {
          findTool: workspace.toolsFor(threadId),
          saveState: async (edit) => {
            await executeLocally(workspace, threadId, { type: 'set-state', ...edit });
            await this.#sendState(threadId, edit);
          },
        });
        // It is the server that goes on.
        return false;
      case 'answer':
        return this.#answer(threadId, command);
      case 'set-state':
        await executeLocally(workspace, threadId, command);
        // A reply that is under way may use it. If this fails, the next question brings it along.
        await this.#sendState(threadId, command).catch((error: unknown) => {
          if (!hasCode(error, 'network')) throw error;
        });
        return true;
      case 'stop':
        // A turn that the host is writing is this browser's own.
        if (await own.readRecord(RECORDS.open)) break;
        await line.send(own, { type: 'stop', anchor: command.anchor });
        await line.pull();
        await mirror.noteEnded(threadId);
        return true;
      case 'append-now': {
        if (await mirror.readOpen(threadId)) return false;
        const stage = stageOf(await readSnapshot(own, { anchor: command.anchor }));
        return executeLocally(workspace, threadId, { ...command, stage });
      }
    }
    return executeLocally(workspace, threadId, command);
  }

  async #send(threadId: string, opening: Opening): Promise<boolean> {
    const [workspace, line] = [this.#workspace, this.#line];
    const thread = workspace.threadOf(threadId);
    const { store } = thread;
    const { turnId, parentId, input, replacesId, regenerate, source } = opening;
    const isQueued = source?.startsWith(RECORDS.outbox);
    // It stays in the queue, and the runner soon offers it again.
    if (isQueued && Date.now() < this.#sendQueueAfter) return true;
    try {
      await this.#resendState(threadId, parentId ?? '');
      const { opened } = await line.send(store, {
        ...{ type: 'send', turnId, parentId, replacesId, regenerate },
        payload: await line.seal(store, { input: regenerate ? [] : input }),
        tools: (workspace.settings.tools ?? []).map(toDefinition),
        redacts: store.codec.redacts,
      });
      await (opened ? this.#mirror.noteOpened(threadId, opening, opened) : line.pull());
      this.#failures = 0;
    } catch (error) {
      // This tab's view of the thread may be behind.
      if (hasCode(error, 'busy', 'deleted')) void line.pull();
      if (!hasCode(error, 'network') || replacesId !== undefined) throw error;
      this.#sendQueueAfter = Date.now() + backoff(this.#failures++, BACKOFF);
      if (isQueued) return true;
      // The server may have it or not. From the queue it is sent again under the same id, and runs once.
      await enqueue(thread, opening, undefined);
      this.#listeners.tell({ type: 'woken' });
    }
    if (source !== undefined) await store.erase(source);
    return true;
  }

  async #answer(threadId: string, command: LockedCommand & { type: 'answer' }): Promise<true> {
    const { store } = this.#workspace.threadOf(threadId);
    const { type, turnId, ...answer } = command;
    const input = [{ role: 'tool', contents: [{ type: 'approval-response', ...answer }] }] as const;
    await this.#resendState(threadId, turnId);
    const payload = await this.#line.seal(store, { input });
    const { isDone } = await this.#line.send(store, { type, turnId, payload });
    if (!isDone) throw new ThreadkeepError('unsupported', 'It was not the server that asked this.');
    const name = `${workPrefix(turnId)}approval/${answer.approvalId}`;
    await this.#mirror.noteWork(threadId, name, { input });
    return true;
  }

  /** What the page has set since a turn has to be on the server before the next one opens. */
  async #resendState(threadId: string, turnId: string): Promise<void> {
    const edit = await this.#workspace.storeOf(threadId).readRecord(RECORDS.agentState + turnId);
    if (edit) await this.#sendState(threadId, { turnId, edit });
  }

  async #sendState(threadId: string, { turnId, edit }: StateEdit): Promise<void> {
    const store = this.#workspace.storeOf(threadId);
    const payload = await this.#line.seal(store, edit);
    await this.#line.send(store, { type: 'state', turnId: turnId || null, payload });
  }
}
