import { hasCode, ThreadkeepError } from '../model/errors.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import type { Policies } from '../model/policy.js';
import type { IChatThreadRepository } from '../model/repository.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import type { IConversationThread } from '../model/thread.js';
import { IN_VAULT, plainCodec, type Codec } from '../storage/codec.js';
import { DEFAULT_DATABASE } from '../storage/database.js';
import type { PortablePolicies } from '../storage/policy/portable.js';
import { contextOf } from '../storage/repository/site-repository.js';
import { databaseSite, memorySite, type Site } from '../storage/site.js';
import type { Settings, UserSettings } from './settings.js';

const loadPolicies = importOnFirstUse(() => import('./policies.js'));

/** The settings that say where threads are kept, resolved to the things that keep them. */
export interface OpenedStorage {
  readonly site: Site;
  readonly codec: Codec;
  /** A repository's own guard. Otherwise the site's is used. */
  readonly guard?: IThreadRunGuard | undefined;
  /** The policies as data for the worker. */
  readonly portable?: PortablePolicies | undefined;
  /** Some policy cannot cross to the worker, and policy is never skipped. */
  readonly staysInPage?: boolean;
}

/** Where threads go when nothing can be stored. It outlives any one element. */
const nowhere: Site = { ...memorySite(), volatile: true };

/** One for each store of the host's own, so that a chat which is mounted anew finds its run. */
const caches = new WeakMap<object, Site>();

/** A draft or a queued message that was sealed under `redact` still opens once that is removed. */
const openingOriginals: Codec = {
  ...plainCodec,
  async decode(payload, place) {
    if (!payload.keyId?.startsWith(IN_VAULT)) return plainCodec.decode(payload, place);
    return (await loadPolicies()).createCodec({}).decode(payload, place);
  },
};

/** The thread or repository that the host has written itself, if it has. */
export function ownStoreOf({
  thread,
  repository,
}: Settings): IConversationThread | IChatThreadRepository | undefined {
  return thread ?? (repository && !contextOf(repository) ? repository : undefined);
}

export async function policiesIn(settings: UserSettings): Promise<Policies> {
  const { redact, confidential, redactor, protector, repository } = settings;
  const isPlain = ![redact, confidential, redactor, protector, repository].some(Boolean);
  return isPlain ? {} : (await loadPolicies()).policiesOf(settings);
}

export async function openStorage(settings: UserSettings): Promise<OpenedStorage> {
  const site = siteOf(settings);
  // Asked for before anything is awaited, so that the database opens while the page first draws.
  const [isUsable, storage] = await Promise.all([
    canRead(site, settings.userId),
    withPolicies(site, settings),
  ]);
  return isUsable ? storage : { site: nowhere, codec: plainCodec };
}

function siteOf(settings: UserSettings): Site {
  const own = ownStoreOf(settings);
  if (!own) return contextOf(settings.repository)?.site ?? databaseSite(DEFAULT_DATABASE);
  const site = caches.get(own) ?? memorySite();
  caches.set(own, site);
  return site;
}

async function canRead({ entryStore }: Site, userId: string): Promise<boolean> {
  try {
    await entryStore.readThread({ userId, threadId: '' });
    return true;
  } catch (error) {
    if (hasCode(error, 'storage', 'storage-full')) return false;
    throw error;
  }
}

async function withPolicies(site: Site, settings: UserSettings): Promise<OpenedStorage> {
  const policies = await policiesIn(settings);
  const hasPolicy = Boolean(policies.redactor ?? policies.protector);
  const own = ownStoreOf(settings);
  if (own && hasPolicy) {
    const detail = 'Your own store applies its own redaction and encryption.';
    throw new ThreadkeepError('unsupported', detail);
  }
  if (own) return { site, codec: plainCodec };
  const guard = contextOf(settings.repository)?.guard;
  if (!hasPolicy) return { site, guard, codec: openingOriginals, staysInPage: Boolean(guard) };
  const { createCodec, toPortable } = await loadPolicies();
  const portable = await toPortable(policies);
  const staysInPage = !portable || Boolean(guard);
  return { site, guard, codec: createCodec(policies), portable, staysInPage };
}
