// A process for `root-lock.test.ts`. It saves each thread that it is told to, and says how that went.
import { FileChatThreadRepository } from '../../src/server/files/file-repository.js';

const repository = new FileChatThreadRepository({ root: () => process.argv[2] });
process.on('message', (id) =>
  repository.saveThread('ann', { id, agentId: 'agent' }).then(
    () => process.send('saved'),
    ({ code, detail }) => process.send(`${code}: ${detail}`),
  ),
);
process.send('ready');
