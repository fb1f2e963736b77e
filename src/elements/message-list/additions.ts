import type { Addition } from '../../core.js';
import type { Renderers } from './renderers.js';

/** What `use` adds to a chat that has elements. */
export interface ChatAddition extends Addition {
  /** A name that the chat, or an earlier addition, already draws keeps its renderer. */
  readonly renderers?: Renderers | undefined;
}

/** Keeps one table of an element's own renderers and all that have been added. */
export class JoinedRenderers {
  #own: Renderers | undefined;
  #additions: readonly ChatAddition[] | undefined;
  #joined: Renderers | undefined;

  /** The same object for as long as both are the same. */
  of(own: Renderers | undefined, additions: readonly ChatAddition[] | undefined) {
    if (own !== this.#own || additions !== this.#additions) this.#joined = join(own, additions);
    [this.#own, this.#additions] = [own, additions];
    return this.#joined;
  }
}

function join(own: Renderers | undefined, additions: readonly ChatAddition[] = []) {
  const added = additions.flatMap(({ renderers }) => renderers ?? []);
  if (added.length === 0) return own;
  const latestFirst = [own ?? {}, ...added].reverse();
  const table = <Name extends 'tools' | 'blocks' | 'code' | 'prose'>(
    name: Name,
  ): Renderers[Name] => {
    const tables = latestFirst.map((renderers) => renderers[name]).filter(Boolean);
    return tables.length > 0 ? (Object.assign({}, ...tables) as Renderers[Name]) : undefined;
  };
  const ownControls = latestFirst.flatMap((renderers) => renderers.ownControls ?? []);
  const { error } = latestFirst.findLast((renderers) => renderers.error) ?? {};
  return {
    error,
    tools: table('tools'),
    blocks: table('blocks'),
    code: table('code'),
    prose: table('prose'),
    ownControls,
  };
}
