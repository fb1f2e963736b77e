import type { AgentBoundary } from '../elements/agent-boundary/agent-boundary.js';

/** Puts a view's note before each question of the thread in view. Returns the function that ends this. */
export function tellModel(chat: AgentBoundary, text: string): () => void {
  const { threadId } = chat;
  const note = { type: 'text', text } as const;
  return chat.use({
    beforeSend(request) {
      if (request.threadId !== threadId) return request;
      const question = request.messages.findLast(({ role }) => role === 'user');
      const messages = request.messages.map((message) =>
        message === question ? { ...message, contents: [note, ...message.contents] } : message,
      );
      return { ...request, messages };
    },
  });
}
