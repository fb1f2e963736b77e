// The screen, Copy and export all number an answer's sources here, so they cannot disagree.
import { contentsOf, textOf, type CitationContent, type TextContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { ChatMessage } from '../model/message.js';

export interface Source extends Pick<CitationContent, 'url' | 'title' | 'snippet' | 'metadata'> {
  /** From 1, in the order in which the sources came. */
  readonly number: number;
}

/** Stands in place of the text from `start` to `end`, which is either empty or a written `[1]`. */
export interface CitationMark {
  readonly start: number;
  readonly end: number;
  readonly source: Source;
  /** The passage that is cited at this place. */
  readonly snippet?: string | undefined;
}

export interface CitedAnswer {
  readonly sources: readonly Source[];
  /** The marks of each text that has any, in order. */
  readonly marks: ReadonlyMap<TextContent, readonly CitationMark[]>;
}

type Messages = readonly Pick<ChatMessage, 'contents'>[];

/** Code, which may be still open, and links. A mark within either would break it. */
const UNBROKEN =
  /(`{3,}|~{3,})[^]*?(?:\1|$)|(`+).*?\2|\[[^[\]\n]*\]\([^\s)]*\)|https?:\/\/[^\s[)]+/g;
/** `[1]` or `[1, 2]`, unless it is escaped or defines a link. */
const WRITTEN = /(?<!\\)\[(\d{1,3}(?:, ?\d{1,3})*)\](?!(?<=^\[\d+\]):)/gm;

/** Numbers the sources of an answer, and finds where in its texts each is cited. */
export function citeAnswer(messages: Messages): CitedAnswer {
  const byKey = new Map<string | undefined, Source>();
  const keyOf = ({ url, title, snippet }: CitationContent) => url ?? title ?? snippet;
  const isOwn = ({ subagentId }: CitationContent | TextContent) => !subagentId;
  for (const citation of contentsOf(messages, 'citation').filter(isOwn)) {
    const { url, title, snippet, metadata } = citation;
    const earlier = byKey.get(keyOf(citation)) ?? { number: byKey.size + 1 };
    byKey.set(keyOf(citation), { ...defined({ url, title, snippet, metadata }), ...earlier });
  }
  const sources = [...byKey.values()];
  const marks = new Map<TextContent, CitationMark[]>();
  // The ids of texts recur from one message to the next.
  for (const message of sources.length > 0 ? messages : []) {
    const citations = contentsOf([message], 'citation').filter(isOwn);
    for (const part of contentsOf([message], 'text').filter(isOwn)) {
      const given = citations.flatMap((citation) => {
        const { range, snippet } = citation;
        if (!range || range.textId !== part.id) return [];
        return { start: range.end, end: range.end, source: byKey.get(keyOf(citation))!, snippet };
      });
      const found = place(part.text, given, sources);
      if (found.length > 0) marks.set(part, found);
    }
  }
  return { sources, marks };
}

function place(text: string, given: CitationMark[], sources: readonly Source[]): CitationMark[] {
  const spans = [...text.matchAll(UNBROKEN)];
  const around = (offset: number) =>
    spans.find((span) => span.index < offset && offset < span.index + span[0].length);
  const written = [...text.matchAll(WRITTEN)].flatMap(({ 0: whole, 1: numbers = '', index }) => {
    const cited = numbers.split(',').map((number) => sources[Number(number) - 1]!);
    if (around(index + 1) || !cited.every(Boolean)) return [];
    const end = index + whole.length;
    return cited.map((source, n) => ({
      start: n ? end : index,
      end,
      source,
      snippet: source.snippet,
    }));
  });
  const placed = given.flatMap((mark) => {
    // Before any blank space, so that a mark stays on the line of its sentence.
    let end = text.slice(0, Math.max(0, mark.end)).trimEnd().length;
    if (/[\ud800-\udbff]/.test(text.charAt(end - 1))) end++;
    const span = around(end);
    if (span) end = span.index + span[0].length;
    // Anything after a closing fence would keep it from closing.
    if (/(```|~~~)$/.test(text.slice(Math.max(0, end - 3), end))) return [];
    end = written.find((other) => other.start < end && end < other.end)?.end ?? end;
    return { ...mark, start: end, end };
  });
  const unique = new Map(
    [...written, ...placed].toReversed().map((mark) => [`${mark.end} ${mark.source.number}`, mark]),
  );
  return [...unique.values()].reverse().sort((a, b) => a.start - b.start || a.end - b.end);
}

/** A text with each of its marks written in, by default as `[1]`. */
export function withMarks(
  text: string,
  marks: readonly CitationMark[] = [],
  write = ({ source }: CitationMark) => `[${source.number}]`,
): string {
  let position = 0;
  const pieces = marks.map((mark) => {
    const before = text.slice(position, mark.start);
    position = mark.end;
    return before + write(mark);
  });
  return pieces.join('') + text.slice(position);
}

/** An answer as plain text, with its numbers in place and its sources listed after it. */
export function citedText(messages: Messages): string {
  const { sources, marks } = citeAnswer(messages);
  const marked = messages.map((message) => ({
    contents: contentsOf([message], 'text').map((part) => ({
      ...part,
      text: withMarks(part.text, marks.get(part)),
    })),
  }));
  const list = sources.map(({ number, title, url, snippet }) =>
    [`[${number}]`, title ?? (url ? '' : snippet), url].filter(Boolean).join(' '),
  );
  return [textOf(marked), list.join('\n')].filter(Boolean).join('\n\n');
}
