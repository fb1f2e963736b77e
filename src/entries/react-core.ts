'use client';

export {
  useChatContext,
  useConversation,
  useTool,
  type ChatRef,
  type UseConversationResult,
} from '../hooks/react.js';
