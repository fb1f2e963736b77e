// Where a LangGraph server keeps a thread, and how its runs are found.
import type { RunRef } from '../model/client.js';
import { hashOf } from '../model/hash.js';
import type { ProtocolService, Runs } from './protocol.js';
import { below } from './runs.js';
import { asObject, asObjects, asString } from './wire.js';

/** The field of a thread's metadata that holds the id by which the page knows it. */
export const ORIGINAL_ID = 'threadkeep_id';

/** Version 8 is for UUIDs of one's own making. */
const UUID = 'xxxxxxxx-xxxx-8xxx-8xxx-xxxxxxxxxxxx';

/** The server takes only UUIDs. Threads are stored under what this gives, so it must never change. */
export function toUuid(id: string): string {
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id)) return id;
  // What follows the id carries its last characters into the bits that are kept.
  return UUID.replace(/x/g, (_, place: number) => (hashOf(place + id + UUID) >>> 28).toString(16));
}

export const threadUrl = ({ endpoint }: ProtocolService, threadId: string, ...segments: string[]) =>
  below(endpoint, 'threads', toUuid(threadId), ...segments);

/** The URL of a run, or of what is below it. Without an id, that of the run which is under way. */
async function runUrl(
  { threadId, runId }: RunRef,
  service: ProtocolService,
  ...segments: string[]
) {
  // In this order, a run that starts between the two requests is not missed.
  for (const status of runId ? [] : ['pending', 'running']) {
    const url = threadUrl(service, threadId, 'runs');
    url.searchParams.set('status', status);
    const [found] = asObjects(await service.call('GET', url, undefined, [404]));
    runId = asString(found?.run_id) || runId;
  }
  return runId ? threadUrl(service, threadId, 'runs', runId, ...segments) : undefined;
}

export const runs: Runs = {
  fields: { stream_resumable: true, on_disconnect: 'continue' },
  identify: ({ data }) => ({ runId: asString(asObject(data).run_id) }),
  async locate(run, service) {
    const url = await runUrl(run, service, 'stream');
    return url && { url, lastEventId: run.lastEventId ?? '-1' };
  },
  address: runUrl,
  async stop(run, service) {
    const url = await runUrl(run, service, 'cancel');
    // The next message reads the thread's state, which must by then be at rest.
    url?.searchParams.set('wait', 'true');
    return url && service.call('POST', url, {}, [404]);
  },
  isAlwaysStopped: true,
};
