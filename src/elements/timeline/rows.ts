import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { TIMELINE_STRINGS } from '../localize/english/timeline.js';
import { icon, NEXT } from '../shared/icons.js';
import { repeat } from '../shared/repeat.js';
import type { TranscriptOptions } from '../transcript/options.js';
import { renderValue, signOf } from '../transcript/tools.js';
import type { Folds } from './folds.js';
import { ancestorsOf, causeOf, noteOf, titleOf, type Item } from './items.js';

/** How many rows of one timeline are on the page at once. */
const PAGE_ROWS = 30;
/** Rows that are nested deeper are indented no further, for a phone's sake. */
const MAX_INDENT = 3;

const DOT = 'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8';
const AGENT = 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20q1-5 7-5t7 5';

/** Gateways run a model's summaries together, each of which opens with a title in bold. */
const BEFORE_TITLE = /(?<=[.!?]|\S\*\*)(?=\*\*[^\s*][^*\n]*\*\*(?:\n|\*\*|$))/g;

export function renderWords({ part, context: { view, options } }: Item): unknown {
  const text = 'text' in part ? part.text : '';
  const isStreaming = Boolean(view.open);
  return guard([text, isStreaming, options], () => {
    const parted = part.type === 'reasoning' ? text.replace(BEFORE_TITLE, '\n\n') : text;
    return options.prose?.renderProse(parted, isStreaming, options) ?? text;
  });
}

function renderHeading(item: Item) {
  const { state, step, context } = item;
  const [path, label] = signOf(state, item.call);
  const isPlain = state === 'done' || state === 'running';
  return html`${icon(step?.subagent && state === 'done' ? AGENT : path)}
    <bdi class="name">${titleOf(item)}</bdi>
    <small class="note"><bdi>${noteOf(item)}</bdi></small>
    <small class=${isPlain ? 'unseen' : 'state'}
      >${context.options.locale.words(BLOCK_STRINGS)[label]}</small
    >`;
}

function renderCall(item: Item, call: NonNullable<Item['call']>, folds: Folds | undefined) {
  const words = item.context.options.locale.words(BLOCK_STRINGS);
  // Plain text is already in the heading, and a sub-agent's output is in the rows below.
  const hasNews = call.state === 'running' && typeof call.result === 'object' && !item.step;
  const isOpen = folds?.isOpen(item.key, hasNews) ?? hasNews;
  // Arguments that are arriving would be written out whole for each piece, with nobody looking.
  const input = call.incomplete && folds && !isOpen ? undefined : call.arguments;
  return html`<details
    class="tool"
    part="tool"
    data-state=${item.state}
    ?open=${isOpen}
    @toggle=${folds?.onToggle(item.key, hasNews)}
  >
    <summary class="heading">${renderHeading(item)}${icon(NEXT)}</summary>
    ${renderValue(words.toolArguments, input)}${renderValue(words.toolResult, call.result)}
  </details>`;
}

function renderBody(item: Item, folds: Folds | undefined) {
  const { call, step, part, state, extras } = item;
  if (!call && !step) {
    const name = part.type === 'reasoning' ? 'reasoning' : 'subagent-text';
    return html`<div class="words ${name}" part=${name}>
      ${icon(DOT)}
      <div>${renderWords(item)}</div>
    </div>`;
  }
  const cause = state === 'error' && causeOf(item);
  return [
    call
      ? renderCall(item, call, folds)
      : html`<div class="heading" data-state=${state}>${renderHeading(item)}</div>`,
    cause ? html`<p class="cause" dir="auto">${cause}</p>` : nothing,
    extras.map(
      ({ part, context, message }) =>
        html`<div class="extra">
          ${context.options.blocks?.renderBlock(part, context, message)}
        </div>`,
    ),
  ];
}

function renderRow(item: Item, folds: Folds | undefined) {
  const { part, call, step, state, extras, context } = item;
  const depth = ancestorsOf(item).length;
  const shown = [part, step, state, call?.result, call?.progress, call?.request, extras.length];
  return guard(
    [...shown, call?.needsPage, call?.mayHaveRun, depth, context.options, context.view.open],
    () =>
      html`<li
        part=${step?.subagent ? 'work-step subagent' : 'work-step'}
        aria-level=${depth + 1}
        data-depth=${Math.min(depth, MAX_INDENT)}
      >
        ${renderBody(item, folds)}
      </li>`,
  );
}

/** One page of a run's rows, at first the newest. A page with no script cannot turn, and has all. */
export function renderRows(
  key: string,
  rows: readonly Item[],
  { locale }: TranscriptOptions,
  folds: Folds | undefined,
) {
  const end = Math.min(folds?.endOf(key) ?? Infinity, rows.length);
  const start = folds ? Math.max(0, end - PAGE_ROWS) : 0;
  const turn = (label: 'earlierSteps' | 'laterSteps', to: number) =>
    html`<button
      type="button"
      class="button turn-page"
      data-key="${label} ${key}"
      part="button"
      @click=${({ target }: Event) => {
        // The button goes once the last page is reached, and focus must not go with it.
        (target as Element).parentElement?.querySelector('ol')?.focus({ preventScroll: true });
        folds?.setEnd(key, to < rows.length ? to : undefined);
      }}
    >
      ${locale.words(TIMELINE_STRINGS)[label]}
    </button>`;
  // A page that begins within a sub-agent still says whose work it is.
  const page = [...ancestorsOf(rows[start]!), ...rows.slice(start, end)];
  return html`${start > 0 ? turn('earlierSteps', Math.max(start, PAGE_ROWS)) : nothing}
    <ol class="timeline" part="timeline" role="list" tabindex="-1">
      ${repeat(
        page,
        (item) => item.key,
        (item) => renderRow(item, folds),
      )}
    </ol>
    ${end < rows.length ? turn('laterSteps', end + PAGE_ROWS) : nothing}`;
}
