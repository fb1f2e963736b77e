import { ThreadkeepError } from '../model/errors.js';
import { hashOf } from '../model/hash.js';
import { isUnnamed } from '../storage/guest.js';
import { deviceStore, markPresent, readPresence } from '../storage/presence.js';
import { NAMES } from '../storage/repository/names.js';
import type { Site } from '../storage/site.js';
import type { ThreadStore } from '../storage/thread-store.js';

const OTHER_USER = 'Another user is signed in to the thread server.';
const SIGNED_OUT = 'This user has signed out, or another has opened the chat in this browser.';

/** The page on whose behalf a replica syncs. */
export interface Audience {
  readonly agentId: string;
  /** Whether nothing but the browser's cookies tells the server who is asking. */
  reliesOnCookies(): boolean;
}

/**
 * Keeps one user's threads from being synced with another's account. A page's user and its cookie
 * never change at quite the same moment, so an account stays with the first of the device's users
 * to sync it, even once they are forgotten. Each check rejects as `unauthorized`.
 */
export class AccountCheck {
  constructor(
    private readonly site: Site,
    private readonly userId: string,
    private readonly serverId: string,
    private readonly audience?: Audience,
  ) {}

  /** Whether the user has left, so that nothing is done or stored for them unasked. */
  async hasLeft(): Promise<boolean> {
    if (!this.audience) return false;
    const presence = await readPresence(this.site, this.userId, this.audience.agentId);
    return !presence.isPresent && (presence.isForgotten || this.audience.reliesOnCookies());
  }

  /** @param bound The account that the user has synced with so far. */
  async beforeRequest(bound: string | undefined, isAsked: boolean): Promise<void> {
    if (!isAsked && (await this.hasLeft())) throw refusal(SIGNED_OUT);
    if (bound && this.#isGuest && (await this.#readHolders()).get(nameOf(bound)) === 'other') {
      throw refusal(OTHER_USER);
    }
  }

  async afterAnswer(bound: string | undefined, account: string, isAsked: boolean): Promise<void> {
    if (bound && bound !== account) throw refusal(OTHER_USER);
    const [holders, hasLeft] = await Promise.all([this.#readHolders(), this.hasLeft()]);
    if (holders.get(nameOf(account)) === 'other') throw refusal(OTHER_USER);
    if (hasLeft && !isAsked) throw refusal(SIGNED_OUT);
    // The guest holds no account: it stands for whoever the page has yet to name.
    if (!bound && !holders.has(nameOf(account)) && !this.#isGuest) {
      if ([...holders.values()].includes('user')) throw refusal(OTHER_USER);
      // An unknown account, in a tab that its user has left, is most likely the next user's.
      if (hasLeft) throw refusal(SIGNED_OUT);
      const value = hashOf(this.userId);
      await this.#device.putRecord(
        this.#holderPrefix + nameOf(account),
        { value },
        { local: true },
      );
    }
    // Somebody asked, and the server has shown that the cookies are this user's after all.
    if (hasLeft && this.audience?.reliesOnCookies()) {
      await markPresent(this.site, this.userId, this.audience.agentId, 'acted');
    }
  }

  get #isGuest(): boolean {
    return isUnnamed(this.userId);
  }

  get #device(): ThreadStore {
    return deviceStore(this.site);
  }

  get #holderPrefix(): string {
    return `${NAMES.holder}${this.serverId}/`;
  }

  /** By account. A record holds the hash of a user's id, or the id itself. */
  async #readHolders(): Promise<Map<string, 'user' | 'other'>> {
    // A name with more in it belongs to a server whose id only begins with this one's.
    const records = [...(await this.#device.readRecords(this.#holderPrefix))].filter(
      ([account]) => !account.includes('/'),
    );
    const own: unknown[] = [hashOf(this.userId), this.userId];
    return new Map(
      records.map(([account, { value }]) => [account, own.includes(value) ? 'user' : 'other']),
    );
  }
}

const nameOf = (account: string) => account.replaceAll('/', '%2F');

const refusal = (detail: string) => new ThreadkeepError('unauthorized', detail);
