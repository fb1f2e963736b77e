import { Agent } from '@mastra/core/agent';
import { InMemoryStore } from '@mastra/core/storage';
import { createTool } from '@mastra/core/tools';
import { Memory } from '@mastra/memory';
import { z } from 'zod';
import { refund, ship, track } from './shop.js';

const toTool = ({ name, schema, ...tool }, more) =>
  createTool({ id: name, inputSchema: schema, ...tool, ...more });

export const storage = new InMemoryStore();

export const agent = new Agent({
  id: 'shop',
  name: 'Shop',
  instructions: 'Help the shopper.',
  model: { id: 'mock/model', url: process.env.OPENAI_BASE_URL, apiKey: process.env.OPENAI_API_KEY },
  memory: process.env.MEMORY ? new Memory({ storage }) : undefined,
  tools: {
    track: toTool(track),
    refund: toTool(refund, { requireApproval: true }),
    ship: toTool(ship, {
      suspendSchema: z.object({ message: z.string() }),
      resumeSchema: z.object({ town: z.string() }),
      execute: ({ order }, { agent: { resumeData, suspend } }) =>
        resumeData
          ? ship.execute({ order: `${order} to ${resumeData.town}` })
          : suspend({ message: 'To which town?' }),
    }),
  },
});
