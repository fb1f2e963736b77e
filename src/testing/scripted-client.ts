import type { ChatClient, ChatRequest } from '../model/client.js';
import type { Content } from '../model/content.js';
import { ThreadkeepError, type ErrorCode } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { JsonValue } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';

/** One thing that happens in a scripted reply. */
export type ScriptedStep =
  | string
  | { readonly text: string }
  /** Calls one of the page's tools. With a `result`, it is a call that the backend has run. */
  | { readonly tool: string; readonly input?: JsonValue; readonly result?: JsonValue }
  /** Waits for so many milliseconds, or for a promise. Stop ends the wait. */
  | { readonly delay: number | PromiseLike<unknown> }
  /** Fails the reply, and keeps what came before. The code is `server-error` by default. */
  | { readonly error: string; readonly code?: ErrorCode }
  /** Anything else that a backend can send. */
  | ChatResponseUpdate;

type Steps = ScriptedStep | readonly ScriptedStep[];

/** The answer to one request. */
export type ScriptedReply = Steps | ((request: ChatRequest) => Steps);

export interface ScriptedClient extends ChatClient {
  /** Every request so far, oldest first. */
  readonly requests: readonly ChatRequest[];
}

/**
 * A `client` for your own tests, which answers each request with the next reply. The result of a
 * page's tool goes out in a new request, and so takes a reply too.
 *
 * @example
 * const client = scriptedClient([{ tool: 'get_weather', input: { city: 'Kyoto' } }, 'It is warm.']);
 */
export function scriptedClient(replies: readonly ScriptedReply[]): ScriptedClient {
  const given: unknown = replies;
  if (!Array.isArray(given))
    throw new ThreadkeepError('invalid', '`scriptedClient` takes an array of replies.');
  const script = replies.map((reply) => (typeof reply === 'function' ? reply : checked(reply)));
  const requests: ChatRequest[] = [];
  return {
    requests,
    async *stream(request, { signal }) {
      const count = requests.push(request);
      const reply = script[count - 1];
      if (!reply) {
        const detail = `The script has no reply for request ${count}: it holds ${script.length}.`;
        throw new ThreadkeepError('invalid', detail);
      }
      for (const step of typeof reply === 'function' ? checked(reply(request)) : reply) {
        signal.throwIfAborted();
        if ('contents' in step) yield step;
        else if ('text' in step) yield { contents: [{ type: 'text', text: step.text }] };
        else if ('tool' in step) yield { contents: callOf(step) };
        else if ('delay' in step) await wait(step.delay, signal);
        else throw new ThreadkeepError(step.code ?? 'server-error', step.error);
      }
    },
  };
}

type Step = Exclude<ScriptedStep, string>;

const KINDS = ['text', 'tool', 'delay', 'error', 'contents'];

function checked(steps: Steps): Step[] {
  return [steps].flat().map((given) => {
    const step = typeof given === 'string' ? { text: given } : given;
    const kinds = KINDS.filter((kind) => kind in Object(step));
    // An update has an `error` of its own.
    if (kinds.length === 1 || kinds.join() === 'error,contents') return step;
    const rule = `A step is a string, or has just one of ${KINDS.join(', ')}`;
    throw new ThreadkeepError('invalid', `${rule}: ${JSON.stringify(step)}`);
  });
}

function callOf({ tool: name, input = {}, result }: Extract<Step, { tool: string }>): Content[] {
  const callId = createId();
  const call = { type: 'tool-call', callId, name, arguments: input } as const;
  if (result === undefined) return [call];
  return [
    { ...call, serverRun: true },
    { type: 'tool-result', callId, result },
  ];
}

function wait(delay: number | PromiseLike<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const timer = typeof delay === 'number' ? setTimeout(resolve, delay) : undefined;
    if (typeof delay !== 'number') delay.then(resolve, reject);
    signal.addEventListener('abort', () => {
      clearTimeout(timer);
      reject(signal.reason as Error);
    });
  });
}
