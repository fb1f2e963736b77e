import { backoff } from '../model/backoff.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import { readEvents } from './events.js';
import type { Protocol, RunPosition, Runs } from './protocol.js';
import { ReplayFilter } from './replay-filter.js';
import { hasEnded } from './runs.js';
import type { Answer, Service } from './service.js';

const BACKOFF = { first: 100, longest: 4000 };
/** A reply that has ended may be gone for good, or never have been heard of. */
const NOTHING_RUNNING = [204, 404, 410];

export interface Listener {
  /** Whether the events so far have ended the reply. */
  isWhole(): boolean;
  onRunId(runId: string): void;
}

/** The events of one reply, each of them once, over as many connections as that takes. */
export class LastingStream {
  #run: RunPosition;
  readonly #filter = new ReplayFilter();
  #isDone = false;
  #heardAt = Date.now();
  /** The connections that have been tried since the last new event. */
  #tries = 0;

  constructor(
    private readonly service: Service,
    private readonly protocol: Protocol,
    private readonly runs: Runs,
    private readonly listener: Listener,
    run: RunPosition,
  ) {
    this.#run = run;
  }

  /** Connects to the reply. Gives nothing if none is running. */
  async connect(): Promise<Answer | undefined> {
    const address = await this.runs.locate(this.#run, this.service);
    if (!address) return undefined;
    const { url, lastEventId, talk } = address;
    const headers = lastEventId === undefined ? undefined : { 'last-event-id': lastEventId };
    const answer = await this.service.open('GET', url, {
      headers,
      talk,
      expected: NOTHING_RUNNING,
    });
    return NOTHING_RUNNING.includes(answer.status) ? undefined : answer;
  }

  /** As `connect`, but waits out a lost network or a restart for as long as it would a silence. */
  async reconnect(): Promise<Answer | undefined> {
    while (Date.now() - this.#heardAt < (this.service.stallTimeout || Infinity)) {
      await this.service.sleep(this.#tries > 0 ? backoff(this.#tries - 1, BACKOFF) : 0);
      this.#tries++;
      try {
        return await this.connect();
      } catch (error) {
        // It is the rejoining that was refused. The question was taken.
        if (hasCode(error, 'refused')) throw new ThreadkeepError('cut-short', error.detail);
        if (!hasCode(error, 'network', 'cut-short', 'server-error', 'bad-response')) throw error;
      }
    }
    return undefined;
  }

  async *read(first: Answer): AsyncGenerator<JsonObject, void, void> {
    let ending: JsonObject | undefined;
    for (let answer: Answer | undefined = first; answer; answer = await this.reconnect()) {
      try {
        if (!(yield* this.#readNew(answer))) break;
        if (this.#isDone || this.listener.isWhole()) return;
        // Only a connection that was made after the end is sure to have held the last events.
        if (ending) return yield ending;
        ending = await this.#askForEnding();
      } catch (error) {
        if (!hasCode(error, 'cut-short', 'stalled', 'network') || this.listener.isWhole())
          throw error;
        // A long job may say nothing for a long time. The server can tell whether it is alive.
        if (error.code === 'stalled') this.#heardAt = Date.now();
      }
    }
    if (!this.listener.isWhole()) throw new ThreadkeepError('cut-short');
  }

  /** An `end` event with the reply's status, if the backend says that it has ended. */
  async #askForEnding(): Promise<JsonObject | undefined> {
    const url = await this.runs.address?.(this.#run, this.service);
    // A server that will not say is no worse than one that cannot: the stream is tried again.
    const data = url && (await this.service.call('GET', url).catch(() => undefined));
    return hasEnded(data) ? { type: 'end', data } : undefined;
  }

  /** Skips the events that are replayed. Gives `false` if they turn out to be another reply's. */
  async *#readNew({ chunks, status }: Answer): AsyncGenerator<JsonObject, boolean> {
    const { runs } = this;
    const sift = this.#filter.open();
    let sentId: string | undefined;
    for await (const next of readEvents(chunks, this.protocol, status, (id) => (sentId = id))) {
      const fresh = sift({ event: next, id: runs.identify?.(next).lastEventId ?? sentId });
      if (!fresh) return false;
      for (const { event, id: lastEventId = this.#run.lastEventId } of fresh) {
        const runId = runs.identify?.(event).runId || this.#run.runId;
        if (runId && runId !== this.#run.runId) this.listener.onRunId(runId);
        this.#run = { ...this.#run, runId, lastEventId };
        this.#isDone = event.type === 'done';
        this.#heardAt = Date.now();
        this.#tries = 0;
        yield event;
      }
    }
    return true;
  }
}
