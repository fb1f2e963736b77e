import { describeFramework } from './harness.js';

describeFramework('OpenAI Agents SDK', {
  server: 'openai-agents.js',
  cannot: {
    'Page tool': 'the SDK runs every function tool on the server',
  },
});
