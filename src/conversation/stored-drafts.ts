import { workPrefix } from '../agent/work.js';
import { readForgottenAt } from '../storage/presence.js';
import { markUnlisted, takeLeft, takeReturned } from './draft-handover.js';
import { COMPOSER, DraftShelf, EDITS } from './draft-shelf.js';
import type { Draft, Shelf } from './draft.js';
import type { Workspace } from './workspace.js';

/** Where one thread's drafts are kept. */
export class StoredDrafts {
  constructor(
    readonly workspace: Workspace,
    private readonly threadId: string,
  ) {}

  composerShelf(): Shelf {
    return this.#shelf(COMPOSER);
  }

  editShelf(turnId: string): Shelf {
    return this.#shelf(`${EDITS}${encodeURIComponent(turnId)}/`);
  }

  answerShelf(turnId: string, approvalId: string): Shelf {
    return this.#shelf(`${workPrefix(turnId)}entered/${encodeURIComponent(approvalId)}/`);
  }

  /** The ids of the turns whose question is being edited. */
  async readEditedIds(): Promise<string[]> {
    const records = await this.workspace.storeOf(this.threadId).readRecords(EDITS);
    return [...records.keys()].map((name) => decodeURIComponent(name.slice(0, name.indexOf('/'))));
  }

  readForgottenAt(): Promise<number | undefined> {
    return readForgottenAt(this.workspace.site, this.workspace.userId);
  }

  markUnlisted(inView: AbortSignal): Promise<unknown> {
    return markUnlisted(this.workspace, this.threadId, inView);
  }

  takeReturned(composer: Draft): Promise<boolean> {
    return takeReturned(this.workspace, composer);
  }

  takeLeft(exceptId: string | undefined, composer: Draft, inView: AbortSignal): Promise<void> {
    return takeLeft(this.workspace, [exceptId, this.threadId], composer, inView);
  }

  #shelf(prefix: string): Shelf {
    return new DraftShelf(this.workspace, this.threadId, prefix);
  }
}
