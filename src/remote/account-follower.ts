import { untilAborted } from '../model/abort.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import { DEFAULT_USER_ID } from '../model/thread.js';
import { accountUserId } from '../storage/guest.js';
import { deviceStore } from '../storage/presence.js';
import { NAMES } from '../storage/repository/names.js';
import { parse } from '../storage/schemas.js';
import { guardOf } from '../storage/site-guard.js';
import type { Site } from '../storage/site.js';
import type { RemoteAdapter } from './adapter.js';
import { moveAll, moveSince, moving } from './guest-copy.js';
import { progressNote } from './progress.js';
import { ResponseSchema } from './wire.js';

const GUEST = DEFAULT_USER_ID;
/** How long the page waits to be told who is signed in, before it goes on without knowing. */
const ANSWER_WAIT_MS = 5000;

/** What the device remembers of a server's last word. */
type LastAccount = { readonly userId: string; readonly isSignedIn: boolean };

export interface AccountOptions {
  readonly site: Site;
  readonly guard?: IThreadRunGuard | undefined;
  /** Speaks with whatever credentials the page has at the time. */
  readonly adapter: RemoteAdapter;
  /** Called when `userId` has a new answer. */
  readonly onChange: () => void;
}

/**
 * Finds the user of a page that syncs and names none. Each of the server's accounts has a user of
 * its own on the device, and whoever is not known to be signed in is the guest, who syncs nothing.
 */
export class AccountFollower {
  readonly #options: AccountOptions;
  readonly #guard: IThreadRunGuard;
  #userId: Promise<string>;
  /** Since when the page has shown the guest only because the server has not answered. */
  #unansweredSince: number | undefined;

  constructor(options: AccountOptions) {
    this.#options = options;
    this.#guard = options.guard ?? guardOf(options.site);
    this.#userId = this.#begin();
  }

  /** Whose threads to show. Nothing may be shown until it resolves. */
  userId(): Promise<string> {
    return this.#userId;
  }

  /** Asks the server again. With no answer, the user stays the same. */
  check(): Promise<string> {
    return this.#update(async (userId) => (await this.#ask()) ?? userId);
  }

  /** Call before a question is stored. It rejects unless `userId` is still the one signed in. */
  async confirm(userId: string): Promise<void> {
    if ((await this.check()) !== userId) throw new ThreadkeepError('other-user');
  }

  /** Checks whenever another user opens or uses a chat in this browser, until `signal` aborts. */
  watch(signal: AbortSignal): void {
    const stop = this.#options.site.bus.listen(({ type, userId }) => {
      if (type !== 'present') return;
      const checking = this.#userId.then((own) => (own === userId ? own : this.check()));
      checking.catch(ignore);
    });
    signal.addEventListener('abort', stop);
  }

  /** The adapter for `userId`'s sync. It passes on no other account's answer, and follows it. */
  guarding(adapter: RemoteAdapter, userId: string): RemoteAdapter {
    const exchange: RemoteAdapter['exchange'] = async (request, signal) => {
      try {
        const answer = await adapter.exchange(request, signal);
        const { account } = parse(ResponseSchema, answer, 'The thread server’s answer');
        if (accountUserId(adapter.id, account) === userId) return answer;
        throw new ThreadkeepError(
          'unauthorized',
          'Another user is signed in to the thread server.',
        );
      } catch (error) {
        if (hasCode(error, 'unauthorized')) await this.check();
        throw error;
      }
    };
    return { id: adapter.id, exchange };
  }

  async #begin(): Promise<string> {
    await this.#moveBoundGuest();
    if (isOffline()) {
      // Nobody can sign in without a network, so it is whoever was here last.
      const last = await this.#readLast();
      if (last) return last.isSignedIn ? last.userId : GUEST;
    }
    const since = Date.now();
    const userId = await this.#ask();
    if (userId === undefined) this.#unansweredSince = since;
    return userId ?? GUEST;
  }

  /** One at a time, so that an earlier answer cannot replace a later one. */
  #update(find: (userId: string) => Promise<string>): Promise<string> {
    const current = this.#userId;
    const next = current.then(find);
    // Storage that fails must not take away the user that is known.
    this.#userId = next.catch(() => current);
    void Promise.all([current, next]).then(
      ([before, after]) => before !== after && this.#options.onChange(),
      ignore,
    );
    return next;
  }

  /** Gives nothing if the server does not say who is signed in. */
  async #ask(): Promise<string | undefined> {
    const { site, adapter } = this.#options;
    const account = isOffline() ? undefined : await askAccount(adapter);
    if (account === undefined) return undefined;
    const last = await this.#readLast();
    const since = this.#unansweredSince;
    this.#unansweredSince = undefined;
    if (account === null) {
      if (last?.isSignedIn) await this.#writeLast({ ...last, isSignedIn: false });
      return GUEST;
    }
    const userId = accountUserId(adapter.id, account);
    const holders = await deviceStore(site).readRecords(`${NAMES.holder}${adapter.id}/`);
    // Once the browser has had an account, the guest may be somebody else.
    if (!last && holders.size === 0) await this.#move(userId, () => moveAll(site, GUEST, userId));
    else if (since !== undefined) {
      await this.#move(userId, () => moveSince(site, GUEST, userId, since));
    }
    if (last?.userId !== userId || !last.isSignedIn) {
      await this.#writeLast({ userId, isSignedIn: true });
    }
    return userId;
  }

  /** Stored data may hold an account's threads as the guest's. */
  async #moveBoundGuest(): Promise<void> {
    const { site, adapter } = this.#options;
    const note = progressNote(site.entryStore, GUEST, adapter.id);
    const account = (await note.read())?.account;
    if (account === undefined) return;
    const userId = accountUserId(adapter.id, account);
    await this.#move(userId, async () => {
      // Another tab may have been first.
      if ((await note.read())?.account !== account) return;
      await this.#writeLast({ userId, isSignedIn: true });
      await moveAll(site, GUEST, userId);
    });
  }

  #move(userId: string, work: () => Promise<void>): Promise<void> {
    return moving(this.#options.site, this.#guard, [GUEST, userId], work);
  }

  async #readLast(): Promise<LastAccount | undefined> {
    const record = await deviceStore(this.#options.site).readRecord(this.#lastName);
    return record?.value as LastAccount | undefined;
  }

  #writeLast(value: LastAccount): Promise<void> {
    return deviceStore(this.#options.site).putBookmark(this.#lastName, value);
  }

  get #lastName(): string {
    return NAMES.lastAccount + JSON.stringify(this.#options.adapter.id);
  }
}

/** Gives `null` if nobody is signed in, and nothing if there is no answer. Sync shows why not. */
async function askAccount(adapter: RemoteAdapter): Promise<string | null | undefined> {
  const signal = AbortSignal.timeout(ANSWER_WAIT_MS);
  // Asking for a thread that does not exist brings the account and no entries.
  const request = { entries: [], restore: { threadId: createId(), offset: 0 } };
  try {
    const answer = await untilAborted(adapter.exchange(request, signal), signal);
    return parse(ResponseSchema, answer, 'The thread server’s answer').account;
  } catch (error) {
    return hasCode(error, 'unauthorized') ? null : undefined;
  }
}

const isOffline = () => globalThis.navigator?.onLine === false;

// The next round of sync meets the same fault, and shows it.
const ignore = () => undefined;
