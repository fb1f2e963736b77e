import { fromErrorInfo, ThreadkeepError } from '../model/errors.js';
import { MESSAGE_VERSION, type Task, type WorkerReply, type WorkerRequest } from './messages.js';

/** A message dies with its worker, so it is sent again after this long. Tasks can repeat safely. */
const REPLY_MS = 5000;
const ATTEMPTS = 3;

const links = new Map<string, WorkerLink>();

/** The page's line to the service worker, which need not control the page. */
export class WorkerLink {
  readonly #url: string;
  #hasAskedForRelease = false;

  static to(url: string): WorkerLink {
    const link = links.get(url) ?? new WorkerLink(url);
    links.set(url, link);
    return link;
  }

  private constructor(url: string) {
    this.#url = url;
  }

  /**
   * Has the worker carry out a task, or with none just keeps it awake. Gives nothing if there is no
   * worker of this version to be had, and rejects if the task itself fails.
   */
  async send(task?: Task): Promise<WorkerReply | undefined> {
    const request: WorkerRequest = { threadkeep: MESSAGE_VERSION, task };
    // Every attempt may still be answered: the worker can be slow rather than dead.
    const ports: MessagePort[] = [];
    let timer: ReturnType<typeof setTimeout> | undefined;
    const reply = await new Promise<WorkerReply | void>((resolve) => {
      const post = () => {
        if (ports.length === ATTEMPTS) return resolve();
        const { port1, port2 } = new MessageChannel();
        ports.push(port1);
        port1.onmessage = ({ data }) => resolve(data as WorkerReply);
        timer = setTimeout(post, REPLY_MS);
        this.#worker()
          .then((worker) => timer && worker.postMessage(request, [port2]))
          .catch(() => resolve());
      };
      post();
    });
    clearTimeout(timer);
    timer = undefined;
    for (const port of ports) port.close();
    if (reply?.error) throw fromErrorInfo(reply.error);
    return reply?.threadkeep === MESSAGE_VERSION ? reply : undefined;
  }

  /** Looked up each time, since clearing site data takes it away from under an open page. */
  async #worker(): Promise<ServiceWorker> {
    const { serviceWorker } = navigator;
    // A scope that holds no page, so that the host's own worker keeps every request.
    const scope = `${new URL(this.#url).pathname}/`;
    // Registering again would queue behind an update, which waits for the network.
    const known = await serviceWorker.getRegistration(scope);
    const registration =
      known?.active?.scriptURL === this.#url
        ? known
        : await serviceWorker.register(trusted(this.#url), { scope });
    const { active, waiting, installing } = registration;
    // Browsers look for a new release on navigation into the scope, and there is none.
    if (active && !this.#hasAskedForRelease) registration.update().catch(() => undefined);
    this.#hasAskedForRelease = true;
    if (active) return active;
    const worker = waiting ?? installing;
    while (worker && worker.state !== 'activated' && worker.state !== 'redundant') {
      await new Promise((changed) =>
        worker.addEventListener('statechange', changed, { once: true }),
      );
    }
    if (worker?.state !== 'activated') throw new ThreadkeepError('unsupported');
    return worker;
  }
}

interface ScriptUrlPolicy {
  createScriptURL(url: string): string;
}

declare const trustedTypes:
  { createPolicy(name: string, rules: ScriptUrlPolicy): ScriptUrlPolicy } | undefined;

let policy: ScriptUrlPolicy | undefined;

/** Under Trusted Types, `register` takes no plain string. It refuses other origins by itself. */
function trusted(url: string): string {
  if (typeof trustedTypes === 'undefined') return url;
  try {
    policy ??= trustedTypes.createPolicy('threadkeep', { createScriptURL: (value) => value });
  } catch {
    return url;
  }
  return policy.createScriptURL(url);
}
