import { hasCode } from '../model/errors.js';
import { preload } from '../model/on-first-use.js';
import { DEFAULT_AGENT_ID } from '../model/thread.js';
import {
  followAccount,
  preloadOwner,
  preloadWorker,
  serverToFollow,
  type Account,
} from '../owners/late.js';
import { DEFAULT_DATABASE } from '../storage/database.js';
import { standInForGuest } from '../storage/guest.js';
import { contextOf } from '../storage/repository/site-repository.js';
import { databaseSite, type Site } from '../storage/site.js';
import { loadChecks } from './host-input.js';
import { loadThreadCode } from './load-thread-code.js';
import { openStorage } from './open-storage.js';
import type { LinkNotice, OwnerLink } from './owner-link.js';
import {
  isSameKey,
  keyOf,
  withUser,
  type Key,
  type Settings,
  type UserSettings,
} from './settings.js';
import type { WorkspaceHost } from './workspace.js';

interface UserLinkListener {
  /** The link is another user's or agent's now, or there is none. */
  onReopen(): void;
  onNotice(notice: LinkNotice, link: OwnerLink): void;
}

/** Keeps an `OwnerLink` open for whoever the settings, or the server's account, say is the user. */
export class UserLink {
  readonly #host: Omit<WorkspaceHost, 'userId'>;
  readonly #listener: UserLinkListener;
  #opened: UserSettings | undefined;
  #keys: { reopen: Key; choose: Key; prepare?: Key } = { reopen: [undefined], choose: [] };
  #opening: Promise<OwnerLink> | undefined;
  #link: OwnerLink | undefined;
  /** Set while the page names no user, and syncs with a server that knows who is signed in. */
  #account: Promise<Account> | undefined;
  #accountUserId: string | undefined;
  #endStandIn: (() => void) | undefined;
  #isActive = false;
  #lacksCode = false;

  constructor(host: Omit<WorkspaceHost, 'userId'>, listener: UserLinkListener) {
    this.#host = host;
    this.#listener = listener;
  }

  /** Missing while the host has yet to say who the user is. */
  get opening(): Promise<OwnerLink> | undefined {
    return this.#opening;
  }

  get link(): OwnerLink | undefined {
    return this.#link;
  }

  /** Where threads are kept: IndexedDB, unless it has been found that it cannot be used. */
  get site(): Site {
    return this.#link?.workspace.site ?? databaseSite(DEFAULT_DATABASE);
  }

  /** Call when the settings may have changed. */
  follow(): void {
    const given = this.#host.settings();
    const [settings, before, keys] = [withUser(given), this.#opened, this.#keys];
    const server = settings && serverToFollow(settings);
    const reopen = [server, ...keyOf(given, 'reopen')];
    const [choose, prepare] = [keyOf(given, 'choose-owner'), keyOf(given, 'prepare')];
    this.#keys = { reopen, choose, prepare };
    if (!isSameKey(reopen, keys.reopen)) {
      const isNewUser = server !== keys.reopen[0] || settings?.userId !== before?.userId;
      this.#account = settings && server !== undefined ? this.#followAccount(settings) : undefined;
      this.#reopen(settings, isNewUser, isNewUser || settings?.agentId !== before?.agentId);
    } else if (!isSameKey(prepare, keys.prepare)) {
      if (!isSameKey(choose, keys.choose)) this.#link?.chooseAgain();
      void this.#link?.prepare();
    }
  }

  setActive(active: boolean): void {
    if (active === this.#isActive) return;
    this.#isActive = active;
    this.#link?.setActive(active);
  }

  /** Call when the page is back, since somebody else may have signed in while it was away. */
  checkAccount(): void {
    if (!this.#account || !this.#opened) return;
    this.#account = this.#followAccount(this.#opened);
    this.#reopen(this.#opened, false, true);
  }

  /** Call when the chat leaves the page, whose repositories then stop following its account. */
  release(): void {
    this.#endStandIn?.();
  }

  /** Opens the link again if its code could not be had. Says whether it did. */
  retry(): boolean {
    if (!this.#lacksCode || !this.#opened) return false;
    this.#account &&= this.#followAccount(this.#opened);
    this.#reopen(this.#opened, false, true);
    return true;
  }

  #followAccount(settings: UserSettings): Promise<Account> {
    const onChange = () => this.#account === account && this.#reopen(this.#opened, true, true);
    const account = followAccount(settings, this.#host.settings, onChange);
    return account;
  }

  /** @param isArrival The page has been opened for this user, so the browser's cookies are theirs. */
  #reopen(settings: UserSettings | undefined, isNewUser: boolean, isArrival: boolean): void {
    this.#link?.setActive(false);
    // What a user began must not go on in their name once they have signed out.
    if (isNewUser) this.#opening?.then((link) => link.execute('', HALT)).catch(ignore);
    // The first user may have been written into the page by its server.
    const knownAt = this.#opened ? Date.now() : performance.timeOrigin;
    this.#opened = settings;
    this.#link = this.#accountUserId = undefined;
    const isLatest = () => opening === this.#opening;
    const opening: Promise<OwnerLink> | undefined =
      settings && this.#open(settings, isArrival ? knownAt : undefined, isLatest);
    this.#opening = opening;
    // The conversation reports a link that fails to open.
    this.#lacksCode = false;
    opening?.catch((error: unknown) => {
      if (isLatest()) this.#lacksCode = hasCode(error, 'not-loaded');
    });
    this.#standIn(contextOf(settings?.repository)?.site ?? this.site);
    this.#listener.onReopen();
  }

  async #open(settings: UserSettings, arrivedAt: number | undefined, isLatest: () => boolean) {
    const code = loadThreadCode();
    preload(loadChecks);
    preloadOwner(settings);
    // The database opens while the code is on its way.
    const [{ chooseOwner, OwnerLink, Workspace }, storage, account] = await Promise.all([
      code,
      openStorage(settings).then((opened) => (preloadWorker(settings, opened), opened)),
      this.#account,
    ]);
    const userId = (await account?.userId()) ?? settings.userId;
    if (account && isLatest()) this.#accountUserId = userId;
    const host = {
      ...this.#host,
      userId: this.#currentUserId,
      settings: this.#settingsOf(settings),
    };
    const workspace = new Workspace({ ...settings, userId }, storage, host);
    const link = new OwnerLink(workspace, () => chooseOwner(workspace, account));
    if (arrivedAt !== undefined) await workspace.markPresent('opened', arrivedAt);
    if (!isLatest()) return link;
    // Storage may have been found unusable, and the threads are then on another site.
    this.#standIn(storage.site);
    this.#link = link;
    link.subscribe((notice) => link === this.#link && this.#listener.onNotice(notice, link));
    link.setActive(this.#isActive);
    void link.prepare();
    return link;
  }

  /** A message that is on its way when the host changes agent must not go to the next one's endpoint. */
  #settingsOf(opened: UserSettings): () => Settings {
    let last: Settings = opened;
    return () => {
      const now = this.#host.settings();
      return (now.agentId || DEFAULT_AGENT_ID) === opened.agentId ? (last = now) : last;
    };
  }

  #standIn(site: Site): void {
    this.#endStandIn?.();
    const found = this.#account && this.#opening?.then(({ workspace }) => workspace.userId);
    this.#endStandIn = found && standInForGuest(site, found);
  }

  readonly #currentUserId = (): string | undefined => {
    const { userId } = withUser(this.#host.settings()) ?? {};
    return (userId === this.#opened?.userId && this.#accountUserId) || userId;
  };
}

const HALT = { type: 'stop-all' } as const;

const ignore = () => undefined;
