export { fromAgUi } from './ag-ui.js';
export { fromAnthropic } from './anthropic.js';
export { fromChatCompletions } from './chat-completions.js';
export { cloudflareHistory } from './cloudflare-history.js';
export { fromLangChain } from './langchain.js';
export { langGraphHistory } from './langgraph-history.js';
export { fromUIMessages } from './ui-messages.js';
