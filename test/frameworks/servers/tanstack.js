import { chat, chatParamsFromRequest, mergeAgentTools } from '@tanstack/ai';
import { toolDefinition, toServerSentEventsResponse } from '@tanstack/ai';
import { createOpenaiChatCompletions } from '@tanstack/ai-openai';
import { app, listen } from './app.js';
import { refund, track } from './shop.js';

const { OPENAI_API_KEY, OPENAI_BASE_URL: baseURL } = process.env;
const adapter = createOpenaiChatCompletions('gpt-4.1-mini', OPENAI_API_KEY, { baseURL });
const toTool = ({ schema, execute, ...tool }, needsApproval) =>
  toolDefinition({ ...tool, inputSchema: schema, needsApproval }).server(execute);
const serverTools = [toTool(track, false), toTool(refund, true)];

app.post('/chat', async (c) => {
  const params = await chatParamsFromRequest(c.req.raw);
  const { messages, threadId, runId, parentRunId, resume } = params;
  const run = { messages, threadId, runId, parentRunId, resume };
  const tools = mergeAgentTools(serverTools, params.tools);
  const abortController = new AbortController();
  const stream = chat({ adapter, tools, abortController, ...run });
  return toServerSentEventsResponse(stream, { abortController });
});
listen();
