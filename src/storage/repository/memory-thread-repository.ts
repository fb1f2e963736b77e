import type { RepositoryOptions } from '../../model/repository.js';
import { MemoryStore } from '../memory-store.js';
import { NoticeBus } from '../notices.js';
import type { Site } from '../site.js';
import { atRoot, SiteRepository } from './site-repository.js';

const sites = new Map<string, Site>();

function memorySite(root: string): Site {
  const site = sites.get(root) ?? {
    entryStore: new MemoryStore(),
    bus: new NoticeBus(),
    volatile: true,
  };
  sites.set(root, site);
  return site;
}

/** Keeps threads until the page or process ends. Repositories with one `root` share them. */
export class MemoryThreadRepository extends SiteRepository {
  constructor(options: RepositoryOptions) {
    super(atRoot(options.root, memorySite), options);
  }
}
