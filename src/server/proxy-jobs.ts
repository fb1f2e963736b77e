// A response that OpenAI's Responses API writes in the background is rejoined and cancelled by its
// id. Its `metadata` says whose it is, so that any instance can tell, and none has to remember.
import { createHash } from 'node:crypto';
import type { JsonObject } from '../model/json.js';
import { below } from '../protocols/runs.js';
import { asObject } from '../protocols/wire.js';
import { HttpError } from './http.js';

const OWNER = 'threadkeep_owner';
const PATH = /\/(resp_(?:[\w-]|%3D)+)(\/cancel)?$/;
const QUERY = ['stream', 'starting_after'];

export interface Job {
  readonly id: string;
  readonly isCancel: boolean;
  readonly query: URLSearchParams;
}

/** Makes a request with the server's key, and throws if the provider refuses. */
export type Relay = (method: string, url: URL) => Promise<Response>;

/** The response that a request is about, if it is not a new question. */
export function jobOf({ method, url }: Request): Job | undefined {
  const { pathname, searchParams: query } = new URL(url);
  const [, id, cancel] = PATH.exec(pathname) ?? [];
  if (!id || method !== (cancel ? 'POST' : 'GET')) return undefined;
  return { id: decodeURIComponent(id), isCancel: Boolean(cancel), query };
}

/** A hash, since the provider need not learn who the caller is. */
const markOf = (caller: string) => createHash('sha256').update(caller).digest('hex');

export function withOwner(body: JsonObject, caller: string): JsonObject {
  return { ...body, metadata: { ...asObject(body.metadata), [OWNER]: markOf(caller) } };
}

/** Reads a stored response. Another caller's is missing, like one that does not exist. */
export async function readOwn(id: string, caller: string, upstream: URL, relay: Relay) {
  const found = await relay('GET', below(upstream.href, id)).catch((error: unknown) => {
    if (!(error instanceof HttpError && error.status === 404)) throw error;
  });
  const held = asObject(await found?.json());
  return asObject(held.metadata)[OWNER] === markOf(caller) ? held : undefined;
}

export async function relayJob(job: Job, caller: string, upstream: URL, relay: Relay) {
  const held = await readOwn(job.id, caller, upstream, relay);
  if (!held) throw new HttpError(404, 'refused', 'This user has no such response.');
  const url = below(upstream.href, job.id);
  if (job.isCancel) return relay('POST', below(url.href, 'cancel'));
  if (!job.query.has('stream')) return Response.json(held);
  for (const [name, value] of job.query)
    if (QUERY.includes(name)) url.searchParams.set(name, value);
  return relay('GET', url);
}
