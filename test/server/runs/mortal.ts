// A server to kill. Its argument is JSON: a `root` or a `schema`, and whether it is the `doomed`
// one, whose model and hooks never finish.
import { createServer } from 'node:http';
import * as server from '../../../src/entries/server.js';
import { poolFor } from '../support.js';

const { root, schema, doomed, port = 0 } = JSON.parse(process.argv[2]);
const never = new Promise(() => {});
const hook = (event) => (process.send(event), doomed && never);
const handler = server.createThreadHandler({
  repository: root
    ? new server.FileChatThreadRepository({ root: () => root })
    : new server.PostgresChatThreadRepository({ pool: poolFor(schema) }),
  identify: ({ headers }) => headers.get('x-user'),
  client: {
    async *stream() {
      yield { contents: [{ type: 'text', text: 'Hel' }] };
      await never;
    },
  },
  onMessage: hook,
  onTurnEnd: hook,
});
const listener = createServer(server.toNodeListener(handler));
listener.listen(port, '127.0.0.1', () => process.send(listener.address().port));
process.on('disconnect', () => process.exit());
