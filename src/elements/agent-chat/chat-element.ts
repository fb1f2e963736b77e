import type { MakeTitle } from '../../core.js';
import type { AgentBoundary } from '../agent-boundary/agent-boundary.js';
import type { Artifacts } from '../artifacts/artifact.js';
import type { MessageInput } from '../message-input/message-input.js';
import type { MessageList } from '../message-list/message-list.js';

type InputSetting =
  | 'placeholder'
  | 'disabled'
  | 'allowAttachments'
  | 'accept'
  | 'maxFileSize'
  | 'sendOnEnter'
  | 'dictation'
  | 'triggers';
type ListSetting =
  'readAloud' | 'showUsage' | 'imageOrigins' | 'renderers' | 'messageActions' | 'followUps';

/** What the view of `<agent-chat>` and its controllers need of the element. */
export interface ChatElement
  extends
    AgentBoundary,
    Partial<Pick<MessageInput, InputSetting> & Pick<MessageList, ListSetting>> {
  open: boolean;
  readonly layout?: string;
  readonly heading?: string;
  readonly suggestions?: readonly string[];
  readonly makeTitle?: MakeTitle;
  readonly artifacts?: Artifacts;
}
