import type { MaybePromise } from '../../model/json.js';
import type { Policies } from '../../model/policy.js';
import type { RepositoryOptions } from '../../model/repository.js';
import type { Site } from '../site.js';

export interface SiteOptions extends Omit<RepositoryOptions, 'root'> {
  /** Stands in for `agents`, `redactor` and `protector`. */
  readonly policies?: (agentId: string) => MaybePromise<Policies>;
}

/** What a repository works with at one moment. Read its policies with `policiesFor`. */
export interface RepositoryContext extends SiteOptions {
  readonly site: Site;
}
