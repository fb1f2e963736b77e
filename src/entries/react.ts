'use client';

import { componentFor, type ElementComponent } from '../elements/react/component-for.js';
import { withComponents, type WithComponents } from '../elements/react/with-components.js';
import * as elements from './index.js';

export type { Components } from '../elements/react/with-components.js';
export type {
  BlockProps,
  CodeProps,
  ErrorProps,
  ToolProps,
} from '../elements/shared/placements.js';
export type { ProseCitation, ProseImage, ProseLink } from '../markdown/prose-pieces.js';
export {
  useChatContext,
  useConversation,
  useTool,
  type ChatRef,
  type UseConversationResult,
} from './react-core.js';

const threadEvents = {
  onSend: 'threadkeep-send',
  onRestore: 'threadkeep-restore',
  onTurnEnd: 'threadkeep-turn-end',
  onError: 'threadkeep-error',
} as const;

const boundaryEvents = {
  ...threadEvents,
  onFeedback: 'threadkeep-feedback',
  onMessage: 'threadkeep-message',
  onInputRequest: 'threadkeep-input-request',
  onState: 'threadkeep-state',
  onData: 'threadkeep-data',
  onSync: 'threadkeep-sync',
  onThreadChange: 'threadkeep-thread-change',
} as const;

const listEvents = {
  onSelect: 'threadkeep-select',
} as const;

const chatEvents = {
  ...boundaryEvents,
  ...listEvents,
  onToggle: 'threadkeep-toggle',
} as const;

/** `<agent-chat>`: the whole chat in one tag. */
export const AgentChat: WithComponents<ElementComponent<elements.AgentChat, typeof chatEvents>> =
  withComponents(componentFor('agent-chat', elements.AgentChat, chatEvents));

/** `<thread-list>`: the visitor's threads. */
export const ThreadList = componentFor('thread-list', elements.ThreadList, listEvents);

/** `<agent-boundary>`: owns one conversation, and gives it to its descendants. */
export const AgentBoundary = componentFor('agent-boundary', elements.AgentBoundary, boundaryEvents);

/** `<message-list>`: shows the transcript. */
export const MessageList: WithComponents<ElementComponent<elements.MessageList>> = withComponents(
  componentFor('message-list', elements.MessageList),
);

/** `<markdown-text>`: safe, streaming Markdown outside a chat. */
export const MarkdownText: WithComponents<ElementComponent<elements.MarkdownText>> = withComponents(
  componentFor('markdown-text', elements.MarkdownText),
);

/** `<message-input>`: the composer. */
export const MessageInput = componentFor('message-input', elements.MessageInput, threadEvents);

/** `<form-message-input>`: a native textarea and submit button. */
export const FormMessageInput = componentFor(
  'form-message-input',
  elements.FormMessageInput,
  threadEvents,
);

/** `<agent-form-boundary>`: holds a conversation that the server renders. */
export const AgentFormBoundary = componentFor('agent-form-boundary', elements.AgentFormBoundary);
