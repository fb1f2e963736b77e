import type { ChatHistory } from '../model/history.js';
import { agentUrl, readMessages } from '../protocols/cloudflare-request.js';
import { clear } from '../protocols/cloudflare.js';
import { withService, type HistoryAccess } from './history-service.js';
import { fromUIMessages } from './ui-messages.js';

export type CloudflareHistoryOptions = HistoryAccess;

/** Cloudflare can neither list its agents nor title them, so the browser keeps the list. */
export function cloudflareHistory(options: CloudflareHistoryOptions): ChatHistory {
  return {
    list: () => ({ threads: [] }),
    rename: () => undefined,
    load: (threadId, { signal }) =>
      withService(options, signal, async (service) => ({
        messages: fromUIMessages(await readMessages(service, threadId)),
      })),
    delete: (threadId) =>
      withService(options, undefined, (service) =>
        service.talk(agentUrl(service.endpoint, threadId), clear),
      ),
  };
}
