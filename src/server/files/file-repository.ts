import { resolve } from 'node:path';
import type { RepositoryOptions } from '../../model/repository.js';
import { NoticeBus } from '../../storage/notices.js';
import { atRoot, SiteRepository } from '../../storage/repository/site-repository.js';
import type { Site } from '../../storage/site.js';
import { SERVER_BATCH_MS } from '../write-plan.js';
import { FileSessionIndexCoordinator } from './coordinator.js';
import { FileStore } from './file-store.js';

export interface FileRepositoryOptions extends RepositoryOptions {
  /** By default, one that the whole process shares. */
  readonly coordinator?: FileSessionIndexCoordinator;
}

const sharedCoordinator = new FileSessionIndexCoordinator();
/** By root. */
const buses = new Map<string, NoticeBus>();

/** Keeps threads in files under the directory that `root` names. */
export class FileChatThreadRepository extends SiteRepository {
  constructor({ root, coordinator = sharedCoordinator, ...options }: FileRepositoryOptions) {
    const sites = new Map<string, Site>();
    const open = (name: string): Site => {
      // An unset variable must not make the working directory the root.
      if (!name) throw new TypeError('root must give a directory.');
      const path = resolve(name);
      const bus = buses.get(path) ?? new NoticeBus();
      const site = sites.get(path) ?? {
        bus,
        batchMs: SERVER_BATCH_MS,
        entryStore: new FileStore(path, coordinator, options.logger),
      };
      buses.set(path, bus);
      sites.set(path, site);
      return site;
    };
    super(atRoot(root, open), options);
  }
}
