import type { ConversationState } from '../../core.js';
import type { Omissions } from '../../model/turn.js';
import { latestOmissions } from '../../transcript/memory.js';

/**
 * Keeps a branch's newest note while the visitor pages back. The model's memory may begin so far
 * up that the turn which says so has left the window by then.
 */
export class LatestOmissions {
  #ids: readonly string[] = [];
  #omitted: Omissions | undefined;

  follow({ turns, hasNewer }: ConversationState): Omissions | undefined {
    const ids = turns.map(({ turn }) => turn.id);
    const isSameBranch = this.#ids.includes(ids.at(-1)!) || ids.includes(this.#ids.at(-1)!);
    this.#ids = ids;
    if (!hasNewer) this.#omitted = latestOmissions(turns.map(({ turn }) => turn));
    else if (!isSameBranch) this.#omitted = undefined;
    return this.#omitted;
  }
}
