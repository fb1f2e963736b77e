// How to reach a reply that goes on at the backend after its connection has closed.
import type { Connection } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import type { Runs } from './protocol.js';
import { asObject, asString } from './wire.js';

const UNDER_WAY = ['', 'queued', 'in_progress', 'pending', 'running'];

/** Whether what `Runs.address` answered says that the reply is over. */
export const hasEnded = (run: unknown) => !UNDER_WAY.includes(asString(asObject(run).status));

/** As `EventSource` does: by a GET to the same URL. Without an event's id, that could mean anything. */
const BY_EVENT_ID: Runs = {
  locate: ({ lastEventId }, { endpoint }) =>
    lastEventId === undefined ? undefined : { url: endpoint, lastEventId },
};

/** The host's URLs where it gave them, and otherwise the protocol's ways. */
export function runsFor({ resume, stopUrl }: Connection, own: Runs = BY_EVENT_ID): Runs {
  const isOwnStopUsed = resume === true || own.isAlwaysStopped;
  return {
    ...own,
    ...(typeof resume === 'string' && {
      locate: ({ threadId, lastEventId }) => ({ url: fill(resume, threadId), lastEventId }),
    }),
    stop: stopUrl
      ? (run, service) => service.call('POST', fill(stopUrl, run.threadId), {})
      : isOwnStopUsed
        ? own.stop?.bind(own)
        : undefined,
  };
}

/** In a URL's path, the braces have been escaped. */
export const fill = (url: string, threadId: string) =>
  url.replace(/(\{|%7B)threadId(\}|%7D)/g, segmentOf(threadId));

/** An id as one segment of a path. */
export function segmentOf(id: string): string {
  // These would name another folder, however they were escaped.
  if (/^\.\.?$/.test(id)) throw new ThreadkeepError('invalid', `“${id}” cannot be put in a URL.`);
  return encodeURIComponent(id);
}

/** A URL below another, with the same query. */
export function below(endpoint: string, ...segments: string[]): URL {
  const url = new URL(endpoint);
  url.pathname = [url.pathname.replace(/\/$/, ''), ...segments.map(segmentOf)].join('/');
  return url;
}
