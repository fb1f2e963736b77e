import { describeFramework } from './harness.js';
import {
  itAnswersASuspendedTool,
  itDropsAFailedAttempt,
  itMixesCalls,
  itSendsPictures,
} from './more.js';

for (const [variant, env] of Object.entries({ default: {}, v7: { UI_VERSION: 'v7' } })) {
  describe(`with the ${variant} route`, () =>
    describeFramework('Mastra', {
      server: 'mastra-ai-sdk.js',
      env,
      more: (it) => [
        itMixesCalls(it),
        itSendsPictures(it),
        itAnswersASuspendedTool(it),
        itDropsAFailedAttempt(it),
      ],
    }));
}
