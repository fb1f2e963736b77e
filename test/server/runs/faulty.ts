import { ThreadkeepError } from '../../../src/model/errors.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';

/** Makes a repository's store refuse each write for which `refuse` gives a code. */
export function failWrites(repository) {
  const { entryStore } = repository[CONTEXT]().site;
  const write = entryStore.write.bind(entryStore);
  const fault = { refuse: () => undefined, refusals: 0 };
  entryStore.write = async (userId, writes, options) => {
    const code = fault.refuse(writes);
    if (!code) return write(userId, writes, options);
    fault.refusals++;
    throw new ThreadkeepError(code);
  };
  return fault;
}
