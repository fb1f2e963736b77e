import { setImmediate as otherWork } from 'node:timers/promises';
import { render } from '@lit-labs/ssr';
import { collectResultSync } from '@lit-labs/ssr/lib/render-result.js';

export { escapeHtml } from '../../model/escape-html.js';

/** How long rendering may hold the process before other requests have their turn. */
const SLICE_MS = 10;

/** These comments are only for hydration. */
const withoutMarkers = (markup: string) => markup.replace(/<!--\/?lit-[^>]*-->|<\?>/g, '');

/** The HTML of a template that is known to be small. */
export function toHtml(template: unknown): string {
  return withoutMarkers(collectResultSync(render(template)));
}

/** The HTML of a template of any size, in pieces, with a pause for other requests after each. */
export async function* streamHtml(template: unknown): AsyncGenerator<string> {
  let markup = '';
  let deadline = performance.now() + SLICE_MS;
  // No template here holds a promise, so every piece is a string.
  for (const piece of render(template) as Iterable<string>) {
    markup += piece;
    if (performance.now() < deadline) continue;
    yield withoutMarkers(markup);
    await otherWork();
    markup = '';
    deadline = performance.now() + SLICE_MS;
  }
  yield withoutMarkers(markup);
}
