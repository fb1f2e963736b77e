import { toErrorInfo, type ErrorInfo } from '../../model/errors.js';
import type {
  ChatThreadSummary,
  ExportOptions,
  IChatThreadRepository,
  SearchHit,
  SearchProgress,
} from '../../model/repository.js';
import type { Ability, Owner } from '../../owners/owner.js';
import { RECORDS } from '../../storage/records.js';
import { contextOf, loadOperations } from '../../storage/repository/site-repository.js';
import type { LinkNotice, OwnerLink } from '../owner-link.js';
import { isOnline } from '../page.js';
import type { Session } from '../session.js';
import type { Status } from '../types.js';
import type { Standing } from './standing.js';
import { Standings } from './standings.js';
import { nameThread, type MakeTitle } from './titles.js';

const THREADS_PER_PAGE = 50;
const HITS_PER_PAGE = 20;
/** More than any one action of the visitor's causes. */
const READINGS_BEFORE_REST = 5;
const REST_MS = 250;

/** Gives nothing until the session has its user and their owner, or if the host keeps one thread itself. */
export function listThreads(session: Session, signal: AbortSignal, onChange: () => void) {
  const { link } = session;
  if (!link?.chosen || link.workspace.opened.thread) return undefined;
  return new ThreadListing(session, link, link.chosen, signal, onChange);
}

/** A session's threads, or those that match a query, kept up to date until `signal` aborts. */
export class ThreadListing {
  readonly repository: IChatThreadRepository;
  readonly userId: string;
  readonly agentId: string;
  readonly signal: AbortSignal;
  /** Pinned first, then newest first. Nothing until the first reading. */
  threads: readonly ChatThreadSummary[] | undefined;
  /** Nothing unless a query has been answered. */
  hits: readonly SearchHit[] | undefined;
  /** How many hits there are, shown or not, if that is known. */
  hitCount: number | undefined;
  /** From 0 to 1, while a first search of many threads has only some of its `hits`. */
  searchedShare: number | undefined;
  query = '';

  readonly #session: Session;
  readonly #link: OwnerLink;
  readonly #owner: Owner;
  readonly #standings: Standings;
  readonly #onChange: () => void;
  #readError: ErrorInfo | undefined;
  #pullError: ErrorInfo | undefined;
  #pulls = 0;
  #hasMore = false;
  #hasMoreToPull = false;
  #pins = new Set<string>();
  /** The threads whose server is out of reach, so that nobody knows if their replies go on. */
  readonly #cutOff = new Set<string>();
  #pages = 1;
  /** Aborts when the query changes. */
  #asked = new AbortController();
  #isReading = false;
  #isStale = false;

