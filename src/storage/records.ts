/** The names of a thread's records. One that ends in a slash is a prefix. */
export const RECORDS = {
  /** `text`. */
  title: 'title',
  /** `value`: a boolean. */
  pinned: 'pinned',
  /** `text`: the instructions of the latest run. */
  instructions: 'instructions',
  /** `value`: 'up', 'down' or null. By turn id. */
  feedback: 'feedback/',
  /** Local, and the user's own. `value`: a thread id. By agent id. */
  current: 'current/',
  /** Local, and the user's own. Words from a thread that another device deleted. By time. */
  returned: 'returned/',
  /** Local, and the user's own. A new chat that was left with a draft. By agent and thread. */
  left: 'left/',
  /** Local, sealed, and the user's own. A turn that a host's `repository` has yet to save. By time. */
  unsaved: 'unsaved/',
  /** Local and original. `input`: what a composer or an edit box holds, and `value`: its revision. */
  unsent: 'unsent/',
  /** Local and original. `input`: the one draft that a form, or an earlier release, keeps. */
  draft: 'draft',
  /** Local, and never sealed. Which branch was last chosen, and which edit followed which branch. */
  branch: 'branch/',
  /** Local, and never sealed. The visitor has yet to see the thread's end. `value`: its agent's id. */
  unread: 'unread',
  /** Local. What is known of the backend that a thread is a cache of. */
  history: 'history/',
  /** Local. The id that a backend has given a thread in place of this one. */
  moved: 'moved/',
  /** Local. `state`: what the page has set since a turn, and `value`: whether that is only some fields. By turn id. */
  agentState: 'agent-state/',
  /** Local. `value`: what the visitor has chosen with the composer's controls. */
  choices: 'choices',
  /** Local. `text`: the follow-ups of the turn whose id is `value`, as JSON. */
  followUps: 'follow-ups',
  /** Local. The open turn's `input` and first `state`, and in `value` its place in the tree. */
  open: 'open',
  /**
   * Local. The open turn's reply so far, as `updates` or `output`, in the order of their names. Each
   * is a numbered batch or, under redaction, `<message>/fields`, `<message>/<part>/part` or
   * `<message>/<part>/text/<offset>`. Each number has eight digits.
   */
  journal: 'journal/',
  /** Local and original. `input`: a message sent while offline. By time and message id. */
  outbox: 'outbox/',
  /**
   * Local and original. What the next turn will carry, by turn id and then:
   * - `order`: a `WorkOrder` in `value`, and under redaction the unmasked `output`.
   * - `question`: under redaction, the unmasked `input` of a turn that has not been answered.
   * - `call/<id>`: a claim, and then the result in `input`.
   * - `approval/<id>`: the answer in `input`.
   * - `entered/<id>/`: a half-filled form as JSON, or a reason for rejecting, in `text`.
   * - `run`: the backend's own id for the reply, in `value`.
   */
  work: 'work/',
  /** Local. Comes before the name of a copy of a server's `open`, `journal` or `work` record. */
  copy: 'server/',
} as const;

const ORIGINALS = [RECORDS.unsent, RECORDS.draft, RECORDS.outbox, RECORDS.work];

export function holdsOriginals(name: string): boolean {
  return ORIGINALS.some((prefix) => name.startsWith(prefix));
}

const TICKET = '/ticket';

/**
 * The empty record that is stored with a queued message, and erased with it. A full disk can only
 * erase, so erasing this alone is how a page says that it is sending a message that has to stay.
 */
export const ticketOf = (name: string) => name + TICKET;

export const isTicket = (name: string) => name.startsWith(RECORDS.outbox) && name.endsWith(TICKET);

export const isQueuedMessage = (name: string) => name.startsWith(RECORDS.outbox) && !isTicket(name);

/** The thread id under which a user's own records are kept. */
export const USER_RECORDS = '';

/** The user id under which a device keeps what concerns all of its users. */
export const DEVICE = '';
