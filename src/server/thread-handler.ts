import type { GenericSchema, InferOutput } from 'valibot';
import { hasCode, type ErrorCode } from '../model/errors.js';
import { CommandRequestSchema, WatchRequestSchema } from '../remote/run-wire.js';
import { RequestSchema } from '../remote/wire.js';
import { Scope } from '../storage/repository/scope.js';
import { CONTEXT } from '../storage/repository/site-repository.js';
import { parse } from '../storage/schemas.js';
import { checkAccount, exchange } from './exchange.js';
import {
  DEFAULT_MAX_BODY_BYTES,
  HttpError,
  jsonPostHandler,
  readBody,
  readJson,
  type Handler,
  type HandlerOptions,
} from './http.js';
import { findCaller, signedOut, type Identify } from './identity.js';
import { readLimits } from './limits/limits.js';
import { LimitError } from './limits/refusals.js';
import { Channels } from './live/channels.js';
import { takeFromDevice } from './origin/arrivals.js';
import { checkAgent } from './runs/agent-settings.js';
import { carryOutForPage } from './runs/commands.js';
import type { RunOptions } from './runs/options.js';
import { isPaused, setPaused } from './runs/pause.js';
import { ServerRuns } from './runs/server-runs.js';

/** The refusals of a command that its page may read. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid: 400,
  busy: 423,
  'taken-over': 423,
  deleted: 410,
  locked: 422,
  unsupported: 422,
  'rate-limited': 429,
  quota: 429,
};

export interface ThreadHandlerOptions extends HandlerOptions, RunOptions {
  readonly identify: Identify;
  /** With `false`, no connection is held open to push changes, and pages ask for them instead. */
  readonly live?: boolean;
}

export interface ThreadHandler extends Handler {
  /**
   * Stops the agent in a thread, on any instance, and rejects a waiting approval. The visitor's
   * messages are then stored, and not answered. Edit, Regenerate and Retry fail as `taken-over`.
   */
  pause(userId: string, threadId: string): Promise<void>;
  /** Lets the agent answer again, from the visitor's next message on. */
  resume(userId: string, threadId: string): Promise<void>;
  isPaused(userId: string, threadId: string): Promise<boolean>;
  /**
   * Takes no more commands, and resolves once the runs have finished and the live channels are
   * closed. Runs that outlast `deadline`, 25,000 ms by default, are stored as interrupted.
   */
  close(options?: { readonly deadline?: number }): Promise<void>;
}

/** Serves a boundary's `remote`: sync, its live channel and, given an `agent`, `runs="server"`. */
export function createThreadHandler(options: ThreadHandlerOptions): ThreadHandler {
  checkOptions(options);
  const { repository, identify, logger } = options;
  const { live = true, maxBodyBytes = DEFAULT_MAX_BODY_BYTES } = options;
  const hasAgent = Boolean(options.agent ?? options.client);
  const limits = readLimits(options.limits);
  const runs = new ServerRuns(options, limits);
  const channels = new Channels(limits);

  async function command(userId: string, body: unknown): Promise<Response> {
    const { account, agentId, threadId, command } = read(CommandRequestSchema, body);
    checkAccount(userId, account);
    if (!hasAgent) throw new HttpError(422, 'unsupported', 'The thread server has no agent.');
    try {
      await checkAgent(options, { userId, threadId }, agentId);
      return Response.json(
        await carryOutForPage(await runs.open(userId, threadId, agentId), command),
      );
    } catch (error) {
      const isRefusal = hasCode(error, ...(Object.keys(STATUSES) as ErrorCode[]));
      throw isRefusal
        ? new HttpError(STATUSES[error.code]!, error.code, error.detail ?? '')
        : error;
    }
  }

  async function answer(request: Request): Promise<Response> {
    const caller = await findCaller(identify, request);
    if (!caller) throw signedOut();
    const { userId } = caller;
    const body = readJson(await readBody(request, maxBodyBytes));
    const context = repository[CONTEXT]();
    const newScope = () => new Scope(repository, { ...context, logger: logger ?? context.logger });
    if (hasAgent) runs.watchForDeaths();
    if ('command' in body) return command(userId, body);
    if ('watch' in body) {
      const { account, watch } = read(WatchRequestSchema, body);
      checkAccount(userId, account);
      return channels.open(
        newScope,
        caller,
        { ...watch, once: watch.once || !live },
        request.signal,
      );
    }
    const synced = read(RequestSchema, body);
    const scope = newScope();
    const answer = await exchange(scope.site, scope.guard, userId, synced, (entries) =>
      takeFromDevice(scope, userId, entries),
    );
    return Response.json({ ...answer, maxBytes: maxBodyBytes, live });
  }

  const handler = jsonPostHandler(options, (request) =>
    answer(request).catch((error: unknown) => {
      if (error instanceof LimitError) throw error;
      if (hasCode(error, 'too-large')) throw new HttpError(413, error.code, 'An id is too long.');
      if (!hasCode(error, 'newer-format')) throw error;
      throw new HttpError(422, error.code, 'The thread server is older than this data.');
    }),
  );

  try {
    if (hasAgent) runs.watchForDeaths();
  } catch {
    // The repository's `root` or `pool` needs a request, and the first one starts this.
  }
  return Object.assign(handler, {
    async pause(userId: string, threadId: string) {
      const served = await runs.open(userId, threadId);
      await setPaused(served.store, true);
      await served.execute({ type: 'stop', anchor: undefined });
    },
    async resume(userId: string, threadId: string) {
      await setPaused((await runs.open(userId, threadId)).store, false);
    },
    async isPaused(userId: string, threadId: string) {
      return isPaused((await runs.open(userId, threadId)).store);
    },
    async close({ deadline }: { readonly deadline?: number } = {}) {
      await runs.close(deadline);
      channels.close();
    },
  });
}

function checkOptions({ identify, repository, agent, client }: ThreadHandlerOptions) {
  if (typeof identify !== 'function') {
    throw new TypeError('identify must be a function that gives the id of a request’s user.');
  }
  if (!repository?.[CONTEXT]) throw new TypeError('repository must be one of Threadkeep’s own.');
  if (typeof agent === 'object' && !client && !URL.canParse(agent.endpoint ?? '')) {
    throw new TypeError('Give a client, or an agent whose endpoint is an absolute URL.');
  }
}

function read<S extends GenericSchema>(schema: S, body: unknown): InferOutput<S> {
  try {
    return parse(schema, body, 'The request');
  } catch (error) {
    throw hasCode(error, 'invalid') ? new HttpError(400, 'invalid', error.detail ?? '') : error;
  }
}
