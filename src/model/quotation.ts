import type { Content, CustomContent } from './content.js';
import type { JsonObject } from './json.js';

/** A passage that the visitor is asking about. */
export const toQuotation = (text: string): CustomContent => ({
  type: 'custom',
  name: 'quotation',
  data: { text },
});

export function quotationIn(part: Content): string | undefined {
  if (part.type !== 'custom' || part.name !== 'quotation') return undefined;
  const text = (part.data as JsonObject | null)?.text;
  return typeof text === 'string' ? text : undefined;
}

/** Most protocols have no place for custom parts, so a question also opens with Markdown quotes. */
export function withQuotedText(contents: readonly Content[]): Content[] {
  const quotes = contents.flatMap((part) => quotationIn(part)?.replace(/^/gm, '> ') ?? []);
  if (quotes.length === 0) return [...contents];
  // They share the question's part, since each protocol joins several in a way of its own.
  const first = contents[0]?.type === 'text' ? contents[0] : undefined;
  const text = quotes.concat(first?.text ?? []).join('\n\n');
  return [{ ...first, type: 'text', text }, ...contents.slice(first ? 1 : 0)];
}
