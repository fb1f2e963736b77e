// What a site's page, the frame and the frame's worker say to one another.
import type { ChatRequest, Connection, HeaderRecord, RunRef } from '../model/client.js';
import type { ErrorInfo } from '../model/errors.js';
import type { ChatResponseUpdate } from '../model/message.js';

/** The frame's files and the pasted script are deployed apart. Raise this when either side changes. */
export const FRAME_VERSION = 1;

/** The frame posts this to its parent once it listens. */
export const READY = 'threadkeep-frame-ready';

/** Who may use a frame, and for what. */
export interface FrameOptions {
  /** The sites that may embed it, such as `https://shop.example.com`. */
  readonly origins: readonly string[];
  /**
   * The URLs that a chat may have as its `endpoint`, `resume` or `stop-url`: whole, or as paths on
   * the frame's origin. One that ends in `/` also allows all that are below it.
   */
  readonly endpoints: readonly string[];
}

/** With the site's origin, this names a reply. A turn's id is random, so nobody can guess one. */
export interface ReplyRef {
  readonly userId: string;
  readonly threadId: string;
  readonly turnId: string;
}

export interface Call {
  readonly connection: Connection;
  /** What the page has cleared for the first request. */
  readonly credentials: RequestCredentials | undefined;
}

export interface StartTask extends Call {
  readonly type: 'start';
  readonly ref: ReplyRef;
  readonly request: ChatRequest;
  readonly refreshesHeaders: boolean;
  /** The site has no policy about what is stored. */
  readonly mayStore: boolean;
  /** The request is not sent: the backend is asked for the reply that it is writing. */
  readonly rejoin?: { readonly runId: string | undefined; readonly isExpected: boolean };
}

/** Something that only a live page has: leave to make one more request, or headers after a 401. */
export interface Need {
  readonly id: string;
  readonly kind: 'clearance' | 'headers';
}

export interface Supply {
  readonly credentials?: RequestCredentials | undefined;
  readonly headers?: HeaderRecord | undefined;
  readonly error?: ErrorInfo;
}

export type FrameTask =
  | { readonly type: 'hello' }
  | StartTask
  /** Answered once the reply has more than `from` events, or after a few seconds. */
  | { readonly type: 'read'; readonly ref: ReplyRef; readonly from: number }
  | {
      readonly type: 'supply';
      readonly ref: ReplyRef;
      readonly id: string;
      readonly supply: Supply;
    }
  /** Ends the reply's request, and forgets the reply. */
  | { readonly type: 'drop'; readonly ref: ReplyRef }
  | ({ readonly type: 'stop'; readonly run: RunRef } & Call);

export interface FrameRequest {
  readonly threadkeepFrame: number;
  readonly task: FrameTask;
  /** The origin that asks. The frame sets it, whatever the site has said. */
  readonly site?: string;
}

export type ReplyEvent =
  | { readonly update: ChatResponseUpdate }
  | { readonly retryAt: number }
  | { readonly runId: string }
  | { readonly isEnd: true; readonly error?: ErrorInfo };

export interface FrameReply {
  readonly error?: ErrorInfo;
  /** Missing if the reply is not known. */
  readonly events?: readonly ReplyEvent[] | undefined;
  readonly need?: Need | undefined;
  /** The answer comes from a service worker, which outlives the page. */
  readonly hasWorker?: boolean;
}
