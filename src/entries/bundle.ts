// The entry of `dist/threadkeep.js`. A page that loads it has no bundler to drop what it does not
// use, so these exports stand in for the real ones, and load them when they are first called.
// Several later chunks need this, and it is too small for a request of its own.
import 'lit/async-directive.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import type * as Backends from '../core/backends.js';

export * from './page.js';

const load = importOnFirstUse(() => import('../core/backends.js'));

const later =
  <Given extends unknown[], T>(pick: (real: typeof Backends) => (...given: Given) => T) =>
  async (...given: Given) =>
    pick(await load())(...given);

export const fromAgUi = later((real) => real.fromAgUi);
export const fromAnthropic = later((real) => real.fromAnthropic);
export const fromChatCompletions = later((real) => real.fromChatCompletions);
export const fromLangChain = later((real) => real.fromLangChain);
export const fromUIMessages = later((real) => real.fromUIMessages);

export const langGraphHistory = (options: Backends.LangGraphHistoryOptions) => ({
  list: later((real) => real.langGraphHistory(options).list),
  load: later((real) => real.langGraphHistory(options).load),
  rename: later((real) => real.langGraphHistory(options).rename!),
  delete: later((real) => real.langGraphHistory(options).delete!),
});
