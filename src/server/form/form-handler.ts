import { loadLocale } from '../../elements/localize/locale.js';
import { ERROR_MESSAGES, hasCode } from '../../model/errors.js';
import { CONTEXT } from '../../storage/repository/site-repository.js';
import { HttpError, type Handler } from '../http.js';
import { findCaller, signedOut } from '../identity.js';
import { readLimits } from '../limits/limits.js';
import { LimitError } from '../limits/refusals.js';
import { Tally } from '../limits/tally.js';
import { ServerRuns } from '../runs/server-runs.js';
import { Address } from './address.js';
import { agentIdOf } from './form-thread.js';
import type { FormHandlerOptions } from './options.js';
import { styleSheet } from './page.js';
import { plainText } from './responses.js';
import { signedOutPage } from './signed-out.js';
import { Visit } from './visit.js';

const MIN_SECRET_LENGTH = 16;

export interface FormHandler extends Handler {
  /**
   * Takes no more messages, and resolves once the runs have finished. Runs that outlast `deadline`,
   * 25,000 ms by default, are stored as interrupted.
   */
  close(options?: { readonly deadline?: number }): Promise<void>;
}

/**
 * Serves a chat that needs no script: its page, its posts, its styles and its files. A post has
 * `UserMessage`, `Attachments`, or a button's `BlockAction` or `ThreadAction`, with the form's
 * hidden fields. It gets a 303 to `?thread=<id>` once it is stored. The 401 page keeps the text, and
 * does not use `page`, which may count on a user.
 */
export function createFormHandler(options: FormHandlerOptions): FormHandler {
  checkOptions(options);
  const { identify, lang = 'en', logger = console } = options;
  const limits = readLimits(options.limits);
  // With its id, the agent takes up no other agent's lost runs.
  const agent = { ...options.agent, id: agentIdOf(options) };
  const runs = new ServerRuns({ ...options, agent }, limits);
  const shared = { runs, limits, watchers: new Tally() };

  async function answer(request: Request): Promise<Response> {
    const { method } = request;
    if (!['GET', 'HEAD', 'POST'].includes(method)) {
      throw new HttpError(405, 'unsupported', 'Use GET or POST.');
    }
    const address = new Address(request);
    if (method !== 'POST' && address.has('styles')) return styleSheet();
    const caller = await findCaller(identify, request);
    const localize = () => loadLocale(typeof lang === 'function' ? lang(request) : lang);
    // A post by script leaves its page, and so its text, where it is.
    if (!caller && method === 'POST' && !address.has('snapshot')) {
      return signedOutPage(options, request, await localize());
    }
    if (!caller) throw signedOut();
    runs.watchForDeaths();
    const visit = new Visit(options, shared, request, caller, await localize());
    return method === 'POST' ? visit.post() : visit.get();
  }

  const handler: Handler = async (request) => {
    const response = await answer(request).catch((error: unknown) => {
      if (error instanceof HttpError || error instanceof LimitError) {
        return plainText(error.status, error.message);
      }
      if (!request.signal.aborted) logger.warn('A request failed.', error);
      const code = hasCode(error, 'locked', 'corrupt') ? error.code : 'unknown';
      return plainText(500, ERROR_MESSAGES[code]);
    });
    return request.method === 'HEAD' ? new Response(null, response) : response;
  };
  return Object.assign(handler, {
    close: ({ deadline }: { readonly deadline?: number } = {}) => runs.close(deadline),
  });
}

function checkOptions({ repository, identify, secret, agent, client }: FormHandlerOptions): void {
  if (typeof identify !== 'function') {
    throw new TypeError('identify must be a function that gives the id of a request’s user.');
  }
  if (!repository?.[CONTEXT]) throw new TypeError('repository must be one of Threadkeep’s own.');
  if (typeof secret !== 'string' || secret.length < MIN_SECRET_LENGTH) {
    throw new TypeError(`secret must be a string of at least ${MIN_SECRET_LENGTH} characters.`);
  }
  if (!client && !URL.canParse(agent?.endpoint ?? '')) {
    throw new TypeError('Give a client, or an agent whose endpoint is an absolute URL.');
  }
}
