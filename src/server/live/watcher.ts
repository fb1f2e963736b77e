import { isUnderWay, PULSE, type LiveEvent, type ThreadEvent } from '../../remote/run-wire.js';

/** Beyond so many characters of events, a watcher is told how things stand when it catches up. */
const MAX_BACKLOG = 64_000;
/** The most ids of ended turns or added messages that wait for one thread. */
const MAX_NEWS = 50;

export type News = Pick<ThreadEvent, 'ended' | 'appended'>;

/** Gives a function that describes the thread as of the instant when it is called. */
export type ReadThread = (
  threadId: string,
) => Promise<((news: News, toldTurnId?: string) => Promise<ThreadEvent>) | undefined>;

/** Keeps a connection open, and tells nothing. */
export const SILENCE = ':\n\n';

/** As that, and promises that another follows soon. */
export const PULSE_LINE = `:${PULSE.comment}\n\n`;

const toLine = (event: LiveEvent) => `data: ${JSON.stringify(event)}\n\n`;

/**
 * What one connection has yet to be told. Nothing waits for it, and it holds little however slow it
 * is: updates that pile up give way to a note that their thread has to be described anew.
 */
export class Watcher {
  readonly #readThread: ReadThread;
  readonly #stale = new Map<string, News>();
  readonly #backlog = new Map<string, string>();
  /** By thread: the open turn whose question has been sent. */
  readonly #told = new Map<string, string | undefined>();
  /** The threads that it has been told are being answered. */
  readonly #underWay = new Set<string>();
  #backlogLength = 0;
  /** Lines that concern no thread. */
  readonly #general = new Set<string>();
  #wake: (() => void) | undefined;
  #isClosed = false;

  constructor(
    readonly agentId: string | undefined,
    readThread: ReadThread,
  ) {
    this.#readThread = readThread;
  }

  get isIdle(): boolean {
    return this.#general.size + this.#stale.size + this.#backlog.size === 0;
  }

  get needsPulse(): boolean {
    return this.#underWay.size > 0;
  }

  say(event: Extract<LiveEvent, { type: 'hello' | 'changed' }> | 'heartbeat'): void {
    this.#general.add(event === 'heartbeat' ? this.#beat() : toLine(event));
    this.#wake?.();
  }

  describeAnew(threadId: string, { ended = [], appended = [] }: Partial<News> = {}): void {
    if (this.agentId === undefined) return;
    const known = this.#stale.get(threadId);
    this.#stale.set(threadId, {
      ended: [...(known?.ended ?? []), ...ended].slice(-MAX_NEWS),
      appended: [...(known?.appended ?? []), ...appended].slice(-MAX_NEWS),
    });
    this.#drop(threadId);
    this.#wake?.();
  }

  /** For an event that only adds to what a thread's last description said. */
  add(event: Extract<LiveEvent, { threadId: string }>): void {
    const { threadId } = event;
    if (!this.#told.has(threadId) || this.#stale.has(threadId)) return;
    const line = toLine(event);
    if (this.#backlogLength + line.length > MAX_BACKLOG) return this.describeAnew(threadId);
    this.#backlog.set(threadId, (this.#backlog.get(threadId) ?? '') + line);
    this.#backlogLength += line.length;
    this.#wake?.();
  }

  close(): void {
    this.#isClosed = true;
    this.#wake?.();
  }

  /** The next text to send. Nothing once it has been closed. */
  async next(): Promise<string | undefined> {
    while (this.isIdle && !this.#isClosed) await new Promise<void>((wake) => (this.#wake = wake));
    if (this.isIdle) return undefined;
    const text = [...this.#general, ...this.#backlog.values()].join('');
    this.#general.clear();
    this.#backlog.clear();
    this.#backlogLength = 0;
    const [[threadId, news] = []] = this.#stale;
    if (text || threadId === undefined || !news) return text;
    // Taken first, so that whatever happens during the reading leads to another.
    this.#stale.delete(threadId);
    const describe = await this.#readThread(threadId);
    this.#underWay.delete(threadId);
    if (!describe) return this.#beat();
    const toldTurnId = this.#told.get(threadId);
    this.#drop(threadId);
    this.#told.set(threadId, toldTurnId);
    const event = await describe(news, toldTurnId);
    if (event.open ?? event.work.length > 0) this.#told.set(threadId, event.open?.id);
    else this.#told.delete(threadId);
    if (isUnderWay(event.open, event.work)) this.#underWay.add(threadId);
    return toLine(event) + this.#beat();
  }

  /** A heartbeat as of now, in place of any that waits and may be out of date. */
  #beat(): string {
    this.#general.delete(SILENCE);
    this.#general.delete(PULSE_LINE);
    return this.needsPulse ? PULSE_LINE : SILENCE;
  }

  #drop(threadId: string): void {
    this.#backlogLength -= this.#backlog.get(threadId)?.length ?? 0;
    this.#backlog.delete(threadId);
  }
}
