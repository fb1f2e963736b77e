// A backend that lacks words which it has streamed may be about to save them, or may have taken them
// back. Only time tells which, so they stay for a while, and then its rows are the truth.

/** For a backend that has saved a part of the reply, or a later question. */
export const BRIEF_MS = 2000;
/** For one that shows no sign of saving. It is asked again for this long in either case. */
export const PATIENT_MS = 30_000;

/** When the backend was first found to lack some of a turn, and for how long that may last. */
type Doubt = { readonly since: number; readonly patience: number };

export type DoubtsByTurn = Readonly<Record<string, Doubt>>;

/** The doubts of one comparison with the backend. */
export class Doubts {
  readonly #open = new Map<string, Doubt>();

  /** @param now Missing for an older page, which says nothing new of the thread's end. */
  constructor(
    private readonly earlier: DoubtsByTurn = {},
    private readonly now: number | undefined,
    pendingIds: readonly string[],
  ) {
    for (const [id, doubt] of Object.entries(earlier)) {
      // Words that have been let go may yet be saved.
      const mayReturn = !pendingIds.includes(id) && !this.#isOver(doubt.since, PATIENT_MS);
      if (now === undefined || mayReturn) this.#open.set(id, doubt);
    }
  }

  /** Missing once there is no reason to ask again. */
  get open(): DoubtsByTurn | undefined {
    return this.#open.size > 0 ? Object.fromEntries(this.#open) : undefined;
  }

  /** Notes that the backend lacks some of a turn. Says whether it has done so for too long. */
  hasOutlasted(turnId: string, longest: number): boolean {
    if (this.now === undefined) return false;
    const { since = this.now, patience: given = longest } = this.earlier[turnId] ?? {};
    const patience = Math.min(given, longest);
    if (!this.#isOver(since, PATIENT_MS)) this.#open.set(turnId, { since, patience });
    return this.#isOver(since, patience);
  }

  /** The clock may have been set back. */
  #isOver(since: number, patience: number): boolean {
    return this.now !== undefined && Math.abs(this.now - since) >= patience;
  }
}
