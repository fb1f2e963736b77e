import { fromErrorInfo, ThreadkeepError } from '../model/errors.js';
import { exchange, type Recipient } from '../worker/exchange.js';
import { FRAME_VERSION, READY, type FrameReply, type FrameTask } from './messages.js';

/** A frame that could not load raises `load` all the same. The real one has spoken by about then. */
const READY_MS = 2000;
/** Firefox raises nothing for a frame whose server is down. */
const LOAD_MS = 15_000;

const links = new Map<string, FrameLink>();

/** A site's line to the hidden frame. */
export class FrameLink {
  readonly #url: URL;
  #element: HTMLIFrameElement | undefined;
  #recipient: Promise<Recipient> | undefined;

  static to(url: URL): FrameLink {
    const link = links.get(url.href) ?? new FrameLink(url);
    links.set(url.href, link);
    return link;
  }

  private constructor(url: URL) {
    this.#url = url;
  }

  /** Gives nothing if no answer comes, and rejects if the task is refused or fails. */
  async send(task: FrameTask): Promise<FrameReply | undefined> {
    const request = { threadkeepFrame: FRAME_VERSION, task };
    // A worker that died before it answered may have reached the model.
    const reply = await exchange<FrameReply>(() => this.#find(), request, task.type !== 'start');
    if (reply?.error) throw fromErrorInfo(reply.error);
    return reply;
  }

  /** A site that swaps its pages by script may have taken the frame away. */
  #find(): Promise<Recipient> {
    if (!this.#recipient || !this.#element?.isConnected) this.#recipient = this.#embed();
    return this.#recipient;
  }

  #embed(): Promise<Recipient> {
    const { href, origin } = this.#url;
    const element = (this.#element = document.createElement('iframe'));
    const listening = new AbortController();
    const { signal } = listening;
    return new Promise<Recipient>((resolve, reject) => {
      const hear = ({ source, data }: MessageEvent) => {
        const frame = element.contentWindow;
        if (!frame || source !== frame || data !== READY) return;
        resolve({ postMessage: (message, ports) => frame.postMessage(message, origin, ports) });
      };
      const giveUp = () => {
        if (signal.aborted) return;
        element.remove();
        reject(new ThreadkeepError('not-loaded'));
      };
      addEventListener('message', hear, { signal });
      element.addEventListener('load', () => setTimeout(giveUp, READY_MS), { signal });
      setTimeout(giveUp, LOAD_MS);
      element.style.setProperty('display', 'none', 'important');
      element.src = href;
      document.documentElement.append(element);
    }).finally(() => listening.abort());
  }
}
