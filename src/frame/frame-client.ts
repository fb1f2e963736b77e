import { untilAborted } from '../model/abort.js';
import type {
  ChatClient,
  ChatRequest,
  RejoinOptions,
  RunRef,
  StreamOptions,
} from '../model/client.js';
import { fromErrorInfo, ThreadkeepError, toErrorInfo } from '../model/errors.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { FrameLink } from './frame-link.js';
import type { Call, FrameReply, Need, ReplyRef, StartTask, Supply } from './messages.js';

/** Stands for the backend's name until it gives one. With a name, a replay is known to be the same. */
const UNNAMED = 'threadkeep-frame';

const atBackend = (runId: string | undefined) => (runId === UNNAMED ? undefined : runId);

interface Visitor {
  readonly userId: string;
  /** No policy keeps this user's text off the disk. */
  readonly mayStore: boolean;
}

type Updates = AsyncGenerator<ChatResponseUpdate>;

/** Has a frame's worker make one user's requests, so that the next page can read on. */
export class FrameClient implements ChatClient {
  /** Rejects, with the reason as its `detail`, if the frame will not serve this page. */
  static async open(url: URL, visitor: Visitor): Promise<FrameClient> {
    const link = FrameLink.to(url);
    const reply = await link.send({ type: 'hello' });
    if (!reply) throw new ThreadkeepError('not-loaded', 'It did not answer.');
    return new FrameClient(link, visitor, reply.hasWorker === true);
  }

  /** @param hasWorker Without one the frame makes the requests itself, and they end with the page. */
  private constructor(
    private readonly link: FrameLink,
    private readonly visitor: Visitor,
    readonly hasWorker: boolean,
  ) {}

  async *stream(request: ChatRequest, options: StreamOptions): Updates {
    options.onRunId?.(UNNAMED);
    await this.#start(request, options);
    yield* this.#read(request, options);
  }

  async *rejoin(request: ChatRequest, options: RejoinOptions): Updates {
    const { isExpected, connection } = options;
    const held = await this.link.send({ type: 'read', ref: this.#refOf(request), from: -1 });
    if (held?.events) yield { contents: [] };
    else if (!connection?.resume) return;
    else await this.#start(request, options, { runId: atBackend(options.runId), isExpected });
    yield* this.#read(request, options);
  }

  async stop({ threadId, runId }: RunRef, options: StreamOptions): Promise<void> {
    const run = { threadId, runId: atBackend(runId) };
    const reply = await this.link.send({ type: 'stop', run, ...(await callOf(options)) });
    if (!reply) throw new ThreadkeepError('network');
  }

  /** Call once a turn is committed. If the frame does not hear, the reply expires there. */
  drop(turn: Omit<ReplyRef, 'userId'>): void {
    this.link.send({ type: 'drop', ref: this.#refOf(turn) }).catch(() => undefined);
  }

  #refOf({ threadId, turnId }: Omit<ReplyRef, 'userId'>): ReplyRef {
    return { userId: this.visitor.userId, threadId, turnId };
  }

  async #start(request: ChatRequest, options: StreamOptions, rejoin?: StartTask['rejoin']) {
    const call = await callOf(options);
    options.signal.throwIfAborted();
    await this.link.send({
      type: 'start',
      ...call,
      ref: this.#refOf(request),
      request,
      rejoin,
      refreshesHeaders: options.refreshHeaders !== undefined,
      mayStore: this.visitor.mayStore,
    });
  }

  /** Each read also keeps the worker alive, with no timer that a hidden tab would hold back. */
  async *#read(request: ChatRequest, options: StreamOptions): Updates {
    const { signal } = options;
    const ref = this.#refOf(request);
    try {
      for (let from = 0; ;) {
        const reading = this.link.send({ type: 'read', ref, from });
        const { events, need }: FrameReply = (await untilAborted(reading, signal)) ?? {};
        signal.throwIfAborted();
        if (!events) throw new ThreadkeepError('cut-short');
        from += events.length;
        for (const event of events) {
          if ('update' in event) yield event.update;
          else if ('runId' in event) options.onRunId?.(event.runId);
          else if ('retryAt' in event) {
            if (event.retryAt > Date.now()) options.onWait(event.retryAt - Date.now());
          } else if (event.error) throw fromErrorInfo(event.error);
          else return;
        }
        if (!need) continue;
        const supply = await supplyFor(need, options);
        await this.link.send({ type: 'supply', ref, id: need.id, supply });
      }
    } finally {
      // Leaving the page aborts nothing, so this is Stop, a deletion or a change of user.
      if (signal.aborted) this.drop(request);
    }
  }
}

async function callOf({ connection, clear }: StreamOptions): Promise<Call> {
  if (!connection) throw new ThreadkeepError('no-endpoint');
  return { connection, credentials: clear ? await clear() : connection.credentials };
}

async function supplyFor({ kind }: Need, options: StreamOptions): Promise<Supply> {
  try {
    if (kind === 'headers') return { headers: await options.refreshHeaders?.() };
    return { credentials: (await callOf(options)).credentials };
  } catch (error) {
    return { error: toErrorInfo(error) };
  }
}
