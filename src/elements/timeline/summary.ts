// The one line that stands for a run of work, and what stays in sight below it.
import { html, nothing } from 'lit';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { TIMELINE_STRINGS } from '../localize/english/timeline.js';
import { fill, type Locale } from '../localize/locale.js';
import { CLOSE, icon, NEXT } from '../shared/icons.js';
import type { TranscriptOptions } from '../transcript/options.js';
import { DOUBT, renderAskedElsewhere } from '../transcript/tools.js';
import type { Folds } from './folds.js';
import { causeOf, flatten, isStep, noteOf, titleOf, type Item, type Run } from './items.js';
import { renderRows, renderWords } from './rows.js';

/** The newest failures are spelt out, and the rest are counted. */
const FAILURES_IN_SIGHT = 3;

function spellTime(ms: number, locale: Locale): string {
  const { inSeconds, inMinutes } = locale.words(TIMELINE_STRINGS);
  const total = Math.max(1, Math.round(ms / 1000));
  const [minutes, seconds] = [Math.floor(total / 60), total % 60];
  return fill(minutes > 0 ? inMinutes : inSeconds, {
    minutes: minutes.toLocaleString(locale.lang),
    seconds: seconds.toLocaleString(locale.lang),
  });
}

function describeDone({ ms, isPartial }: Run, rows: readonly Item[], locale: Locale): string {
  const words = locale.words(TIMELINE_STRINGS);
  const count = rows.filter(isStep).length;
  const time = ms === undefined ? undefined : spellTime(ms, locale);
  if (count === 0)
    return time ? fill(words.thoughtFor, { time }) : locale.words(BLOCK_STRINGS).reasoning;
  const steps = locale.count(words.stepCount, count);
  if (isPartial) return fill(words.atLeast, { steps });
  return time ? fill(words.workedFor, { time, steps }) : steps;
}

function describeStep(item: Item, locale: Locale): string {
  const step = titleOf(item);
  if (!item.parent) return step;
  return fill(locale.words(TIMELINE_STRINGS).stepOf, { agent: titleOf(item.parent), step });
}

/** What is happening now, if anything is. */
function describeNow(rows: readonly Item[], isGoingOn: boolean, locale: Locale) {
  const last = rows.at(-1)!;
  const running = rows.findLast(({ state }) => state === 'running');
  if (running) return { text: describeStep(running, locale), step: running };
  if (!isGoingOn) return undefined;
  const isThinking = last.part.type === 'reasoning';
  const { thinking, working } = locale.words({ ...BLOCK_STRINGS, ...TIMELINE_STRINGS });
  return { text: isThinking ? thinking : working };
}

/** A call that waits, or that was stopped, has not done what its name says. */
function describeHalt(rows: readonly Item[], locale: Locale): string {
  const words = locale.words(BLOCK_STRINGS);
  if (rows.some(({ state }) => state === 'waiting')) return words.toolWaiting;
  const isCancelled = rows.some(({ state, call }) => state === 'cancelled' && !call?.mayHaveRun);
  return isCancelled ? words.toolCancelled : '';
}

function renderFailure(item: Item, locale: Locale) {
  const step = describeStep(item, locale);
  if (item.call?.mayHaveRun)
    return html`<li class="doubt" part="failure">
      ${icon(DOUBT)}
      <span class="spoken">
        <bdi>${step}</bdi> <small>${locale.words(BLOCK_STRINGS).toolMayHaveRun}</small>
      </span>
    </li>`;
  return html`<li part="failure">
    ${icon(CLOSE)}
    <span>
      ${fill(locale.words(TIMELINE_STRINGS).stepFailed, { step })}
      <small dir="auto">${causeOf(item)}</small>
    </span>
  </li>`;
}

function renderFailures(rows: readonly Item[], locale: Locale) {
  const doubtful = rows.filter(({ call }) => call?.mayHaveRun);
  const failed = rows.filter(({ state, call }) => state === 'error' && !call?.mayHaveRun);
  if (failed.length + doubtful.length === 0) return nothing;
  const words = locale.words(TIMELINE_STRINGS);
  const more = failed.length - FAILURES_IN_SIGHT;
  return html`<ul class="failures" role="list">
    ${[...doubtful, ...failed.slice(-FAILURES_IN_SIGHT)].map((item) => renderFailure(item, locale))}
    ${more > 0 ? html`<li part="failure">${icon(CLOSE)}${locale.count(words.moreFailed, more)}</li>` : nothing}
  </ul>`;
}

/** Nothing more happens until the visitor finds the page that has these tools, or gives up. */
function renderNeedsPage(rows: readonly Item[], { locale, controls }: TranscriptOptions) {
  const waiting = rows.filter(({ call }) => call?.needsPage);
  if (!waiting[0] || !controls || controls.isReadOnly) return nothing;
  // A call that was synced from another device is that device's to run or to cancel.
  if (controls.conversation.state.status !== 'awaiting-input') return nothing;
  const askedAt = waiting[0].context.work?.askedAt;
  return html`<div class="card needs-page" part="needs-page">
    ${waiting.map((item) => html`<strong><bdi>${describeStep(item, locale)}</bdi></strong>`)}
    <span>${locale.words(BLOCK_STRINGS).toolNeedsPage}</span>
    ${askedAt === undefined ? nothing : renderAskedElsewhere(askedAt, locale)}
    <button class="button" part="button" @click=${() => controls.conversation.stop()}>
      ${locale.words(CHAT_STRINGS).cancel}
    </button>
  </div>`;
}

/** @param isGoingOn The answer is under way, and more work would join this run. */
export function renderRun(
  run: Run,
  isGoingOn: boolean,
  options: TranscriptOptions,
  folds: Folds | undefined,
): unknown {
  const rows = flatten(run.items);
  if (rows.length === 0) return nothing;
  const { locale } = options;
  const now = describeNow(rows, isGoingOn, locale);
  const isThought = rows.every(({ part }) => part.type === 'reasoning');
  return html`<div class="run">
    <details
      class="work"
      part=${isThought ? 'work reasoning' : 'work'}
      ?data-live=${Boolean(now)}
      ?open=${folds?.isOpen(run.key)}
      @toggle=${folds?.onToggle(run.key)}
    >
      <summary part="work-summary" data-step=${now?.step ? now.text : nothing}>
        <bdi class="now">${now?.text ?? describeDone(run, rows, locale)}</bdi>
        <small class="note"
          ><bdi>${now ? now.step && noteOf(now.step) : describeHalt(rows, locale)}</bdi></small
        >
        ${icon(NEXT)}
      </summary>
      ${
        isThought
          ? html`<div class="thought">${rows.map(renderWords)}</div>`
          : renderRows(run.key, rows, options, folds)
      }
    </details>
    ${renderFailures(rows, locale)} ${renderNeedsPage(rows, options)}
  </div>`;
}
