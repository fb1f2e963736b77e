export {
  useChatContext,
  useConversation,
  useTool,
  type ChatRef,
  type ReactiveConversation,
} from '../hooks/vue.js';
