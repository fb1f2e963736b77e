import type { TurnView } from '../../core.js';
import type { AnswerLayout, TurnContext } from './options.js';

/** By an answer's last turn, with all else that the layout was made from. */
const layouts = new WeakMap<TurnView, { madeOf: unknown[]; layout: AnswerLayout | undefined }>();

/** How the turns of one answer fold. It is the same object until one of them changes. */
export function layoutOf(answer: readonly TurnContext[]): AnswerLayout | undefined {
  const { view, next, work, options } = answer.at(-1)!;
  const madeOf = [options, work, next?.turn.id, next?.open, ...answer.map((each) => each.view)];
  const known = layouts.get(view);
  if (known?.madeOf.length === madeOf.length && madeOf.every((v, at) => v === known.madeOf[at]))
    return known.layout;
  const layout = options.timeline?.layOut(answer);
  layouts.set(view, { madeOf, layout });
  return layout;
}

/** What a turn's look owes to the layout. Most turns of a long answer are not drawn again for it. */
export function shareOf(layout: AnswerLayout | undefined, { turn }: TurnView): unknown {
  if (!layout) return undefined;
  const parts = [...turn.input, ...turn.output].flatMap(({ contents }) => contents);
  const isDrawnHere =
    layout.opening?.turnId === turn.id || parts.some((p) => layout.standIns.has(p));
  return isDrawnHere ? layout : parts.filter((part) => layout.folded.has(part)).length;
}
