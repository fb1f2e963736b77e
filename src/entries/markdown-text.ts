import { MarkdownText } from '../elements/markdown-text/markdown-text.js';
import { define } from '../elements/shared/define.js';

export { MarkdownText };
export { setStrings } from '../elements/localize/locale.js';
export type {
  ProseRenderer,
  ProseRenderers,
  ProseTarget,
} from '../elements/message-list/prose-renderers.js';
export type { ProseCitation, ProseImage, ProseLink } from '../markdown/prose-pieces.js';

define('markdown-text', MarkdownText);

declare global {
  interface HTMLElementTagNameMap {
    'markdown-text': MarkdownText;
  }
}
