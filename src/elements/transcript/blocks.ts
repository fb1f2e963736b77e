import { html, nothing } from 'lit';
import type { Content, DataContent, FileContent } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { isVisitorsCall } from '../../transcript/pending.js';
import { quotationIn } from '../../model/quotation.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { fill, type Locale } from '../localize/locale.js';
import { renderFileLabel } from '../shared/file-chip.js';
import { isPicture, objectUrl } from '../shared/object-url.js';
import { renderQuotation } from '../shared/quotation.js';
import { renderLinkedFile } from './linked-file.js';
import { listFiles } from './memory.js';
import type { TurnContext } from './options.js';
import { renderRequest } from './requests.js';
import { isAsking, toToolView } from './tool-view.js';
import { renderTool } from './tools.js';

export { memoryMarks } from '../../transcript/memory.js';
export { refusedFiles } from '../../transcript/refused-files.js';
export { renderAvatar } from './authors.js';
export { blockStyles as styles } from './blocks.styles.js';
export { renderLost, renderNewlyLost } from './memory.js';

/** Any part of a message that is not text, and that no timeline has taken. */
export function renderBlock(part: Content, context: TurnContext, message: ChatMessage): unknown {
  const { locale, controls } = context.options;
  switch (part.type) {
    case 'data':
      return renderFile(part, context);
    case 'uri':
      return renderLinkedFile(part, context.options);
    case 'tool-call': {
      const call = toToolView(part, context);
      const isTold = isAsking(call, context) || (call.request && isVisitorsCall(call.request));
      return (
        controls?.views?.renderBlock(call, message, context) ??
        (isTold ? nothing : renderTool(call, locale))
      );
    }
    case 'approval-request':
      return renderRequest(part, message, context);
    case 'custom': {
      const quoted = message.role === 'user' ? quotationIn(part) : undefined;
      return quoted
        ? renderQuotation(quoted)
        : controls?.views?.renderBlock(part, message, context);
    }
    default:
      return nothing;
  }
}

/** What draws a message's blocks of code, where the host has renderers for any. */
export function codeRendererFor(message: ChatMessage, context: TurnContext) {
  const views = context.options.controls?.views;
  if (!views?.drawsCode) return undefined;
  return (name: string, source: string) =>
    views.renderBlock({ type: 'code', name, source }, message, context);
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
