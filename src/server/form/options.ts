import type { MaybePromise } from '../../model/json.js';
import type { HandlerOptions } from '../http.js';
import type { Identify } from '../identity.js';
import type { RunOptions, ServerAgent } from '../runs/options.js';

export type FormAgent = ServerAgent;

/** HTML for a host's page to hold. */
export interface FormPageParts {
  /** For the `<head>`: the link to the chat's styles, and the `script` if there is one. */
  readonly head: string;
  /** For the `<body>`, once and unchanged: it marks where the chat is streamed in. */
  readonly chat: string;
  /** The language tag that the chat is written in. */
  readonly lang: string;
}

export interface FormHandlerOptions extends RunOptions, Omit<HandlerOptions, 'allowedOrigins'> {
  readonly identify: Identify;
  /** Signs tokens and seals drafts. At least 16 characters, the same on every instance and start. */
  readonly secret: string;
  readonly agent?: FormAgent;
  /** Wraps the chat in the host's own page. */
  readonly page?: (parts: FormPageParts, request: Request) => MaybePromise<string>;
  /** The URL of `threadkeep.js`. With it, browsers that run script send without a page load. */
  readonly script?: string;
  /** The language of the chat's own words. English by default. */
  readonly lang?: string | ((request: Request) => string);
  readonly placeholder?: string;
  /** With script, Enter sends on a touch screen too, where it otherwise makes a new line. */
  readonly sendOnEnter?: boolean;
  /** Origins whose images an answer may show. */
  readonly imageOrigins?: readonly string[];
  /** Takes files with a message. True by default. */
  readonly allowAttachments?: boolean;
  /** The kinds of file to take, written as for a file input. */
  readonly accept?: string;
  /** The most bytes that one file may have. 10 MiB by default. */
  readonly maxFileSize?: number;
}
