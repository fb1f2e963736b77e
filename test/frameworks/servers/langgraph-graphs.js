import { AIMessage } from '@langchain/core/messages';
import { interrupt, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, createMiddleware, humanInTheLoopMiddleware, tool } from 'langchain';
import { z } from 'zod';
import { refund, track } from './shop.js';

/** Offers the model the page's tools, and ends the run when it calls one. */
const pageTools = createMiddleware({
  name: 'pageTools',
  contextSchema: z.object({ tools: z.array(z.any()).default([]) }),
  wrapModelCall(request, handler) {
    const offered = request.runtime.context.tools.map((each) => ({
      type: 'function',
      function: each,
    }));
    return handler({ ...request, tools: [...request.tools, ...offered] });
  },
  afterModel: {
    canJumpTo: ['end'],
    hook({ messages }, { context }) {
      const isPages = (call) => context.tools.some(({ name }) => name === call.name);
      return messages.at(-1).tool_calls?.some(isPages) ? { jumpTo: 'end' } : undefined;
    },
  },
});

export const agent = createAgent({
  model: new ChatOpenAI({ model: 'gpt-4.1-mini', maxRetries: 0 }),
  tools: [track, refund].map(({ execute, ...fields }) => tool(execute, fields)),
  middleware: [
    pageTools,
    humanInTheLoopMiddleware({ interruptOn: { refund: true }, interruptMode: 'per_call' }),
  ],
}).graph;

const say = (words) => ({ messages: [new AIMessage(words)] });

export const steps = new StateGraph(MessagesAnnotation)
  .addSequence({
    ask: () => say(`Going to ${interrupt('Which town?')}.`),
    book: async () => say(await track.execute({ order: '701' })),
  })
  .addEdge('__start__', 'ask')
  .compile({ interruptBefore: ['book'] });
