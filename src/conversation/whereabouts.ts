// Tells whether this tab is still on the page where a question was asked.
import type { Origin } from '../agent/work.js';
import { hashOf } from '../model/hash.js';
import type { TabMemory } from '../model/tab-memory.js';
import { later } from '../model/timers.js';

/** How long after a tool has returned a change of address is still taken to be its doing. */
const LEAD_MS = 5000;

/** Where the tools of one question have led this tab. */
interface Trail {
  readonly questionId: string | undefined;
  readonly places: readonly string[];
  /** Where the tab was when the latest tool began. */
  readonly from?: string | undefined;
  /** A change of address up to this time is a tool's doing. */
  readonly until: number;
}

/** The address's path, query and route, as it is and as it may have been before it gained an id. */
function addressesOf({ pathname, search, hash }: URL, threadIds: readonly string[]): string[] {
  // Only as a whole word, or the thread 1 would make one place of the projects 12 and 13.
  const asWords = (text: string) => ` ${text.replace(/[^a-z\d]/gi, ' ')} `;
  const hasId = (part: string) =>
    threadIds.some((id) => asWords(part).includes(asWords(encodeURIComponent(id))));
  // Any other fragment only says where the page is scrolled to.
  const route = /^#!?\//.test(hash) ? hash.slice(1).replace('?', '/') : '';
  const query = search.slice(1).split('&');
  const segments = `${pathname}/${route}`.split('/').filter(Boolean);
  const at = segments.findIndex(hasId);
  const paths = at < 0 ? [segments] : [segments.toSpliced(at, 1), segments.with(at, 'new')];
  // Many sites go from `/` to `/chat/<id>`.
  if (at > 0 && /^[a-z]+$/.test(segments[at - 1]!)) paths.push(segments.toSpliced(at - 1, 2));
  const kept = query.filter((pair) => !hasId(pair)).sort();
  return paths.map((path) => `${path.join('/')}?${kept.join('&')}`);
}

/** The address that this page was opened at, unless that was by Back, a bookmark or typing. */
function addressLedTo(): string | undefined {
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return entry?.type === 'navigate' && document.referrer ? entry.name : undefined;
}

/** Hears the visitor do anything that may change the address, before it has changed. */
function onVisitorActing(listener: () => void, signal: AbortSignal): void {
  // A screen reader clicks with no pointer and no key.
  for (const type of ['pointerdown', 'keydown', 'click'])
    addEventListener(type, (event) => event.isTrusted && listener(), { signal, capture: true });
  // The browser's own Back and Forward raise none of those.
  const onNavigate = (event: Event & { userInitiated?: boolean }) =>
    event.userInitiated && listener();
  const { navigation } = globalThis as { navigation?: EventTarget };
  navigation?.addEventListener('navigate', onNavigate, { signal });
}

export class Whereabouts {
  readonly #memory: TabMemory;
  readonly #idsOf: (threadId: string) => readonly string[];
  readonly #address: () => string | undefined;
  #leading: AbortController | undefined;

  /** @param idsOf Gives the ids that a thread has had. */
  constructor(
    memory: TabMemory,
    idsOf: (threadId: string) => readonly string[],
    address = (): string | undefined => globalThis.location?.href,
  ) {
    this.#memory = memory;
    this.#address = address;
    this.#idsOf = idsOf;
  }

  /** The place to store with a question. Outside a page there is none. */
  placeOf(threadId: string, address: string | undefined): string | undefined {
    return this.#placesAt(threadId, address)[0];
  }

  isAt(threadId: string, { place, questionId }: Origin): boolean {
    const here = this.#placesHere(threadId);
    if (place === undefined || here.length === 0 || here.includes(place)) return true;
    const trail = this.#follow(threadId);
    return trail.questionId === questionId && trail.places.some((each) => here.includes(each));
  }

  /** Names a place by its address, if that is in this tab's history. Only a hash of it is stored. */
  nameOf(threadId: string, place: string | undefined): string | undefined {
    const { navigation } = globalThis as { navigation?: { entries(): { url: string | null }[] } };
    const visited = [
      globalThis.document?.referrer,
      ...(navigation?.entries() ?? []).map(({ url }) => url),
    ];
    const found = visited.findLast((url) => url && this.#placesAt(threadId, url).includes(place!));
    return found?.replace(/^.*?\/\/[^/]*/, '');
  }

  /** Runs a tool, and notes where it leads the tab unless the visitor has had a hand in that. */
  async lead<T>(threadId: string, { questionId }: Origin, run: () => Promise<T>): Promise<T> {
    const [from] = this.#placesHere(threadId);
    if (from === undefined) return run();
    const before = this.#follow(threadId);
    const places = before.questionId === questionId ? before.places : [];
    this.#leading?.abort();
    const leading = (this.#leading = new AbortController());
    const { signal } = leading;
    const endAt = (until: number) => signal.aborted || this.#write({ ...this.#read(), until });
    const end = () => (endAt(0), leading.abort());
    const endHere = () => signal.aborted || (this.#follow(threadId), end());
    this.#write({ questionId, places, from, until: Number.MAX_SAFE_INTEGER });
    addEventListener('pagehide', () => (endAt(Date.now()), leading.abort()), { signal });
    onVisitorActing(endHere, signal);
    try {
      return await run();
    } finally {
      endAt(Date.now() + LEAD_MS);
      // This is Back or Forward, and the address has changed already.
      addEventListener('popstate', end, { signal });
      later(LEAD_MS, endHere);
    }
  }

  /** Adds this place to the trail, if a tool has led here. */
  #follow(threadId: string): Trail {
    const trail = this.#read();
    const isLeading = this.#leading?.signal.aborted === false;
    // The tool may have run in the page before this one.
    const arrival = !this.#leading && trail.until >= performance.timeOrigin && addressLedTo();
    if (!isLeading && !arrival) return trail;
    // The visitor may have moved on within the page since it was opened.
    const here = arrival ? this.#placesAt(threadId, arrival) : this.#placesHere(threadId);
    const places = [...new Set([...trail.places, ...(here[0] === trail.from ? [] : here)])];
    return this.#write({ ...trail, places, until: isLeading ? trail.until : 0 });
  }

  #placesHere(threadId: string): string[] {
    return this.#placesAt(threadId, this.#address());
  }

  #placesAt(threadId: string, address: string | undefined): string[] {
    const forms = address ? addressesOf(new URL(address), this.#idsOf(threadId)) : [];
    return forms.map((form) => (hashOf(form) >>> 0).toString(36));
  }

  #read(): Trail {
    return JSON.parse(this.#memory.read() ?? '{"places":[],"until":0}') as Trail;
  }

  #write(trail: Trail): Trail {
    this.#memory.write(JSON.stringify(trail));
    return trail;
  }
}
