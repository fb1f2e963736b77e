import { MessageList } from '../elements/message-list/message-list.js';
import { define } from '../elements/shared/define.js';

export { MessageList };
export { setStrings } from '../elements/localize/locale.js';
export type { Strings } from '../elements/localize/strings.js';
export type { FollowUpSource } from '../elements/message-list/follow-ups.js';
export type { ActionContext, MessageAction } from '../elements/message-list/message-actions.js';
export type {
  ErrorTarget,
  Renderer,
  Renderers,
  RenderTarget,
} from '../elements/message-list/renderers.js';
export type {
  ProseRenderer,
  ProseRenderers,
  ProseTarget,
} from '../elements/message-list/prose-renderers.js';
export type { ProseCitation, ProseImage, ProseLink } from '../markdown/prose-pieces.js';
export type { ToolState, ToolView } from '../elements/transcript/tool-view.js';

define('message-list', MessageList);

declare global {
  interface HTMLElementTagNameMap {
    'message-list': MessageList;
  }
}
