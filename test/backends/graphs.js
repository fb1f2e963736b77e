// Graphs that use what the guide's does not.
import { AIMessage, HumanMessage, RemoveMessage } from '@langchain/core/messages';
import { FakeListChatModel } from '@langchain/core/utils/testing';
import { Annotation, interrupt, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, humanInTheLoopMiddleware, summarizationMiddleware, tool } from 'langchain';
import { z } from 'zod';

const model = new ChatOpenAI({ model: 'gpt-4.1-mini', maxRetries: 0 });

const State = Annotation.Root({
  ...MessagesAnnotation.spec,
  notes: Annotation({ reducer: (all, more) => [...all, ...more], default: () => [] }),
});

/** Runs the nodes one after another. */
const inOrder = (nodes, options) =>
  new StateGraph(State)
    .addSequence(nodes)
    .addEdge('__start__', Object.keys(nodes)[0])
    .compile(options);

async function reply({ messages }, { context }) {
  const tools = context?.tools?.map((each) => ({ type: 'function', function: each })) ?? [];
  const system = context?.instructions ? [{ role: 'system', content: context.instructions }] : [];
  const message = await model.bindTools(tools).invoke([...system, ...messages]);
  return { messages: [message], notes: ['replied'] };
}

export const agent = inOrder({ reply });

export const routed = inOrder({
  classify: async ({ messages }) => ({ notes: [(await model.invoke(messages)).text] }),
  announce: () => ({ messages: [new AIMessage('One moment.')] }),
  reply,
});

export const form = inOrder({
  ask() {
    const size = interrupt('Which size?', { responseSchema: z.enum(['S', 'M']) });
    return { messages: [new AIMessage(`Size ${size}.`)] };
  },
});

const asking = (question) => () => ({
  messages: [new AIMessage(`${question} ${interrupt(question)}`)],
});

export const parallel = new StateGraph(State)
  .addNode('wrap', asking('Wrap?'))
  .addNode('rush', asking('Rush?'))
  .addEdge('__start__', 'wrap')
  .addEdge('__start__', 'rush')
  .compile();

const refund = tool(({ order }) => `Refunded ${order}.`, {
  name: 'refund',
  schema: z.object({ order: z.string() }),
});

const track = tool(() => 'On its way.', { name: 'track', schema: z.object({}) });

const guarded = (interruptMode) =>
  createAgent({
    model,
    tools: [refund, track],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true }, interruptMode })],
  }).graph;

export const batched = guarded('batched');
export const perCall = guarded('per_call');

const analyst = inOrder({ reply });

const task = tool(
  async ({ description }) => {
    await analyst.invoke({ messages: [{ role: 'user', content: description }] });
    return 'Reported.';
  },
  { name: 'task', schema: z.object({ description: z.string() }) },
);

export const delegating = createAgent({ model, tools: [task] }).graph;

const charges = new Map();

/** It counts outside the state, which a fork would take back. */
function charge(_, { configurable: { thread_id } }) {
  charges.set(thread_id, (charges.get(thread_id) ?? 0) + 1);
  return { messages: [new AIMessage(`Charge ${charges.get(thread_id)}.`)] };
}

export const charging = inOrder({ charge, reply });
export const confirming = inOrder({
  ask: () => void interrupt({ message: 'Pay?' }),
  charge,
  reply,
});
export const pausing = inOrder(
  { charge, again: charge, last: charge },
  { interruptBefore: ['again', 'last'] },
);

export const town = inOrder({
  async ask() {
    const answer = interrupt('Which town?');
    return { messages: [new HumanMessage(answer), await model.invoke(`To ${answer}`)] };
  },
});

export const twice = inOrder({
  ask: async () => ({
    messages: [await model.invoke(`${interrupt('Where?')} in ${interrupt('When?')}`)],
  }),
});

export const summarizing = createAgent({
  model,
  tools: [track],
  middleware: [
    summarizationMiddleware({
      model: new FakeListChatModel({ responses: ['They talked.'] }),
      trigger: { messages: 4 },
      keep: { messages: 1 },
    }),
  ],
}).graph;

export const trimming = inOrder({
  say: ({ messages }) => ({ messages: [new AIMessage(`Re ${messages.at(-1).text}`)] }),
  trim: ({ messages }) => ({
    messages: messages.slice(0, -1).map(({ id }) => new RemoveMessage({ id })),
  }),
});

const picture = { type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0KGgo=' } };

export const drawing = inOrder({
  draw: () => ({
    messages: [['First. ', { type: 'text', text: 'Second.' }], [picture]].map(
      (content) => new AIMessage({ content }),
    ),
  }),
  note: () => ({ notes: ['drawn'] }),
});
