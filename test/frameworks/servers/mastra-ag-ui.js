import { MastraAgent } from '@ag-ui/mastra';
import { Mastra } from '@mastra/core';
import { streamSSE } from 'hono/streaming';
import { app, listen } from './app.js';
import { agent, storage } from './mastra-agent.js';

const mastra = new Mastra({ agents: { shop: agent }, storage });
const userOf = () => 'demo';

app.post('/chat', async (c) => {
  const input = await c.req.json();
  const bridge = new MastraAgent({ agent: mastra.getAgent('shop'), resourceId: userOf(c) });
  return streamSSE(
    c,
    async (stream) => {
      const send = (event) => stream.writeSSE({ data: JSON.stringify(event) });
      stream.onAbort(() => bridge.abortRun());
      let sent;
      await bridge
        .run(input)
        .forEach((event) => (sent = send(event)))
        .finally(() => sent);
    },
    async () => {},
  );
});
listen();
