import { html } from 'lit';
import { imageTemplate } from '../../markdown/links.js';
import { markdown, type MarkdownOptions } from '../../markdown/markdown.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { MARKDOWN_STRINGS } from '../localize/english/markdown.js';
import type { Locale } from '../localize/locale.js';
import type { ProseOptions } from './options.js';

export { markdownStyles as styles } from '../../markdown/markdown.styles.js';

export { imageTemplate };

export const labelsIn = (locale: Locale) =>
  locale.words({ ...MARKDOWN_STRINGS, copied: CHAT_STRINGS.copied });

export function renderProse(
  text: string,
  streaming: boolean,
  { locale, imageOrigins, renderPiece }: ProseOptions,
  ownCode?: MarkdownOptions['renderCode'],
  marks?: MarkdownOptions['marks'],
) {
  const renderCode = streaming ? undefined : ownCode;
  const labels = labelsIn(locale);
  return html`<div class="markdown" part="answer-text">
    ${markdown(text, { streaming, imageOrigins, labels, renderCode, renderPiece, marks })}
  </div>`;
}
