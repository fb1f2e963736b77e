// What the page and core entries both export for a backend that keeps its own threads.
export { fromAgUi } from '../converters/ag-ui.js';
export { fromAnthropic } from '../converters/anthropic.js';
export { fromChatCompletions } from '../converters/chat-completions.js';
export type { PendingInterrupts } from '../converters/interrupts.js';
export { fromLangChain } from '../converters/langchain.js';
export { fromUIMessages } from '../converters/ui-messages.js';
export { langGraphHistory, type LangGraphHistoryOptions } from '../converters/langgraph-history.js';
