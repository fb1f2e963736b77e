// Where a message opens its turn, and whether it may do so now.
import type { Opening } from '../agent/commands.js';
import { ThreadkeepError } from '../model/errors.js';
import type { ChatMessage } from '../model/message.js';
import type { Turn } from '../model/turn.js';
import type { View } from './facts.js';
import { isOnline } from './page.js';
import { isCutOff } from './present.js';

export const leafIdOf = ({ snapshot }: View) => snapshot?.leaf?.id ?? null;

/** @param replaces The turn that the new one is another version of. */
export function openingAt(
  view: View,
  turnId: string,
  input: readonly ChatMessage[],
  replaces?: Turn,
): Opening {
  const parentId = replaces ? replaces.parentId : leafIdOf(view);
  return { turnId, input, parentId, replacesId: replaces?.id };
}

/**
 * Whether a message has to wait in the queue. Throws `busy` for one that can neither go nor wait.
 *
 * @param isNext It follows the branch's end, and is no new version of a turn.
 * @param needsNetwork A `client` may do without.
 */
export function mustWait(view: View, isNext: boolean, needsNetwork: boolean): boolean {
  const { state } = view;
  const isBusy = state.status === 'streaming' || isCutOff(view);
  if (isNext && state.queued.length > 0) return true;
  if (isNext && state.canQueue) return isBusy || (needsNetwork && !isOnline());
  if (isBusy) throw new ThreadkeepError('busy');
  return false;
}

/** Remembers the latest send that the host was told of, since the host may take it over. */
export class Offers {
  #latest: { opening: Opening; leafId: string | null; controller: AbortController } | undefined;
  #messageId: string | undefined;

  /** Gives the signal that Stop aborts. During a reply, Stop is for that reply and not for this. */
  make(view: View, opening: Opening): AbortSignal {
    const controller = new AbortController();
    this.#messageId = opening.regenerate ? undefined : opening.input.at(-1)?.id;
    if (view.state.status !== 'streaming')
      this.#latest = { opening, controller, leafId: leafIdOf(view) };
    return controller.signal;
  }

  isLatest({ id }: ChatMessage): boolean {
    return id === this.#messageId;
  }

  /** The opening that was offered, unless the branch has gone on since. */
  standingIn(view: View): Opening | undefined {
    return this.#latest?.leafId === leafIdOf(view) ? this.#latest.opening : undefined;
  }

  /** Aborts the latest send's signal, or only if that send is `turnId`. */
  abort(turnId = this.#latest?.opening.turnId): void {
    if (turnId === this.#latest?.opening.turnId) this.#latest?.controller.abort();
  }
}
