// An answer's citations. This loads only for a chat that has some.
import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { TurnView } from '../../core.js';
import type { Mark } from '../../markdown/marks.js';
import type { ProseCitation } from '../../markdown/prose-pieces.js';
import type { TextContent } from '../../model/content.js';
import { citeAnswer, type CitationMark, type Source } from '../../transcript/citations.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import type { Cited, TranscriptOptions } from '../transcript/options.js';
import { renderCitation, renderTitle } from './citation.js';

export { citedText } from '../../transcript/citations.js';
export { citationStyles as styles } from './citations.styles.js';

function toCitation({ url = '', ...source }: Source, snippet = source.snippet): ProseCitation {
  const link = /^https?:/i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  // An address that cannot be opened may still say which document is meant.
  const title = source.title || (link ? undefined : url || undefined);
  const { number, metadata } = source;
  return { number, url: link?.href, site: link?.hostname, title, snippet, metadata };
}

/** @param answer An answer's turns, as far as the one that is being drawn. */
export function cite(answer: readonly TurnView[], options: TranscriptOptions): Cited | undefined {
  const { sources, marks } = citeAnswer(answer.flatMap(({ turn }) => turn.output));
  if (sources.length === 0) return undefined;
  const texts = [...marks.keys()];

  function toMark({ start, end, source, snippet }: CitationMark, offset: number, id: string): Mark {
    const render = () => {
      const citation = toCitation(source, snippet);
      const usual = renderCitation(citation, id, options);
      return options.renderPiece?.('citation', citation, usual) ?? usual;
    };
    const { number, url, title, metadata } = source;
    const key = [id, number, url, title, snippet ?? source.snippet, metadata, options.locale];
    return { start: offset + start, end: offset + end, key, render };
  }

  function marksIn(parts: readonly TextContent[]): Mark[] {
    let length = 0;
    return parts.flatMap((part) => {
      const offset = length;
      length += part.text.length;
      const prefix = `source-${answer[0]!.turn.id}-${texts.indexOf(part)}`;
      return (marks.get(part) ?? []).map((mark, at) => toMark(mark, offset, `${prefix}-${at}`));
    });
  }

  return { marksIn, renderSources: () => renderSources(sources, options) };
}

function renderSources(sources: readonly Source[], options: TranscriptOptions) {
  const renderSource = (source: Source) => {
    const citation = toCitation(source);
    const { number, title, site, snippet } = citation;
    const label = html`<span class="number">${number}</span>
      <bdi>${title ?? site ?? snippet}</bdi>
      ${title && site ? html`<small>${site}</small>` : nothing}`;
    return html`<li title=${snippet ?? nothing}>
      ${renderTitle(citation, 'chip', label, options)}
    </li>`;
  };
  const label = options.locale.words(BLOCK_STRINGS).sources;
  return html`<ol class="sources" part="sources" aria-label=${label}>
    ${sources.map((source) => guard([options, source.url, source.title, source.snippet], () => renderSource(source)))}
  </ol>`;
}
