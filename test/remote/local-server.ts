import { ThreadkeepError } from '../../src/model/errors.js';
import { createThreadHandler } from '../../src/server/thread-handler.js';
import { SiteRepository } from '../../src/storage/repository/site-repository.js';
import { newSite } from './support.js';

/** The real handler, behind an adapter that needs no socket. Replace `site` to lose data. */
export function localServer(options = {}) {
  const server = {
    site: newSite(),
    user: 'ann',
    requests: [],
    responses: [],
    adapter: {
      id: 'local',
      async exchange(request) {
        server.requests.push(request);
        const headers = { 'content-type': 'application/json' };
        const init = { method: 'POST', headers, body: JSON.stringify(request) };
        const answer = await (await handler(new Request('http://localhost/', init))).json();
        if (answer.error) throw new ThreadkeepError(answer.error.code, answer.error.detail);
        server.responses.push(answer);
        return answer;
      },
    },
    /** A copy of the user's data, to assign to `site` later. */
    async backUp() {
      const copy = newSite();
      const { entries } = await server.site.entryStore.readChanges('ann', 0, Infinity);
      const notes = await server.site.entryStore.readRecords('ann', { threadId: '', prefix: '' });
      // Each entry keeps its number, as in a real backup.
      for (let cursor = 0, written = 0, index = 0; index < entries.length; index++, written++) {
        ({ cursor } = await server.site.entryStore.readChanges('ann', cursor, 1));
        for (; written < cursor - 1; written++) {
          const spacer = { version: 1, kind: 'tombstone', threadId: '-', epoch: written + 1 };
          await copy.entryStore.write('nobody', [spacer]);
        }
        await copy.entryStore.write('ann', [entries[index]]);
      }
      await copy.entryStore.write('ann', notes);
      return copy;
    },
  };
  const repository = new SiteRepository(() => server.site);
  const handler = createThreadHandler({ repository, identify: () => server.user, ...options });
  return server;
}
