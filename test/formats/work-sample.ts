// The programs whose unfinished work `fixtures/1-work` holds. They use only the built package.
import { createConversation, MemoryThreadRepository } from 'threadkeep/core';
import { createThreadHandler, toNodeListener } from 'threadkeep/server';
import { manualModel } from '../conversation/tabs.js';
import { shellPage } from '../e2e/support/shell.js';
import { listen } from '../server/support.js';
import { until } from '../support/builders.js';

const pageWith = (id, code) => `${shellPage(`agent-id="${id}" thread-id="${id}"`)}
<script type="module">const chat = document.querySelector('agent-chat'); ${code}</script>`;

export const WIDGET = { type: 'widget', size: 3 };

export const ROWS = ['Where is my order?', 'It ships on Monday.'].map((text, n) => ({
  id: `row-${n}`,
  role: n % 2 ? 'assistant' : 'user',
  contents: [{ type: 'text', text }],
}));

export const PAGES = {
  '/history': pageWith(
    'history',
    `const get = async (path) => (await fetch(path)).json();
    chat.history = { list: () => get('/list.json'), load: () => get('/load.json') };`,
  ),
  '/form': pageWith(
    'form',
    `const properties = { name: { type: 'string' }, size: { enum: ['S', 'M'] }, city: { type: 'string' } };
    const responseSchema = { type: 'object', properties, required: Object.keys(properties) };
    chat.tools = [{ name: 'order', responseSchema }];`,
  ),
  '/state': pageWith('state', 'chat.beforeSend = (it) => ({ ...it, body: { state: it.state } });'),
  '/widget': pageWith('widget', ''),
};

export const backendWith = (messages) => ({
  '/list.json': JSON.stringify({
    threads: [{ id: 'history', title: 'My order', updatedAt: Date.UTC(2026, 0, messages.length) }],
  }),
  '/load.json': JSON.stringify({ messages }),
});

/** A server with a tool that needs approval, and a way to open a thread of it on a new device. */
export async function startShop(repository) {
  const model = manualModel();
  const refunds = [];
  const execute = (input) => (refunds.push(input), 'Refunded');
  const handler = createThreadHandler({
    ...{ repository, identify: () => 'ann', client: model },
    tools: [{ name: 'refund', needsApproval: true, execute }],
  });
  const server = await listen(toNodeListener(handler));
  const chats = [];
  return {
    ...{ model, refunds, handler },
    async open(threadId, tools = []) {
      const root = crypto.randomUUID();
      let sync;
      const chat = createConversation({
        repository: new MemoryThreadRepository({ root: () => root }),
        ...{ userId: 'ann', threadId, tools, runs: 'server', remote: `${server.url}/${root}` },
        onSync: (state) => (sync = state),
      });
      chats.push(chat);
      await until(() => chat.state.status !== 'restoring' && sync && sync.status !== 'syncing');
      return chat;
    },
    async close() {
      for (const chat of chats) chat.dispose();
      await handler.close({ deadline: 0 });
      server.close();
    },
  };
}
