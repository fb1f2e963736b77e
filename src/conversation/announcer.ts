import { unansweredIn } from '../agent/snapshot.js';
import { ThreadkeepError } from '../model/errors.js';
import type { NoticeBody } from '../storage/notices.js';
import { withConfirmations } from './confirmations.js';
import type { View } from './facts.js';
import type { Workspace } from './workspace.js';

/** Raises the events that follow from what the thread in view shows. */
export class Announcer {
  #askedIn: string | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly givenId: string,
  ) {}

  hear(notice: NoticeBody): void {
    if (notice.type !== 'updates') return;
    const place = { threadId: this.#threadId, turnId: notice.turnId };
    for (const { transient } of notice.updates) {
      if (transient) this.workspace.host.emit('data', { ...transient, ...place });
    }
  }

  compare(view: View, before: View): void {
    const { emit } = this.workspace.host;
    const { unreadable, snapshot, live } = view;
    this.#announceRequests(view);
    const state = view.state.agentState;
    // The thread before this one may have had a state.
    if (state !== before.state.agentState || (snapshot && !before.snapshot))
      emit('state', { threadId: this.#threadId, state });
    if (unreadable && unreadable.code !== before.unreadable?.code) {
      const error = new ThreadkeepError(unreadable.code, unreadable.detail);
      emit('error', { threadId: this.#threadId, turnId: live.turn?.id, error });
    }
  }

  get #threadId(): string {
    return this.workspace.idOf(this.givenId);
  }

  /** Once for each turn that comes into view with something to ask, so again after a reload. */
  #announceRequests(view: View): void {
    const { snapshot, state } = view;
    const turnId = snapshot?.leaf?.id;
    if (!snapshot || !turnId || state.status !== 'awaiting-input' || turnId === this.#askedIn)
      return;
    this.#askedIn = turnId;
    for (const request of unansweredIn(withConfirmations(snapshot, view))) {
      const { approvalId, callId = approvalId } = request;
      const detail = { ...request, callId, turnId, threadId: this.#threadId };
      this.workspace.host.emit('input-request', detail);
    }
  }
}
