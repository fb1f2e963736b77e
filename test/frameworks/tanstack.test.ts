import { describeFramework } from './harness.js';
import { itMixesCalls, itSendsPictures } from './more.js';

describeFramework('TanStack AI', {
  server: 'tanstack.js',
  more: (it) => [itMixesCalls(it), itSendsPictures(it)],
});
