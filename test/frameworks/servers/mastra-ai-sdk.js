import { chatRoute } from '@mastra/ai-sdk';
import { Mastra } from '@mastra/core';
import { MastraServer } from '@mastra/hono';
import { app, listen } from './app.js';
import { agent, storage } from './mastra-agent.js';

const version = process.env.UI_VERSION;

const apiRoutes = [chatRoute({ path: '/chat', agent: 'shop', version })];
const mastra = new Mastra({ agents: { shop: agent }, storage, server: { apiRoutes } });
await new MastraServer({ app, mastra }).init();
listen();