  /** @internal */
  constructor(
    session: Session,
    link: OwnerLink,
    owner: Owner,
    signal: AbortSignal,
    onChange: () => void,
  ) {
    const { workspace } = link;
    ({ repository: this.repository, userId: this.userId, agentId: this.agentId } = workspace);
    [this.#session, this.#link, this.#owner] = [session, link, owner];
    [this.signal, this.#onChange] = [signal, onChange];
    this.#standings = new Standings(workspace);
    const refresh = () => void this.#refresh();
    // The first reading follows the subscription, so that no change falls between them.
    this.repository.subscribe(this.userId, this.outdate, signal).then(refresh, refresh);
    link.subscribe((notice) => this.#hear(notice), signal);
    if (isOnline()) void this.#pull('newest');
  }

  /** Once it is not, the session has another user or owner, and needs a new listing. */
  get isCurrent(): boolean {
    return this.#session.link?.chosen === this.#owner;
  }

  /** For an export of the thread in view, which follows the version that is shown. */
  get branchInView(): ExportOptions['branch'] {
    const { threadId, conversation } = this.#session;
    const turnId = conversation?.state.turns.at(-1)?.turn.id;
    return turnId === undefined ? undefined : { threadId, turnId };
  }

  get error(): ErrorInfo | undefined {
    return this.#readError ?? (this.isSearching ? undefined : this.#pullError);
  }

  get hasMore(): boolean {
    return this.#hasMore || (!this.isSearching && this.#hasMoreToPull);
  }

  /** An empty cache does not mean that there are no threads, until their owner has said so. */
  get isPulling(): boolean {
    return this.#pulls > 0;
  }

  can(ability: Ability): boolean {
    const changes = ability === 'rename' || ability === 'delete';
    return !(changes && this.isReadOnly) && this.#owner.can(ability);
  }

  get isReadOnly(): boolean {
    return Boolean(this.#link.workspace.settings.readOnly);
  }

  standingOf(threadId: string): Standing | undefined {
    return this.#standings.of(threadId);
  }

  /** The status that the visitor would see on opening a listed thread, once that is known. */
  statusOf({ id, answering }: ChatThreadSummary): Status | undefined {
    const status = answering ? 'streaming' : this.standingOf(id)?.status;
    return status === 'streaming' && this.#cutOff.has(id) ? 'error' : status;
  }

  /** Has a thread read again, or all of them. */
  readonly outdate = (threadId?: string): void => {
    this.#standings.outdate(threadId);
    void this.#refresh();
  };

  retry(): void {
    void (this.#pullError ? this.#pull('newest') : this.#refresh());
  }

  get isSearching(): boolean {
    return this.query.trim() !== '';
  }

  isPinned(threadId: string): boolean {
    return this.#pins.has(threadId);
  }

  search(query: string): void {
    this.query = query;
    this.#pages = 1;
    this.#asked.abort();
    this.#asked = new AbortController();
    if (!this.isSearching) this.hits = this.searchedShare = undefined;
    this.#onChange();
    void this.#refresh();
  }

  async rename(threadId: string, title: string): Promise<void> {
    await this.#link.execute(threadId, { type: 'rename', title });
  }

  async delete(threadId: string): Promise<void> {
    await this.#link.execute(threadId, { type: 'delete' });
  }

  /** Has `makeTitle` name a thread, if `turnId` is its first answer and nobody has named it. */
  async name(threadId: string, turnId: string, makeTitle: MakeTitle): Promise<void> {
    if (this.can('rename')) await nameThread(this.#link, threadId, turnId, makeTitle);
  }

  showMore(): void {
    this.#pages++;
    void this.#refresh();
    if (!this.isSearching) void this.#pull('older');
  }

  #hear(notice: LinkNotice): void {
    if (notice.type === 'set-up') this.#onChange();
    if (notice.type === 'unsaved') this.#noteReach(notice.threadId, notice.error);
    // A repository's listeners do not hear of approvals and tool calls.
    const records = notice.type === 'changed' ? notice.records : undefined;
    if (records?.some((name) => name.startsWith(RECORDS.work))) this.outdate(notice.threadId);
    const isOurs = 'agentId' in notice && notice.agentId === this.agentId;
    const hasGrown = isOurs && (notice.type === 'ended' || notice.type === 'appended');
    if ((hasGrown || notice.type === 'woken') && isOnline()) void this.#pull('newest');
  }

  #noteReach(threadId: string, error: ErrorInfo | undefined): void {
    const wasCutOff = this.#cutOff.delete(threadId);
    if (error?.code === 'disconnected') this.#cutOff.add(threadId);
    if (wasCutOff !== this.#cutOff.has(threadId)) this.#onChange();
  }

  /**
   * Reads one at a time: a burst of changes costs two readings. If the changes go on, it rests between
   * readings, since each write would otherwise wait for a reading of the whole list.
   */
  async #refresh(): Promise<void> {
    this.#isStale = true;
    if (this.#isReading) return;
    this.#isReading = true;
    for (let readings = 1; this.#isStale && !this.signal.aborted; readings++) {
      this.#isStale = false;
      const asked = this.#asked.signal;
      try {
        await (this.isSearching ? this.#readHits() : this.#readThreads());
        this.#readError = undefined;
      } catch (error) {
        if (!asked.aborted) this.#readError = toErrorInfo(error);
      }
      if (!asked.aborted) this.searchedShare = undefined;
      this.#onChange();
      if (this.#isStale && readings >= READINGS_BEFORE_REST && !this.isSearching)
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
    this.#isReading = false;
  }

  async #pull(page: 'newest' | 'older'): Promise<void> {
    if (!this.can('list')) return;
    this.#pulls++;
    try {
      this.#hasMoreToPull = (await this.#owner.list({ page })).hasMore ?? false;
      this.#pullError = undefined;
    } catch (error) {
      this.#pullError = toErrorInfo(error);
    }
    await this.#refresh();
    this.#pulls--;
    this.#onChange();
  }

  async #readThreads(): Promise<void> {
    const { repository, userId, agentId } = this;
    const read = (pinned: boolean, limit: number) =>
      repository.getThreads(userId, { agentId, pinned, limit, signal: this.signal });
    const [pinned, rest] = await Promise.all([
      read(true, Infinity),
      read(false, this.#pages * THREADS_PER_PAGE),
    ]);
    // A thread pinned between the two readings is in both.
    const pins = (this.#pins = new Set(pinned.threads.map(({ id }) => id)));
    const threads = [...pinned.threads, ...rest.threads.filter(({ id }) => !pins.has(id))];
    // The standing of an untitled thread names it or hides it. The others' need not hold up the list.
    await this.#standings.read(threads.filter(({ title }) => !title));
    this.threads = threads.filter((thread) => !this.#isEmptied(thread));
    this.#hasMore = rest.cursor !== undefined;
    this.#onChange();
    await this.#standings.read(threads);
  }

  /** A thread that the owner has listed is blank here until it has been opened. */
  #isEmptied({ id, title, pinned }: ChatThreadSummary): boolean {
    return !title && !pinned && !this.can('list') && this.#standings.of(id)?.isBlank === true;
  }

  async #readHits(): Promise<void> {
    const { repository, userId, agentId } = this;
    const { query } = this;
    const signal = AbortSignal.any([this.signal, this.#asked.signal]);
    const shown = this.#pages * HITS_PER_PAGE;
    const onProgress = ({ hits, share }: SearchProgress) => {
      if (signal.aborted) return;
      [this.hits, this.searchedShare, this.#hasMore] = [hits.slice(0, shown), share, false];
      this.#onChange();
    };
    const { hits: given } = await this.#owner.list({ query, signal });
    const [hits, pinned] = await Promise.all([
      given ?? repository.search(userId, query, { agentId, limit: shown + 1, signal, onProgress }),
      repository.getThreads(userId, { agentId, pinned: true, limit: Infinity, signal }),
    ]);
    const isWhole = given !== undefined || hits.length <= shown;
    if (query !== this.query) return;
    const count = isWhole ? hits.length : await this.#countHits(query);
    if (query !== this.query) return;
    this.hits = hits.slice(0, shown);
    this.hitCount = count;
    this.#pins = new Set(pinned.threads.map(({ id }) => id));
    this.#hasMore = hits.length > shown;
  }

  /** A repository that the host wrote cannot tell. */
  async #countHits(query: string): Promise<number | undefined> {
    const { repository, userId, agentId, signal } = this;
    const context = contextOf(repository);
    if (!context) return undefined;
    const { countHits } = await loadOperations();
    return countHits(repository, context, userId, query, { agentId, signal });
  }
}
