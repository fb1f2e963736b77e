import { ThreadkeepError, type ErrorCode } from '../../model/errors.js';
import { watchSilence } from './silence.js';

export interface Snapshot {
  readonly boundary: Element;
  readonly status: number;
  /** The message `soughtId` has been sent. */
  readonly hasSought: boolean;
}

interface SnapshotRequest {
  readonly body?: FormData;
  readonly soughtId?: string | undefined;
  /** While this turn's question is still being answered, it and all before it are left out. */
  readonly answering?: string | undefined;
}

/**
 * Asks the handler for the chat as it stands, after posting `body` if there is one. This is not
 * `fetch` because XMLHttpRequest parses the answer itself, which needs no Trusted Types policy.
 */
export function loadSnapshot(
  action: string,
  { body, soughtId = '', answering }: SnapshotRequest,
): Promise<Snapshot> {
  const url = new URL(action);
  url.searchParams.set('snapshot', soughtId);
  if (answering) url.searchParams.set('answering', answering);
  const request = new XMLHttpRequest();
  request.open(body ? 'POST' : 'GET', url);
  request.responseType = 'document';
  const silence = watchSilence(() => request.abort());
  for (const part of [request, request.upload]) part.addEventListener('progress', silence.hear);
  request.send(body);
  return new Promise((resolve, reject) => {
    request.addEventListener('loadend', () => {
      silence.stop();
      const { status, responseXML } = request;
      const boundary = responseXML?.querySelector('agent-form-boundary');
      if (boundary) resolve({ boundary, status, hasSought: boundary.hasAttribute('data-sent') });
      else reject(new ThreadkeepError(faultOf(status)));
    });
  });
}

function faultOf(status: number): ErrorCode {
  if (status === 0) return 'network';
  if (status === 413) return 'too-large';
  return status === 401 || status === 403 ? 'unauthorized' : 'server-error';
}

/** What stands between a question and the answer that is under way. */
const RULE = ':scope > [data-answering]';

/** The id of the turn whose question a column shows as being answered. */
export const answeringIn = (column: Element) =>
  column.querySelector<HTMLElement>(RULE)?.dataset.answering;

/** The HTML that each child arrived as, which opening a `<details>` does not change. */
const sources = new WeakMap<Element, string>();

/**
 * Makes `parent` hold what `fresh` does, after what `answering` has left out of that. Children that
 * are the same stay, with their state.
 */
export function patchChildren(parent: Element, fresh: Element): void {
  const children = [...parent.children];
  const isPartial = answeringIn(fresh) && fresh.querySelector(RULE) === fresh.firstElementChild;
  const earlier = children.splice(0, isPartial ? children.indexOf(parent.querySelector(RULE)!) : 0);
  const old = new Map(children.map((child) => [sources.get(child) ?? child.outerHTML, child]));
  const rest = [...fresh.children].map((child) => {
    const source = child.outerHTML;
    const kept = old.get(source) ?? child;
    old.delete(source);
    sources.set(kept, source);
    return kept;
  });
  for (const child of children) if (!rest.includes(child)) child.remove();
  for (const [index, child] of [...earlier, ...rest].entries()) {
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
  }
}
