import { Agent, run, setOpenAIAPI, tool } from '@openai/agents';
import { createAiSdkUiMessageStreamResponse } from '@openai/agents-extensions/ai-sdk-ui';
import { app, listen } from './app.js';
import { toItems } from './openai-agents-items.js';
import { refund, track } from './shop.js';

setOpenAIAPI('chat_completions');
const toTool = ({ schema, ...rest }, needsApproval) =>
  tool({ ...rest, parameters: schema, needsApproval });
const agent = new Agent({ name: 'Shop', tools: [toTool(track, false), toTool(refund, true)] });
const states = new Map();

app.post('/chat', async (c) => {
  const { id, messages } = await c.req.json();
  const answers = messages.at(-1).parts.filter((part) => part.state === 'approval-responded');
  const input = answers.length > 0 ? states.get(id) : toItems(messages);
  for (const { toolCallId, approval } of answers) {
    const asked = input.getInterruptions().find((item) => item.rawItem.callId === toolCallId);
    input[approval.approved ? 'approve' : 'reject'](asked);
  }
  const result = await run(agent, input, { stream: true, signal: c.req.raw.signal });
  states.set(id, result.state);
  return createAiSdkUiMessageStreamResponse(result);
});
listen();
