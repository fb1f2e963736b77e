import { define } from '../elements/shared/define.js';
import { ThreadList } from '../elements/thread-list/thread-list.js';

export { ThreadList };
export type { MakeTitle } from '../core/conversation.js';
export type { ThreadSelectDetail } from '../elements/thread-list/view.js';

define('thread-list', ThreadList);

declare global {
  interface HTMLElementTagNameMap {
    'thread-list': ThreadList;
  }
}
