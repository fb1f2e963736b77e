import { agUi } from './ag-ui.js';
import { aiSdk } from './ai-sdk.js';
import { anthropic } from './anthropic.js';
import { cloudflareAgents } from './cloudflare.js';
import { langGraph } from './langgraph.js';
import { openaiChat } from './openai-chat.js';
import { openaiResponses } from './openai-responses.js';
import type { Protocol } from './protocol.js';

/** By the name that the `protocol` attribute takes. It inherits nothing, so any name is safe to look up. */
export const BUILT_IN_PROTOCOLS: Readonly<Record<string, Protocol>> = Object.setPrototypeOf(
  {
    'openai-chat': openaiChat,
    'openai-responses': openaiResponses,
    anthropic,
    'ag-ui': agUi,
    'ai-sdk': aiSdk,
    langgraph: langGraph,
    'cloudflare-agents': cloudflareAgents,
  },
  null,
) as Record<string, Protocol>;
