import { html } from 'lit';
import { imageTemplate } from '../../markdown/links.js';
import { markdown, type MarkdownOptions } from '../../markdown/markdown.js';
import { spokenText } from '../../markdown/spoken.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { MARKDOWN_STRINGS, SPEECH_STRINGS } from '../localize/english/markdown.js';
import { fill, type Locale } from '../localize/locale.js';
import type { ProseOptions } from './options.js';

export { markdownStyles as styles } from '../../markdown/markdown.styles.js';

export { atOnce } from '../../markdown/at-once.js';
export { preloadFor } from '../../markdown/maths.js';
export { richText } from '../../markdown/written-forms.js';
export { imageTemplate };

const LABELS = {
  ...MARKDOWN_STRINGS,
  copied: CHAT_STRINGS.copied,
  notCopied: CHAT_STRINGS.notCopied,
};

export const labelsIn = (locale: Locale) => locale.words(LABELS);

/** What some elements show, as a voice should say it. */
export function speak(elements: Iterable<Element>, locale: Locale): string {
  const words = locale.words(SPEECH_STRINGS);
  return spokenText(elements, {
    task: (text, isDone) => fill(isDone ? words.spokenDone : words.spokenToDo, { text }),
    struck: (text) => fill(words.spokenStruck, { text }),
    image: (text) => fill(words.spokenImage, { text }),
    note: (text) => fill(words.spokenNote, { text }),
    fraction: (top, bottom) => fill(words.spokenFraction, { top, bottom }),
    power: (text) => ` ${fill(words.spokenPower, { text })}`,
  });
}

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
