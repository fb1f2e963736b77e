import { createParser } from 'eventsource-parser';
import * as v from 'valibot';
import { withLease } from '../guard/with-lease.js';
import { backoff } from '../model/backoff.js';
import { hasCode } from '../model/errors.js';
import { createId } from '../model/ids.js';
import { later } from '../model/timers.js';
import { guardOf } from '../storage/site-guard.js';
import type { Site } from '../storage/site.js';
import type { HttpAdapter } from './http-adapter.js';
import { HEARTBEAT_MS, LiveEventSchema, PULSE, type LiveEvent } from './run-wire.js';
import { holdLive, type Sync } from './sync.js';

/** All in milliseconds. A server greets at once, so a longer wait means that a proxy holds it back. */
const HELLO_WAIT = 5000;
/** A reply whose server has been silent for this long is no longer shown as alive. */
const LOST_AFTER = 4 * PULSE.ms;
const BACKOFF = { first: 250, longest: 30_000 };
/** With no stream: how often to ask while a reply is under way, and otherwise. */
const POLL = { busy: 1000, idle: 10_000 };
/** How long to do without a stream before trying one again. */
const STREAM_AGAIN = 5 * 60_000;

/** Keeps a copy of what the server's runs are doing. */
export interface RunsListener {
  readonly agentId: string;
  /** Rejects if the event could not be taken in, and the channel then starts over. */
  hear(event: LiveEvent): Promise<void>;
  isBusy(): Promise<boolean>;
  /** The server is not being heard. What is under way says so, until it is described again. */
  lose(): Promise<void>;
  /** Resolves once it writes nothing more. */
  rest(): Promise<void>;
}

export interface ChannelOptions {
  readonly site: Site;
  readonly userId: string;
  readonly adapter: HttpAdapter;
  readonly sync: Sync;
  readonly runs?: RunsListener | undefined;
}

/** Hears of changes on a thread server as they happen. Of all the user's tabs, one is connected. */
export class Channel {
  readonly #options: ChannelOptions;
  #failures = 0;
  #streamAfter = 0;
  #wake: (() => void) | undefined;
  /** Runs while word from the server is due. */
  #due: ReturnType<typeof setTimeout> | undefined;
  /** The stream that has greeted and is being listened to. */
  #stream: AbortController | undefined;

  constructor(options: ChannelOptions) {
    this.#options = options;
  }

  async run(stopped: AbortSignal): Promise<void> {
    const { site, userId, adapter, sync, runs } = this.#options;
    const name = `threadkeep:channel:${JSON.stringify([adapter.id, runs?.agentId])}`;
    // Whatever this tab or another has just done may be worth asking about at once.
    const unlisten = site.bus.listen(({ type }) => type === 'present' && this.#wake?.(), userId);
    stopped.addEventListener('abort', unlisten);
    globalThis.addEventListener?.('online', () => this.#wake?.(), { signal: stopped });
    // The header says Synced again, which would not stay true without the channel.
    sync.onRecovery(() => this.#wake?.(), stopped);
    while (!stopped.aborted) {
      // A connection outlives the cookie that opened it, so it has to be closed when sync halts.
      const unreached = later(LOST_AFTER, () => void this.#loseUnlessLed(name));
      const cleared = await sync.cleared(stopped);
      clearTimeout(unreached);
      // Among the user's runs, so that signing out ends it before anything is removed.
      await guardOf(site)
        .acquireAsync(userId, name, createId(), cleared)
        .then((lease) =>
          withLease(lease, () => this.#lead(AbortSignal.any([cleared, lease.signal]))),
        )
        .catch(() => undefined);
      this.#relax();
      await this.#pause(POLL.busy, cleared);
    }
  }

  /** For a page that has opened on the copy of a reply, and cannot reach the server. */
  async #loseUnlessLed(name: string): Promise<void> {
    const { site, userId, runs } = this.#options;
    if (!runs) return;
    await guardOf(site)
      .acquire(userId, name, createId())
      .then((lease) => lease && withLease(lease, () => runs.lose()))
      // The view says why storage cannot be used.
      .catch(() => undefined);
  }

  #expectWord(): void {
    const { runs } = this.#options;
    if (!runs) return;
    this.#due ??= later(LOST_AFTER, () => {
      this.#due = undefined;
      // A server that hangs, or a network that has gone silent, would not end it.
      this.#stream?.abort();
      runs.lose().catch(() => undefined);
    });
  }

  #relax(): void {
    clearTimeout(this.#due);
    this.#due = undefined;
  }

  async #lead(signal: AbortSignal): Promise<void> {
    const { adapter, sync, runs } = this.#options;
    while (!signal.aborted) {
      const isStream = adapter.live && Date.now() >= this.#streamAfter;
      try {
        if (isStream || runs) await this.#listen(isStream, signal);
        else this.#failures = 0;
        if (isStream) await runs?.rest();
      } catch (error) {
        // Sync meets the same fault and shows it, but would not try for a while by itself.
        if (!signal.aborted && !sync.isFailing) void sync.pull();
        if (hasCode(error, 'rate-limited')) this.#streamAfter = Date.now() + STREAM_AGAIN;
        await runs?.rest();
      }
      const isBusy = await runs?.isBusy();
      const wait = Math.min(backoff(this.#failures++, BACKOFF), isBusy ? LOST_AFTER : Infinity);
      const interval = isBusy ? POLL.busy : POLL.idle;
      await this.#pause(isStream ? wait : interval, signal);
    }
    await runs?.rest();
  }

  async #listen(isStream: boolean, ended: AbortSignal): Promise<void> {
    const { adapter, sync, runs } = this.#options;
    this.#expectWord();
    let hasPulse = false;
    const account = await sync.account();
    const connection = new AbortController();
    const signal = AbortSignal.any([ended, connection.signal]);
    const silence = later(HELLO_WAIT, () => {
      if (isStream) this.#streamAfter = Date.now() + STREAM_AGAIN;
      if (isStream) connection.abort();
    });
    const hearings = new Set<Promise<unknown>>();
    const hear = (event: LiveEvent) => {
      if (ended.aborted) return;
      if (event.type === 'hello') {
        clearTimeout(silence);
        this.#failures = 0;
        if (isStream) holdLive(this.#options, signal);
        if (isStream) this.#stream = connection;
      }
      if (event.type === 'hello' || event.type === 'changed') void sync.pull();
      const hearing = runs?.hear(event).catch(async () => {
        connection.abort();
        await Promise.allSettled([runs.lose()]);
      });
      if (hearing) hearings.add(hearing);
      void hearing?.then(() => hearings.delete(hearing));
    };
    const parser = createParser({
      onComment: (comment) => void (hasPulse = comment === PULSE.comment),
      onEvent({ data }) {
        // A later server may say things that this page does not know.
        const event = v.safeParse(LiveEventSchema, JSON.parse(data));
        if (event.success) hear(event.output);
      },
    });
    try {
      const request = { account, watch: { agentId: runs?.agentId, once: !isStream } };
      const patience = 2.5 * HEARTBEAT_MS;
      for await (const text of adapter.post(request, signal, { patience })) {
        parser.feed(text);
        this.#relax();
        if (hasPulse) this.#expectWord();
      }
    } finally {
      this.#stream = undefined;
      clearTimeout(silence);
      connection.abort();
      await Promise.all(hearings);
    }
  }

  #pause(milliseconds: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      const timer = later(signal.aborted ? 0 : milliseconds, wake);
      signal.addEventListener('abort', wake);
      this.#wake = wake;
    });
  }
}
