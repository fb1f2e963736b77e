// One script is both the frame's page and its service worker.
import { toErrorInfo } from '../model/errors.js';
import { exchange } from '../worker/exchange.js';
import { onMessage } from '../worker/lifetime.js';
import { serviceWorkerAt } from '../worker/service-worker.js';
import { checkRequest } from './gate.js';
import { Holder } from './holder.js';
import {
  FRAME_VERSION,
  READY,
  type FrameOptions,
  type FrameReply,
  type FrameRequest,
} from './messages.js';

/** Nothing runs until `framePage` has written this call, with its lists, after the script. */
export function startFrame(options: FrameOptions): void {
  if (globalThis.document) startPage(options);
  else startFrameWorker();
}

/** Only pages of the frame's own origin can reach a service worker. */
function startFrameWorker(): void {
  const holder = new Holder();
  onMessage<FrameRequest>(holder, (request) =>
    request.threadkeepFrame === FRAME_VERSION
      ? holder.answer(request).then((reply) => ({ ...reply, hasWorker: true }))
      : Promise.resolve({}),
  );
}

function startPage(options: FrameOptions): void {
  const findWorker = serviceWorkerAt((document.currentScript as HTMLScriptElement).src);
  /** Where a frame may have no worker, the endpoint is still reached, though it may lack CORS. */
  let inPage: Promise<Holder | undefined> | undefined;

  async function holderUnlessWorker({ site }: FrameRequest): Promise<Holder | undefined> {
    const hello = { threadkeepFrame: FRAME_VERSION, site, task: { type: 'hello' } };
    const reply = await exchange<FrameReply>(findWorker, hello);
    return reply?.hasWorker ? undefined : new Holder();
  }

  async function pass(request: FrameRequest, port: MessagePort): Promise<void> {
    checkRequest(options, location.href, request);
    const holder = await (inPage ??= holderUnlessWorker(request));
    if (holder) port.postMessage(await holder.answer(request));
    else (await findWorker()).postMessage(request, [port]);
  }

  addEventListener(
    'message',
    ({ data, origin, source, ports: [port] }: MessageEvent<FrameRequest | null>) => {
      if (source !== parent || !port || data?.threadkeepFrame === undefined) return;
      pass({ ...data, site: origin }, port).catch((error: unknown) =>
        port.postMessage({ error: toErrorInfo(error) }),
      );
    },
  );
  parent.postMessage(READY, '*');
}
