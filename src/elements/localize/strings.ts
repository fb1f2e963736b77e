import type { ErrorCode } from '../../model/errors.js';
import type { ARTIFACT_STRINGS } from './english/artifacts.js';
import type { ATTACHMENT_STRINGS } from './english/attachments.js';
import type { BLOCK_STRINGS } from './english/blocks.js';
import type { CHAT_STRINGS } from './english/chat.js';
import type { CITATION_STRINGS } from './english/citations.js';
import type { FORM_STRINGS } from './english/form.js';
import type { MARKDOWN_STRINGS, SPEECH_STRINGS } from './english/markdown.js';
import type { MCP_STRINGS } from './english/mcp.js';
import type { PAGING_STRINGS } from './english/paging.js';
import type { QUESTION_STRINGS } from './english/questions.js';
import type { TRIGGER_STRINGS } from './english/triggers.js';
import type { REFUSAL_STRINGS } from './english/refusals.js';
import type { SHELL_STRINGS } from './english/shell.js';
import type { THREAD_STRINGS } from './english/threads.js';
import type { TIMELINE_STRINGS } from './english/timeline.js';
import type { UPLOAD_STRINGS } from './english/uploads.js';
import type { VOICE_STRINGS } from './english/voice.js';
import type { WAIT_STRINGS } from './english/waits.js';

/**
 * Every string, by name. Each part imports its own English table, which so loads only with it.
 * To add a table, name it here and add its strings to each file in `translations`.
 */
export type Strings = Record<ErrorCode, string> &
  typeof CHAT_STRINGS &
  typeof MARKDOWN_STRINGS &
  typeof SPEECH_STRINGS &
  typeof CITATION_STRINGS &
  typeof BLOCK_STRINGS &
  typeof FORM_STRINGS &
  typeof ATTACHMENT_STRINGS &
  typeof REFUSAL_STRINGS &
  typeof UPLOAD_STRINGS &
  typeof PAGING_STRINGS &
  typeof QUESTION_STRINGS &
  typeof TRIGGER_STRINGS &
  typeof MCP_STRINGS &
  typeof ARTIFACT_STRINGS &
  typeof SHELL_STRINGS &
  typeof THREAD_STRINGS &
  typeof TIMELINE_STRINGS &
  typeof VOICE_STRINGS &
  typeof WAIT_STRINGS;
