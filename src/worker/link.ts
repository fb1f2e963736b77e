import { fromErrorInfo } from '../model/errors.js';
import { exchange, type Recipient } from './exchange.js';
import { MESSAGE_VERSION, type Task, type WorkerReply, type WorkerRequest } from './messages.js';
import { serviceWorkerAt } from './service-worker.js';
import { sharedWorkerAt } from './shared-worker.js';

const FINDERS = { service: serviceWorkerAt, shared: sharedWorkerAt };

const links = new Map<string, WorkerLink>();

/** The page's line to the worker. Its tasks can repeat safely. */
export class WorkerLink {
  static to(url: string, kind: keyof typeof FINDERS = 'service'): WorkerLink {
    const link = links.get(url) ?? new WorkerLink(FINDERS[kind](url));
    links.set(url, link);
    return link;
  }

  private constructor(private readonly find: () => Promise<Recipient>) {}

  /**
   * Has the worker carry out a task, or with none just keeps it awake. Gives nothing if there is no
   * worker of this version to be had, and rejects if the task itself fails.
   */
  async send(task?: Task): Promise<WorkerReply | undefined> {
    const request: WorkerRequest = { threadkeep: MESSAGE_VERSION, task };
    const reply = await exchange<WorkerReply>(this.find, request);
    if (reply?.error) throw fromErrorInfo(reply.error);
    return reply?.threadkeep === MESSAGE_VERSION ? reply : undefined;
  }
}
