import { untilAborted } from '../model/abort.js';
import { toErrorInfo } from '../model/errors.js';
import { clientOf } from '../protocols/client-of.js';
import { asSite, HeldReply } from './held-reply.js';
import type { FrameReply, FrameRequest, FrameTask, StartTask } from './messages.js';
import { readShelved, removeExpired, shelve, unshelve } from './shelf.js';

/** A page that is reading has committed a reply by this long after its end. */
const COMMIT_MS = 1000;
/** How long an ended reply stays in memory for a page to come, if the browser lets it. */
const LINGER_MS = 240_000;
const STOP_MS = 10_000;

const pause = (milliseconds: number, signal: AbortSignal) =>
  untilAborted(new Promise((resolve) => setTimeout(resolve, milliseconds)), signal);

/** Where storage is refused or full, a reply lasts as long as the worker. */
const ignore = () => undefined;

/** Holds replies for the requests that the gate has let through. */
export class Holder {
  readonly #replies = new Map<string, HeldReply>();
  readonly #lives = new Set<Promise<void>>();

  async answer({ site = '', task }: FrameRequest): Promise<FrameReply> {
    return this.#perform(site, task).catch((error: unknown) => ({ error: toErrorInfo(error) }));
  }

  /** Resolves once each reply that is now held has been dropped, or has lingered its time. */
  async idle(): Promise<void> {
    await Promise.all(this.#lives);
  }

  async #perform(site: string, task: FrameTask): Promise<FrameReply> {
    if (task.type === 'hello') {
      removeExpired().catch(ignore);
      return {};
    }
    if (task.type === 'stop') {
      const clear = () => Promise.resolve(asSite(site, task, task.credentials));
      const options = { connection: task.connection, clear, onWait: ignore };
      await clientOf(task.connection).stop?.(task.run, {
        ...options,
        signal: AbortSignal.timeout(STOP_MS),
      });
      return {};
    }
    const name = JSON.stringify([site, task.ref.userId, task.ref.threadId, task.ref.turnId]);
    const reply = this.#replies.get(name);
    switch (task.type) {
      case 'start': {
        reply?.drop();
        const life = this.#hold(name, site, task).finally(() => this.#lives.delete(life));
        this.#lives.add(life);
        return {};
      }
      case 'read':
        if (reply) return reply.read(task.from);
        return { events: (await readShelved(name).catch(ignore))?.slice(task.from) };
      case 'supply':
        reply?.supply(task.id, task.supply);
        return {};
      case 'drop':
        reply?.drop();
        await unshelve(name).catch(ignore);
        return {};
    }
  }

  async #hold(name: string, site: string, task: StartTask): Promise<void> {
    const reply = new HeldReply(site, task);
    const { signal, events } = reply;
    this.#replies.set(name, reply);
    await reply.finished;
    await pause(COMMIT_MS, signal);
    // A look for a reply to rejoin that has found none leaves nothing to wait for.
    const isEmpty = task.rejoin && events.length === 1;
    if (task.mayStore && !isEmpty && !signal.aborted) {
      await shelve(name, events).catch(ignore);
      if (signal.aborted) await unshelve(name).catch(ignore);
    }
    await pause(isEmpty ? STOP_MS : LINGER_MS, signal);
    if (this.#replies.get(name) === reply) this.#replies.delete(name);
  }
}
