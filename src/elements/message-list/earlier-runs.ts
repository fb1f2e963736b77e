import type { OpenConversation } from '../../core.js';
import { contentsOf, type ApprovalRequestContent } from '../../model/content.js';
import { isContinuation, type Turn } from '../../model/turn.js';
import { NO_RESULT } from '../../model/no-result.js';
import type { TurnContext } from '../transcript/options.js';

type EarlierRun = 'ranBefore' | 'mayHaveRunBefore' | undefined;

/** A model may write the same arguments in another order. */
const actionOf = ({ name, arguments: input }: ApprovalRequestContent) =>
  JSON.stringify([name, input], (_, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

/** What became of an action where `asked` asked for it and `next` followed. */
function runsIn(asked: Turn, next: Turn, action: string): EarlierRun[] {
  const messages = [...asked.output, ...next.input, ...next.output];
  const approved = contentsOf(messages, 'approval-response').filter((each) => each.approved);
  return contentsOf(asked.output, 'approval-request')
    .filter(({ approvalId }) => approved.some((each) => each.approvalId === approvalId))
    .filter((request) => actionOf(request) === action)
    .map(({ callId }) => {
      const outcome = contentsOf(messages, 'tool-result').find(
        (each) => each.callId === callId && !each.preliminary,
      );
      if (!outcome || outcome.result === NO_RESULT.interrupted) return 'mayHaveRunBefore';
      return outcome.isError ? undefined : 'ranBefore';
    });
}

/** Finds out whether an action was already approved, in any version of the answer that asks for it. */
export class EarlierRuns {
  readonly #conversation: OpenConversation;
  readonly #redraw: () => void;
  /** What was found, for each request and each number of versions. */
  readonly #known = new Map<string, EarlierRun>();

  constructor(conversation: OpenConversation, redraw: () => void) {
    this.#conversation = conversation;
    this.#redraw = redraw;
  }

  /** Gives nothing until the versions have been read, and then has the list drawn again. */
  of(request: ApprovalRequestContent, { view, next }: TurnContext): EarlierRun {
    if (request.responseSchema || request.pause) return undefined;
    const { turns } = this.#conversation.state;
    const soFar = turns.slice(0, turns.findIndex(({ turn }) => turn.id === view.turn.id) + 1);
    const start = soFar.findLast(({ turn }) => !isContinuation(turn)) ?? soFar[0];
    const versions = [start?.versions.length, next?.versions.length ?? 1];
    const isAlone = start?.turn.id === view.turn.id && versions.every((count) => count === 1);
    if (!start || isAlone) return undefined;
    const key = JSON.stringify([view.turn.id, request.approvalId, versions]);
    if (!this.#known.has(key)) {
      this.#known.set(key, undefined);
      this.#search(start.turn.parentId, actionOf(request)).then((found) => {
        this.#known.set(key, found);
        if (found) this.#redraw();
      }, reportError);
    }
    return this.#known.get(key);
  }

  async #search(parentId: string | null, action: string): Promise<EarlierRun> {
    const { store } = await this.#conversation.opened;
    const turns = await store.readChildren(parentId);
    const runs: EarlierRun[] = [];
    for (const turn of turns) {
      for (const next of await store.readChildren(turn.id)) {
        runs.push(...runsIn(turn, next, action));
        if (isContinuation(next)) turns.push(next);
      }
    }
    return runs.includes('ranBefore') ? 'ranBefore' : runs.find(Boolean);
  }
}
