import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { JsonValue } from '../../model/json.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import type { Locale } from '../localize/locale.js';
import { CHECK, CLOSE, icon, NEXT } from '../shared/icons.js';
import type { ToolState, ToolView } from './tool-view.js';

const SPINNER = 'M12 4a8 8 0 1 1-8 8';
export const DOUBT = 'M8.5 9a3.5 3.5 0 1 1 5 3q-1.5 1-1.5 3m0 4h.01';
const PAUSE = 'M9 6v12M15 6v12';

export const TOOL_STATES = {
  running: [SPINNER, 'toolRunning'],
  waiting: [PAUSE, 'toolWaiting'],
  'awaiting-approval': [PAUSE, 'toolAwaiting'],
  'awaiting-input': [PAUSE, 'toolWaiting'],
  done: [CHECK, 'toolDone'],
  error: [CLOSE, 'toolFailed'],
  rejected: [CLOSE, 'rejected'],
  cancelled: [CLOSE, 'toolCancelled'],
} as const;

/** The icon and the name of the words for a state. */
export function signOf(state: ToolState, call: ToolView | undefined) {
  if (call?.mayHaveRun) return [DOUBT, 'toolMayHaveRun'] as const;
  return call?.needsPage ? ([PAUSE, 'toolNeedsPage'] as const) : TOOL_STATES[state];
}

/** @param address That of the page where a call's question was asked, if it is known. */
export const renderAskedElsewhere = (address: string | undefined, locale: Locale) =>
  html`<span class="spoken">
    ${locale.words(BLOCK_STRINGS).askedElsewhere}
    ${address ? html`<bdi dir="ltr">(${address})</bdi>` : nothing}
  </span>`;

/** A result can be large, and its turn is drawn again for each token that follows it. */
export const renderValue = (label: string, value: JsonValue | undefined) =>
  guard([label, value], () => {
    const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
    if (!text || text === '{}') return nothing;
    return html`<small>${label}</small>
      <pre dir="ltr" tabindex="0" role="group" aria-label=${label}>${text}</pre>`;
  });

export function renderTool(call: ToolView, locale: Locale) {
  const words = locale.words(BLOCK_STRINGS);
  const [path, label] = signOf(call.state, call);
  return html`<details class="card tool" part="tool" data-state=${call.state}>
    <summary>
      ${icon(path)}<bdi class="name">${call.request?.title ?? call.name}</bdi>
      <small dir="auto">${call.progress ?? words[label]}</small>${icon(NEXT)}
    </summary>
    ${renderValue(words.toolArguments, call.arguments)}
    ${renderValue(words.toolResult, call.result)}
  </details>`;
}
