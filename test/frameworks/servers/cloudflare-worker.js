import { createOpenAI } from '@ai-sdk/openai';
import { AIChatAgent, createToolsFromClientSchemas } from '@cloudflare/ai-chat';
import { routeAgentRequest } from 'agents';
import { convertToModelMessages, stepCountIs, streamText, tool } from 'ai';
import { refund, track } from './shop.js';

const toTool = ({ schema, ...rest }, needsApproval) =>
  tool({ ...rest, inputSchema: schema, needsApproval });
const shop = { track: toTool(track, false), refund: toTool(refund, true) };
const settings = { model: createOpenAI().chat('scripted'), stopWhen: stepCountIs(5) };

export class Chat extends AIChatAgent {
  async onChatMessage(_, { abortSignal, clientTools }) {
    const tools = { ...createToolsFromClientSchemas(clientTools), ...shop };
    const messages = await convertToModelMessages(this.messages);
    return streamText({ ...settings, tools, messages, abortSignal }).toUIMessageStreamResponse();
  }
}

export class Broken extends AIChatAgent {
  onChatMessage() {
    throw new Error('The agent has no key.');
  }
}

export default {
  fetch: async (request, env) =>
    (await routeAgentRequest(request, env, { cors: true })) ?? new Response(null, { status: 404 }),
};
