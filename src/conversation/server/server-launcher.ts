import type { LockedCommand, Opening } from '../../agent/commands.js';
import { stageOf } from '../../agent/next-action.js';
import { enqueue } from '../../agent/outbox.js';
import { readSnapshot } from '../../agent/snapshot.js';
import { workPrefix } from '../../agent/work.js';
import type { WrittenTurn } from '../../agent/written-turn.js';
import { backoff } from '../../model/backoff.js';
import { toDefinition } from '../../model/client.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import type { Sync } from '../../remote/sync.js';
import { RECORDS } from '../../storage/records.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import type { Mode } from '../conversation.js';
import type { Embedder, WorkspaceOptions } from '../options.js';
import { PageHost } from '../page-host.js';
import { TurnLauncher } from '../turn-launcher.js';
import type { Workspace } from '../workspace.js';
import { Mirror } from './mirror.js';
import { showingCopies } from './mirror-site.js';
import { runPageCalls } from './page-calls.js';
import { RunFollower } from './run-follower.js';
import { ServerLine } from './server-line.js';

/** Milliseconds between tries to send the queue to a server that cannot be reached. */
const BACKOFF = { first: 1000, longest: 30_000 };

/** A page's host for `runs="server"`. Its runners still send the queue and run the page's tools. */
export function hostOnServer(workspace: Workspace, options: WorkspaceOptions, embedder: Embedder) {
  const launcher = new ServerLauncher(workspace, options, embedder, () => host.wake());
  const shown = { ...workspace, site: showingCopies(workspace.site) };
  const host: PageHost = new PageHost(shown, options, embedder, launcher);
  return host;
}

/** Has turns run on the thread server. What concerns this browser alone is still done in the page. */
class ServerLauncher extends TurnLauncher {
  readonly #mirror: Mirror;
  readonly #line: ServerLine;
  readonly #embedder: Embedder;
  /** Has the page's runners look for what is left to do. */
  readonly #wake: () => void;
  #failures = 0;
  #sendQueueAfter = 0;

  constructor(
    workspace: Workspace,
    options: WorkspaceOptions,
    embedder: Embedder,
    wake: () => void,
  ) {
    super(workspace, { ...options, worker: 'off' }, embedder);
    this.#mirror = new Mirror(workspace, options);
    this.#line = new ServerLine(options.agentId, embedder);
    this.#embedder = embedder;
    this.#wake = wake;
  }

  override modeOf(): Mode {
    return 'server';
  }

  override followRuns(sync: Sync): RunFollower {
    return new RunFollower(this.#mirror, sync, () => {
      this.#sendQueueAfter = 0;
      this.#wake();
    });
  }

  override async start(store: ThreadStore, opening: Opening): Promise<boolean> {
    const { beforeSend, tools = [] } = this.#embedder.agent();
    if (beforeSend) {
      throw new ThreadkeepError(
        'unsupported',
        'The server builds the request, so `beforeSend` would never see it.',
      );
    }
    const { threadId } = store.ref;
    const { turnId, parentId, input, replacesId, regenerate, source } = opening;
    const line = this.#line;
    const isQueued = source?.startsWith(RECORDS.outbox);
    // It stays in the queue, and the runner soon offers it again.
    if (isQueued && Date.now() < this.#sendQueueAfter) return true;
    try {
      const { opened } = await line.send(store, {
        ...{ type: 'send', turnId, parentId, replacesId, regenerate },
        payload: await line.seal(store, regenerate ? [] : input),
        tools: tools.map(toDefinition),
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
      await enqueue({ store, agentId: this.#mirror.options.agentId }, opening, undefined);
      this.#wake();
    }
    if (source !== undefined) await store.erase(source);
    return true;
  }

  override async carryOut(store: ThreadStore, command: LockedCommand): Promise<boolean> {
    const [line, mirror] = [this.#line, this.#mirror];
    const { threadId } = store.ref;
    const own = mirror.own(threadId);
    switch (command.type) {
      case 'run-tools':
        await runPageCalls(line, store, command.turnId, (name) => this.findTool(name));
        // It is the server that goes on.
        return false;
      case 'answer': {
        const { type, turnId, ...answer } = command;
        const input = [
          { role: 'tool', contents: [{ type: 'approval-response', ...answer }] },
        ] as const;
        const { isDone } = await line.send(store, {
          type,
          turnId,
          payload: await line.seal(store, input),
        });
        if (!isDone)
          throw new ThreadkeepError('unsupported', 'It was not the server that asked this.');
        await mirror.noteWork(threadId, `${workPrefix(turnId)}approval/${answer.approvalId}`, {
          input,
        });
        return true;
      }
      case 'stop':
        if (await own.readRecord(RECORDS.open)) break;
        await line.send(store, { type: 'stop', anchor: command.anchor });
        await line.pull();
        await mirror.noteEnded(threadId);
        return true;
      case 'append-now': {
        if (await mirror.readOpen(threadId)) return false;
        const stage = stageOf(await readSnapshot(own, { anchor: command.anchor }));
        return super.carryOut(own, { ...command, stage });
      }
    }
    return super.carryOut(own, command);
  }

  override beginWritten({ ref }: ThreadStore, opening: Opening): Promise<WrittenTurn> {
    return super.beginWritten(this.#mirror.own(ref.threadId), opening);
  }
}
