// What the decoders share.
import { fromBase64 } from '../model/base64.js';
import type { CitationContent, Content, ToolCallContent } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import { hashOf } from '../model/hash.js';
import { isObject, type JsonObject } from '../model/json.js';
import type { ChatResponseUpdate, Usage } from '../model/message.js';
import { ArgumentReader } from './argument-reader.js';
import { asNumber, asString, parseJson } from './wire.js';

/** A call whose arguments are arriving as text. */
export interface DraftCall extends Pick<
  ToolCallContent,
  'callId' | 'name' | 'echo' | 'serverRun' | 'subagentId'
> {
  json: string;
}

/** The call with as much of its arguments as has arrived. */
export function announceCall(draft: DraftCall): ToolCallContent {
  return new ArrivingCalls().begin(draft);
}

/** Turns the pieces of calls' arguments into parts that each hold only what is new. */
export class ArrivingCalls {
  readonly #readers = new Map<string, ArgumentReader>();

  /** Announces a call, and starts its arguments again from those that it has. */
  begin({ json, ...call }: DraftCall): ToolCallContent {
    const reader = new ArgumentReader();
    this.#readers.set(call.callId, reader);
    return { type: 'tool-call', ...call, arguments: reader.read(json) ?? {}, incomplete: true };
  }

  add({ callId, name }: Pick<DraftCall, 'callId' | 'name'>, piece: unknown): Content[] {
    const added = this.#readers.get(callId)?.read(asString(piece));
    if (!added) return [];
    return [
      { type: 'tool-call', callId, name, arguments: added, incomplete: true, continues: true },
    ];
  }
}

/** The call in its final form. It stays incomplete unless it has a name and its arguments parse. */
export function finishCall(draft: DraftCall): ToolCallContent {
  const { json, ...call } = draft;
  const input = parseJson(json.trim() || '{}');
  if (input === undefined || !call.name || !call.callId) return announceCall(draft);
  // Some servers encode the arguments twice.
  const inner = parseJson(asString(input));
  return { type: 'tool-call', ...call, arguments: isObject(inner) ? inner : (input ?? {}) };
}

/** Nothing, if there is neither text nor anything to echo. */
export function prose(
  type: 'text' | 'reasoning',
  id: string,
  value: unknown,
  echo?: JsonObject,
): Content[] {
  const text = asString(value);
  return text || echo ? [{ type, id, text, ...(echo && { echo }) }] : [];
}

/** What is read into a citation's own fields, or means nothing to anyone but the provider. */
const NOT_METADATA =
  /^(type|id|sourceId|sourceType|url|title|document_title|cited_?text|content|(start|end)?_?index|encrypted.*)$/i;

/**
 * A source. One that is cited again at the same `place` replaces itself.
 *
 * @param place Tells this citation from others of the same source.
 */
export function citation(
  source: JsonObject,
  place = '',
  range?: CitationContent['range'],
): Content[] {
  const url = asString(source.url);
  const title = asString(source.title ?? source.document_title ?? source.filename);
  const snippet = asString(
    source.cited_text ?? source.citedText ?? source.content ?? source.snippet,
  );
  if (!url && !title && !snippet) return [];
  const name = url || title;
  // An id is never masked, so it must not hold the source's own words.
  const id = (name || place) && `source:${hashOf(name)}${place}`;
  const rest = Object.entries(source).filter(
    ([key, value]) => (value ?? '') !== '' && value !== snippet && !NOT_METADATA.test(key),
  );
  return [
    {
      type: 'citation',
      ...(id && { id }),
      ...(url && { url }),
      ...(title && { title }),
      ...(snippet && { snippet }),
      ...(range && { range }),
      ...(rest.length > 0 && { metadata: Object.fromEntries(rest) }),
    },
  ];
}

/**
 * A source that may say which words of a text it supports.
 *
 * @param counted The text that its positions count the code points of, as OpenAI's do. Without it
 *   they are UTF-16 units.
 * @param base Where that text begins in its part.
 */
export function annotation(note: JsonObject, textId: string, counted = '', base = 0): Content[] {
  const end = asNumber(note.end_index ?? note.endIndex ?? note.index);
  // Some gateways give zeros where they know no position.
  if (!end) return citation(note);
  const start = asNumber(note.start_index ?? note.startIndex) ?? end;
  const inUnits = (offset: number) => {
    for (const { index } of counted.matchAll(/[\u{10000}-\u{10ffff}]/gu))
      if (index < offset) offset++;
    return base + offset;
  };
  const range = { textId, start: inUnits(start), end: inUnits(end) };
  return citation(note, `@${textId}:${base}:${start}-${end}`, range);
}

/** A file from the model. One that is not inline becomes a link, since nothing is fetched unasked. */
export function modelFile(url: string): Content[] {
  if (!url.startsWith('data:')) return citation({ url });
  const comma = url.indexOf(',');
  const [type, ...flags] = url.slice(5, comma).split(';');
  const data = url.slice(comma + 1);
  try {
    const bytes = flags.includes('base64') ? fromBase64(data) : decodeURIComponent(data);
    return [{ type: 'data', blob: new Blob([bytes], { type }) }];
  } catch {
    throw new ThreadkeepError('bad-response', 'A file in it was garbled.');
  }
}

export function usageOf(input: unknown, output: unknown, total?: unknown): { usage?: Usage } {
  const inputTokens = asNumber(input);
  const outputTokens = asNumber(output);
  if (inputTokens === undefined && outputTokens === undefined) return {};
  const totalTokens = asNumber(total) ?? (inputTokens ?? 0) + (outputTokens ?? 0);
  return { usage: { inputTokens, outputTokens, totalTokens } };
}

/** An update for some parts, unless there are none. */
export function updatesOf(contents: Content[]): ChatResponseUpdate[] {
  return contents.length > 0 ? [{ contents }] : [];
}

/** Nobody is asked to approve what they cannot see. */
export const unshownCall = () =>
  new ThreadkeepError('bad-response', 'It asked to approve a call that it did not show.');
