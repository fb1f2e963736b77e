import { html, nothing } from 'lit';
import type { Content, DataContent, FileContent } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { isVisitorsCall } from '../../transcript/pending.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { fill, type Locale } from '../localize/locale.js';
import { renderFileLabel } from '../shared/file-chip.js';
import { icon, NEXT } from '../shared/icons.js';
import { isPicture, objectUrl } from '../shared/object-url.js';
import { renderLinkedFile } from './linked-file.js';
import { listFiles } from './memory.js';
import type { TurnContext } from './options.js';
import { renderRequest } from './requests.js';
import { toToolView, type ToolView } from './tool-view.js';
import { renderTool } from './tools.js';

export { memoryMarks } from '../../transcript/memory.js';
export { refusedFiles } from '../../transcript/refused-files.js';
export { renderAvatar } from './authors.js';
export { blockStyles as styles } from './blocks.styles.js';
export { renderLost, renderNewlyLost } from './memory.js';
export { renderSources, withSources } from './sources.js';

/** Any part of a message but its text. */
export function renderBlock(
  part: Content,
  context: TurnContext,
  isStreaming: boolean,
  message: ChatMessage,
): unknown {
  const { locale, controls } = context.options;
  switch (part.type) {
    case 'reasoning':
      return renderReasoning(part.text, context, isStreaming);
    case 'data':
      return renderFile(part, context);
    case 'uri':
      return renderLinkedFile(part, context.options);
    case 'tool-call': {
      const call = toToolView(part, context);
      return (
        controls?.views?.renderBlock(call, message, context) ??
        (isToldByRequest(call) ? nothing : renderTool(call, locale))
      );
    }
    case 'approval-request':
      return renderRequest(part, message, context);
    case 'custom':
      return controls?.views?.renderBlock(part, message, context);
    default:
      return nothing;
  }
}

/** A question's form, or an approval under the tool's title, says all that its card would. */
const isToldByRequest = ({ request, state }: ToolView) =>
  request && (isVisitorsCall(request) || (request.title && state === 'awaiting-approval'));

/** What draws a message's blocks of code, where the host has renderers for any. */
export function codeRendererFor(message: ChatMessage, context: TurnContext) {
  const views = context.options.controls?.views;
  if (!views?.drawsCode) return undefined;
  return (name: string, source: string) =>
    views.renderBlock({ type: 'code', name, source }, message, context);
}

/** Gateways run a model's summaries together, each of which opens with a title in bold. */
const BEFORE_TITLE = /(?<=[.!?]|\S\*\*)(?=\*\*[^\s*][^*\n]*\*\*(?:\n|\*\*|$))/g;

function renderReasoning(text: string, { options }: TurnContext, isStreaming: boolean) {
  // Encrypted reasoning has no text.
  if (!text.trim()) return nothing;
  const words = options.locale.words(BLOCK_STRINGS);
  const parted = text.replace(BEFORE_TITLE, '\n\n');
  return html`<details class="reasoning" part="reasoning">
    <summary>${isStreaming ? words.thinking : words.reasoning}${icon(NEXT)}</summary>
    <div>${options.prose?.renderProse(parted, isStreaming, options) ?? text}</div>
  </details>`;
}

function renderFile(file: DataContent, { view, options: { locale, fileUrl } }: TurnContext) {
  const url = fileUrl?.(file, view.turn) ?? objectUrl(file.blob);
  const name = file.name ?? locale.words(BLOCK_STRINGS).file;
  return isPicture(file.blob)
    ? html`<a class="picture" part="image" href=${url} target="_blank"
        ><img src=${url} alt=${name}
      /></a>`
    : html`<a class="chip" part="file" href=${url} download=${name}
        >${renderFileLabel(name, file.blob, locale)}</a
      >`;
}

export function renderLeftOut(files: readonly FileContent[] = [], locale: Locale) {
  if (files.length === 0) return nothing;
  const words = locale.words(BLOCK_STRINGS);
  const names = listFiles(files, locale);
  return html`<div class="spoken">${fill(words.filesLeftOut, { names })}</div>`;
}
