// Shows an answer's reasoning, steps, calls and plan. It loads when a chat first has any.
import type { Content } from '../../model/content.js';
import { latestPlan } from '../../transcript/plan.js';
import type { AnswerLayout, Timeline, TurnContext } from '../transcript/options.js';
import { renderPlan } from './checklist.js';
import { Folds } from './folds.js';
import { Gathering } from './gather.js';
import { renderRun } from './summary.js';

export { timelineStyles as styles } from './timeline.styles.js';

function layOut(contexts: readonly TurnContext[], folds: Folds | undefined): AnswerLayout {
  const { runs, folded, current, endsInSight } = new Gathering(contexts);
  const { view, work, options } = contexts.at(-1)!;
  // Between two turns of a tool loop no turn is open, and yet the answer is not finished.
  const isBetween = work && options.controls?.isBusy && view.turn.finishReason === 'tool-calls';
  const isGoingOn = Boolean(view.open || isBetween);
  const standIns = new Map<Content, () => unknown>();
  for (const [part, run] of runs)
    standIns.set(part, () => renderRun(run, isGoingOn && !run.isOver, options, folds));

  const { plan, first } = latestPlan(contexts.map((context) => context.view.turn)) ?? {};
  const drawPlan = plan && (() => renderPlan(plan, isGoingOn, options.locale));
  // A plan that the host draws is not folded, and gets no checklist beside it.
  if (drawPlan && first && folded.has(first)) {
    const drawRun = standIns.get(first);
    standIns.set(first, () => [drawPlan(), drawRun?.()]);
  }
  return {
    folded,
    standIns,
    opening:
      drawPlan && !first ? { turnId: contexts[0]!.view.turn.id, render: drawPlan } : undefined,
    showsProgress: Boolean(current?.items.length) && !endsInSight,
  };
}

/** @param redraw Has every turn drawn again. A page with no script has none. */
export function createTimeline(redraw?: () => void): Timeline {
  const folds = redraw && new Folds(redraw);
  return { layOut: (contexts) => layOut(contexts, folds) };
}
