// WebKit leaves a page's transactions open when it puts the page in the back/forward cache, and the
// next page then waits for them for ever. So they are aborted, and run again if the page comes back.

interface Transaction {
  readonly done: Promise<void>;
  abort(): void;
}

const open = new Set<Transaction>();
let timesCached = 0;
/** Set while the page is in the cache. */
let comingBack: Promise<void> | undefined;

function onPageHide({ persisted }: PageTransitionEvent): void {
  if (!persisted) return;
  timesCached++;
  comingBack ??= new Promise((resolve) => {
    addEventListener('pageshow', () => resolve((comingBack = undefined)), { once: true });
  });
  open.forEach(abort);
}

function abort(transaction: Transaction): void {
  try {
    transaction.abort();
  } catch {
    // It is being committed, which needs nothing more of the page.
  }
}

/** Call with each new transaction. */
export function watch(transaction: Transaction): void {
  const forget = () => open.delete(transaction);
  open.add(transaction);
  // This also handles the rejection of a failed read's `done`, which nobody awaits.
  transaction.done.then(forget, forget);
  if (comingBack) abort(transaction);
}

/** Runs `work` while the page is not in the cache, and again if going there made it fail. */
export async function outsidePageCache<T>(work: () => Promise<T>): Promise<T> {
  globalThis.addEventListener?.('pagehide', onPageHide);
  if (comingBack) await comingBack;
  const before = timesCached;
  return work().catch((error: unknown) => {
    if (timesCached === before) throw error;
    return outsidePageCache(work);
  });
}
