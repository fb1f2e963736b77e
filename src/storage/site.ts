import type { EntryStore, CacheStore } from './entry-store.js';
import { Fallback, FallbackBus } from './fallback.js';
import { IndexedDbStore } from './indexeddb-store.js';
import { MemoryStore } from './memory-store.js';
import { NoticeBus } from './notices.js';

/** A place where threads are kept, with the means to hear of changes to it. */
export interface Site {
  readonly entryStore: EntryStore;
  readonly bus: NoticeBus;
  /** The IndexedDB database's name, if that is the store. Only then can the worker reach it. */
  readonly database?: string;
  /** What it holds is gone with the page. */
  readonly volatile?: boolean;
  /** Where a thread can go on when the disk fails. It is the `entryStore` too. */
  readonly fallback?: Fallback;
  /** A snapshot shows the copies of a server's runs, as if they were this browser's own. */
  readonly showsCopies?: boolean;
  /** Milliseconds between a journal's batches, where a write costs too much for the usual pace. */
  readonly batchMs?: number;
}

const sites = new Map<string, Site>();

/** An IndexedDB database alone. It is all that the worker needs, since a page runs what is in memory. */
export function diskSite(database: string) {
  // The version parts releases whose notices differ.
  const bus = new NoticeBus(`threadkeep:1:${database}`);
  return { database, entryStore: new IndexedDbStore(database), bus };
}

/** The site of an IndexedDB database, shared by everything in this page. */
export function databaseSite(database: string): Site {
  const known = sites.get(database);
  if (known) return known;
  const { entryStore, bus } = diskSite(database);
  const site = { database, ...withFallback(entryStore, bus) };
  sites.set(database, site);
  return site;
}

/** A site on a disk, whose threads can go on in memory when that fails. */
export function withFallback(disk: CacheStore, bus: NoticeBus): Site {
  const fallback = new Fallback(disk, bus);
  return { entryStore: fallback, bus: new FallbackBus(bus, fallback), fallback };
}

/** A new site that lasts as long as the page or process. */
export function memorySite(): Site {
  return { entryStore: new MemoryStore(), bus: new NoticeBus() };
}
