/** The records that only the repository knows, beside those of `RECORDS`. */
export const NAMES = {
  /** `value`: the serialized state, or null once it is deleted. */
  session: 'session',
  /** `value`. By kind. */
  watermark: 'watermark/',
  /** Local, and the user's own. Kept by sync, so it shows that there is a copy elsewhere. */
  sync: 'sync',
  /**
   * Local, and the user's own. Marks a thread that retention removed here, so that deleting it can
   * still reach a server that holds it. `value`: its agent. `epoch`: its epoch.
   */
  dropped: 'sync/dropped/',
  /** Local, and the user's own. `value`: how far sync has come. By server. */
  progress: 'sync/progress/',
  /** Local, and the device's. `value`: whom a page with no `user-id` last found. By server. */
  lastAccount: 'sync/last-account/',
  /** Local. `value`: which turns of a cached thread its backend has been seen to hold. */
  ledger: 'history/ledger',
  /** Local. Marks a cached thread that has been renamed in this browser. */
  renamed: 'history/renamed',
  /** Local. `value`: the rating that the backend last gave. By turn. */
  rated: 'history/rated/',
  /** Local, and the device's. `value`: who holds an account. By server and account. */
  holder: 'sync/holder/',
  /** Local, and the user's own. `value`: what an unfinished adoption has copied. By source. */
  adopted: 'adopted/',
  /** Local, and the user's own. `value`: a random name for the user's log of changes. */
  log: 'log',
} as const;

/** Quoted, since records are erased by prefix and one thread's id may begin another's. */
export const droppedMark = (threadId: string) => NAMES.dropped + JSON.stringify(threadId);
