import { Engine, type Extensions } from '../agent/engine.js';
import { carryOut } from '../agent/locked-commands.js';
import { toErrorInfo } from '../model/errors.js';
import { plainCodec } from '../storage/codec.js';
import { createCodec } from '../storage/policy/policy-codec.js';
import { fromPortable } from '../storage/policy/portable.js';
import { diskSite, type Site } from '../storage/site.js';
import { guardOf } from '../storage/site-guard.js';
import { ThreadStore } from '../storage/thread-store.js';
import { onMessage } from './lifetime.js';
import { MESSAGE_VERSION, type Task, type WorkerReply, type WorkerRequest } from './messages.js';

/**
 * Makes this service worker run replies for Threadkeep's pages. Call it at the top of the script.
 * It handles no `fetch` events and ignores messages that are not its own.
 */
export function startWorker(extensions: Extensions = {}): void {
  const engine = new Engine();
  const sites = new Map<string, Site>();

  async function perform(task: Task): Promise<boolean> {
    if ('headers' in task) return engine.supplyHeaders(task.askId, task.headers);
    const { work, agentId, database, ref, policies } = task;
    const site = sites.get(database) ?? diskSite(database);
    sites.set(database, site);
    const codec = policies ? createCodec(fromPortable(policies)) : plainCodec;
    const thread = { store: new ThreadStore(site, codec, ref), guard: guardOf(site), agentId };
    if ('call' in work) return engine[work.call](work.plan, { ...extensions, ...thread });
    return carryOut(thread, work);
  }

  async function answer({ threadkeep, task }: Partial<WorkerRequest>): Promise<WorkerReply> {
    const reply = { threadkeep: MESSAGE_VERSION };
    if (threadkeep !== MESSAGE_VERSION || !task) return reply;
    try {
      return { ...reply, isDone: await perform(task) };
    } catch (error) {
      return { ...reply, error: toErrorInfo(error) };
    }
  }

  onMessage<Partial<WorkerRequest>>(engine, (request) =>
    request.threadkeep === undefined ? undefined : answer(request),
  );
}
