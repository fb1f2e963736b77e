import { describeFramework } from './harness.js';
import { itAnswersASuspendedTool, itMixesCalls } from './more.js';

describeFramework('Mastra over AG-UI', {
  server: 'mastra-ag-ui.js',
  env: { MEMORY: '1' },
  more: (it) => [itMixesCalls(it), itAnswersASuspendedTool(it)],
});
