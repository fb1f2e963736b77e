import { MastraAgent } from '@ag-ui/mastra';
import { Mastra } from '@mastra/core';
import { streamSSE } from 'hono/streaming';
import { app, listen } from './app.js';
import { agent, storage } from './mastra-agent.js';

const mastra = new Mastra({ agents: { shop: agent }, storage });
const userOf = () => 'demo';

app.post('/chat', async (c) => {
  const input = await c.req.json();
  const settings = { resourceId: userOf(c), streamServerToolCalls: true };
  const bridge = new MastraAgent({ agent: mastra.getAgent('shop'), ...settings });
  return streamSSE(c, async (stream) => {
    let sent;
    const next = (event) => (sent = stream.writeSSE({ data: JSON.stringify(event) }));
    stream.onAbort(() => bridge.abortRun());
    await new Promise((end) => bridge.run(input).subscribe({ next, error: end, complete: end }));
    await sent;
  });
});
listen();
