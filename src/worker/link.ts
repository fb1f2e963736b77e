import { fromErrorInfo } from '../model/errors.js';
import { exchange, type Recipient } from './exchange.js';
import { MESSAGE_VERSION, type Task, type WorkerReply, type WorkerRequest } from './messages.js';
import { findInstalled, serviceWorkerAt } from './service-worker.js';
import { sharedWorkerAt } from './shared-worker.js';

const FINDERS = { service: serviceWorkerAt, shared: sharedWorkerAt };

const links = new Map<string, WorkerLink>();

/** The page's line to the worker. Its tasks can repeat safely. */
export class WorkerLink {
  static to(url: string, kind: keyof typeof FINDERS = 'service'): WorkerLink {
    const link = links.get(url) ?? new WorkerLink(url, kind);
    links.set(url, link);
    return link;
  }

  /** Whether an earlier page had installed the worker. It may yet turn out to be another release's. */
  readonly wasInstalled: Promise<boolean>;
  readonly #find: () => Promise<Recipient>;

  private constructor(url: string, kind: keyof typeof FINDERS) {
    this.#find = FINDERS[kind](url);
    this.wasInstalled =
      kind === 'service' ? findInstalled(url).then(Boolean, () => false) : Promise.resolve(false);
  }

  /** Fetches a worker that is not installed yet. The next `send` finds out if that has failed. */
  async install(): Promise<void> {
    if (!(await this.wasInstalled)) await this.send();
  }

  /**
   * Has the worker carry out a task, or with none just keeps it awake. Gives nothing if there is no
   * worker of this version to be had, and rejects if the task itself fails.
   */
  async send(task?: Task): Promise<WorkerReply | undefined> {
    const request: WorkerRequest = { threadkeep: MESSAGE_VERSION, task };
    const reply = await exchange<WorkerReply>(this.#find, request);
    if (reply?.error) throw fromErrorInfo(reply.error);
    return reply?.threadkeep === MESSAGE_VERSION ? reply : undefined;
  }
}
