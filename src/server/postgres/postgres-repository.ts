import type { Pool } from 'pg';
import type { Logger } from '../../model/policy.js';
import type { RepositoryOptions } from '../../model/repository.js';
import {
  CONTEXT,
  SiteRepository,
  type RepositoryContext,
} from '../../storage/repository/site-repository.js';
import type { Site } from '../../storage/site.js';
import type { ServerChatThread } from '../origin/origin.js';
import { appendAsServer, getWithOrigins, type Appended, type Sought } from '../origin/staff.js';
import { PostgresStore } from './postgres-store.js';
import { SERVER_BATCH_MS } from '../write-plan.js';
import { PostgresRunGuard } from './postgres-run-guard.js';
import { RelayBus } from './relay-bus.js';

export interface PostgresRepositoryOptions extends Omit<RepositoryOptions, 'root'> {
  /** A `pg` pool, which stays the host's to end. A function is called for every operation. */
  readonly pool: Pool | (() => Pool);
}

const places = new WeakMap<Pool, { site: Site; guard: PostgresRunGuard }>();

function placeOf(pool: Pool, logger: Logger | undefined) {
  let place = places.get(pool);
  if (!place) {
    const site = {
      entryStore: new PostgresStore(pool),
      bus: new RelayBus(pool, logger),
      batchMs: SERVER_BATCH_MS,
    };
    places.set(pool, (place = { site, guard: new PostgresRunGuard(pool) }));
  }
  return place;
}

/** Keeps threads in PostgreSQL, for any number of instances. Its `guard` spans them by default. */
export class PostgresChatThreadRepository extends SiteRepository {
  override readonly [CONTEXT]: () => RepositoryContext;

  constructor({ pool, ...options }: PostgresRepositoryOptions) {
    if (!pool) throw new TypeError('pool must be a Pool, or a function that gives one.');
    const place = () => placeOf(typeof pool === 'function' ? pool() : pool, options.logger);
    super(() => place().site, options);
    this[CONTEXT] = () => {
      const { site, guard } = place();
      return { ...options, site, guard: options.guard ?? guard };
    };
  }

  declare getThread: (...args: Sought) => Promise<ServerChatThread | undefined>;

  // The base class types it as a property, so a method cannot override it.
  static {
    this.prototype.getThread = getWithOrigins;
  }

  override appendMessages(...args: Appended): Promise<void> {
    return appendAsServer(this, args);
  }
}
