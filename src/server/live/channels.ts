import { HEARTBEAT_MS, PULSE } from '../../remote/run-wire.js';
import type { NoticeBus } from '../../storage/notices.js';
import type { Scope } from '../../storage/repository/scope.js';
import type { Caller } from '../identity.js';
import type { Limits } from '../limits/limits.js';
import { checkWatchers, Tally } from '../limits/tally.js';
import { retainRelay } from '../postgres/relay-bus.js';
import { closing } from '../runs/server-runs.js';
import { UserHub } from './user-hub.js';
import { PULSE_LINE, SILENCE, type Watcher } from './watcher.js';

/** A channel ends after about this long, and the page opens another, so that none is held for ever. */
const LIFETIME_MS = 30 * 60_000;

/** The live channels of one handler in this process. */
export class Channels {
  readonly #limits: Limits;
  readonly #hubs = new WeakMap<NoticeBus, Map<string, UserHub>>();
  readonly #watchers = new Map<Watcher, { readonly endsAt: number; readonly leave: () => void }>();
  readonly #open = new Tally();
  #heartbeat: NodeJS.Timeout | undefined;
  #pulses = 0;
  #isClosed = false;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  async open(
    newScope: () => Scope,
    { userId, isSignedIn }: Caller,
    {
      agentId,
      once,
    }: { readonly agentId?: string | undefined; readonly once?: boolean | undefined },
    signal: AbortSignal,
  ): Promise<Response> {
    const {
      site: { bus },
      logger,
    } = newScope();
    const hubs = this.#hubs.get(bus) ?? new Map<string, UserHub>();
    this.#hubs.set(bus, hubs);
    if (!once) this.#checkRoom(userId);
    const hub = hubs.get(userId) ?? new UserHub(newScope, userId);
    hubs.set(userId, hub);
    const watcher = hub.add(agentId);
    // Notices from other instances have been missed, so the page has to ask anew.
    const release = once ? undefined : retainRelay(bus, () => watcher.close());
    const uncount = this.#open.add(userId);
    const leave = () => {
      uncount();
      watcher.close();
      if (!hub.watchers.delete(watcher)) return;
      this.#watchers.delete(watcher);
      void release?.();
      if (hub.watchers.size > 0) return;
      hub.close();
      hubs.delete(userId);
    };
    const endsAt = Date.now() + LIFETIME_MS * (1 - Math.random() / 4);
    this.#watchers.set(watcher, { endsAt, leave });
    this.#heartbeat ??= setInterval(() => this.#beat(), PULSE.ms).unref();
    signal.addEventListener('abort', leave);
    try {
      signal.throwIfAborted();
      await release?.ready;
      await hub.greet(watcher);
    } catch (error) {
      leave();
      throw error;
    }
    if (once) watcher.close();
    const encoder = new TextEncoder();
    // Asked once the text is at hand, so that the answer covers all that was written before it.
    const next = async () => {
      const text = await watcher.next();
      return !text || text === SILENCE || text === PULSE_LINE || (await isSignedIn())
        ? text
        : undefined;
    };
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>) => {
      const text = await next().catch((error: unknown) => {
        logger.warn('A live channel failed.', error);
      });
      if (text) return controller.enqueue(encoder.encode(text));
      leave();
      controller.close();
    };
    const body = new ReadableStream({ pull, cancel: leave }, { highWaterMark: 0 });
    return new Response(body, {
      headers: { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' },
    });
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#heartbeat);
    for (const { leave } of this.#watchers.values()) leave();
  }

  #checkRoom(userId: string): void {
    if (this.#isClosed) throw closing();
    checkWatchers(this.#open, userId, this.#limits);
  }

  #beat(): void {
    const isForAll = ++this.#pulses % (HEARTBEAT_MS / PULSE.ms) === 0;
    for (const [watcher, { endsAt, leave }] of this.#watchers) {
      if (endsAt < Date.now()) leave();
      else if (isForAll || watcher.needsPulse) watcher.say('heartbeat');
    }
  }
}
