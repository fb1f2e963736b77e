import { html } from 'lit';
import type { Plan } from '../../transcript/plan.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { TIMELINE_STRINGS } from '../localize/english/timeline.js';
import { fill, type Locale } from '../localize/locale.js';
import { icon } from '../shared/icons.js';
import { TOOL_STATES } from '../transcript/tools.js';

const RING = 'M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16';
const MARKS = {
  pending: RING,
  running: TOOL_STATES.running[0],
  done: `${RING}M8.5 12.5l2.5 2.5 4.5-5.5`,
};

/** @param isGoingOn Once the answer has ended, nothing is being done, whatever the plan last said. */
export function renderPlan({ title, items }: Plan, isGoingOn: boolean, locale: Locale) {
  const words = locale.words({ ...BLOCK_STRINGS, ...TIMELINE_STRINGS });
  const labels = { pending: words.planPending, running: words.toolRunning, done: words.toolDone };
  const progress = fill(words.planProgress, {
    done: items.filter(({ status }) => status === 'done').length.toLocaleString(locale.lang),
    count: items.length.toLocaleString(locale.lang),
  });
  return html`<div class="card plan" part="plan" role="group" aria-label=${title || words.plan}>
    <div>
      <strong><bdi>${title || words.plan}</bdi></strong> <small>${progress}</small>
    </div>
    <ol role="list">
      ${items.map(({ text, status }) => {
        const state = status === 'running' && !isGoingOn ? 'pending' : status;
        return html`<li part="plan-item" data-state=${state}>
          ${icon(MARKS[state])}<bdi>${text}</bdi> <span class="unseen">${labels[state]}</span>
        </li>`;
      })}
    </ol>
  </div>`;
}
