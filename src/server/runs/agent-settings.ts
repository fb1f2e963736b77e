import type { AgentSettings } from '../../agent/commands.js';
import type { Circumstances } from '../../model/circumstances.js';
import { toDefinition, type Tool, type ToolDefinition } from '../../model/client.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import type { ThreadRef } from '../../model/thread.js';
import type { RunOptions, ServerAgent } from './options.js';

export async function chooseAgent(
  { agent = {} }: RunOptions,
  { userId, threadId }: ThreadRef,
  agentId: string,
  { context, options }: Circumstances = {},
): Promise<ServerAgent> {
  const chosen =
    typeof agent === 'function'
      ? await agent(userId, threadId, agentId, { context, options })
      : agent;
  if (chosen && (chosen.id ?? agentId) === agentId) return chosen;
  throw new ThreadkeepError('unsupported', `The server has no agent “${agentId}” for this chat.`);
}

/** Refuses a thread that has no agent here. A used-up quota stops only the next model call. */
export async function checkAgent(options: RunOptions, ref: ThreadRef, agentId: string) {
  await chooseAgent(options, ref, agentId).catch((error: unknown) => {
    if (!hasCode(error, 'quota')) throw error;
  });
}

/** All of it is the server's own, but for the descriptions of the page's tools. */
export async function settingsFor(
  options: RunOptions,
  ref: ThreadRef,
  agentId: string,
  tools: readonly Tool[],
  offered: readonly ToolDefinition[] = [],
  asked: Circumstances = {},
): Promise<AgentSettings> {
  const agent = await chooseAgent(options, ref, agentId, asked);
  const {
    id,
    endpoint,
    protocol = 'openai-chat',
    headers,
    models,
    maxRetries,
    stallTimeout,
    ...rest
  } = agent;
  const connect = async (url: string) => ({
    ...{ endpoint: url, protocol, maxRetries, stallTimeout },
    headers: typeof headers === 'function' ? await headers({ refresh: false }) : headers,
  });
  // A page must not pass its own tool off as one of the server's.
  const pageTools = offered.filter(({ name }) => !tools.some((tool) => tool.name === name));
  return {
    ...rest,
    agentId,
    // A function with no list has been told the options, and has made its own choice.
    model: typeof options.agent === 'function' && !models ? agent.model : modelFor(agent, asked),
    ignoresOptions: true,
    connection: endpoint ? await connect(endpoint) : undefined,
    tools: [...tools.map(toDefinition), ...pageTools],
    pageTools: pageTools.map(({ name }) => name),
  };
}

function modelFor({ model, models = [] }: ServerAgent, { options }: Circumstances) {
  const wanted = options?.model ?? model;
  if ([model, ...models].some((offered) => offered === wanted)) return wanted as string | undefined;
  throw new ThreadkeepError('unsupported', 'The server does not offer that model.');
}
