import { createHash } from 'node:crypto';
import { readSnapshot } from '../../agent/snapshot.js';
import { contentsOf, type Answer, type Content } from '../../model/content.js';
import { ThreadkeepError } from '../../model/errors.js';
import { messagesOf, type Turn } from '../../model/turn.js';
import { RECORDS } from '../../storage/records.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { OriginStore } from '../origin/origin-store.js';
import type { ServedThread } from '../runs/served-thread.js';
import { ServerDraft } from './draft.js';
import type { FormHandlerOptions } from './options.js';
import { readPage, readState, type ReadTurns, type ThreadState } from './thread-state.js';

export const agentIdOf = ({ agent }: FormHandlerOptions) => agent?.id ?? 'default';

/** One user's thread, and what a form can ask of it. Asking twice does nothing more. */
export class FormThread {
  readonly store: ThreadStore;
  /** For showing turns whole. Only `store` says what may be acted on. */
  readonly shown: ThreadStore;
  readonly draft: ServerDraft;
  readonly #served: ServedThread;
  readonly #options: FormHandlerOptions;
  #page: readonly Turn[] = [];

  constructor(served: ServedThread, options: FormHandlerOptions) {
    this.store = served.store;
    this.shown = new OriginStore(this.store.site, this.store.codec, this.store.ref);
    this.draft = new ServerDraft(options, served.store);
    this.#served = served;
    this.#options = options;
  }

  /** A page that follows a reply calls this at each step, so the turns of the last call are kept. */
  read(): Promise<ThreadState> {
    return this.#read(async (id) => (this.#page = await readPage(this.shown, id, this.#page)));
  }

  /** As `read`, without the committed turns. */
  readStep(): Promise<ThreadState> {
    return this.#read(() => Promise.resolve([]));
  }

  async #read(readTurns: ReadTurns): Promise<ThreadState> {
    const state = await readState(this.store, readTurns);
    const open = state.openId === undefined ? undefined : state.turns.at(-1);
    const hasEnded = state.status === 'streaming' && (await this.#served.takeUp({ open }));
    return hasEnded ? this.#read(readTurns) : state;
  }

  /** A form may post several messages, but each of them only once. */
  async send(
    { formId, messageId }: { formId: string; messageId: string },
    contents: readonly Content[],
  ): Promise<void> {
    const turnId = await (messageId ? this.#nameTurn(messageId) : this.#nameTurn(formId, contents));
    const input = [{ role: 'user', id: `${turnId}-question`, contents }] as const;
    const { anchor } = await readSnapshot(this.store);
    // An open turn is `busy`, unless its run has died. It then becomes the parent.
    const opening = { turnId, input, parentId: anchor?.turnId ?? null, source: RECORDS.draft };
    await this.#served.execute({ type: 'send', opening });
  }

  async hasSent(messageId: string): Promise<boolean> {
    return this.#served.hasBegun(await this.#nameTurn(messageId));
  }

  /** Runs the last turn again, if that is still `turnId`. */
  async retry(turnId: string): Promise<void> {
    const { leaf } = await readSnapshot(this.store);
    if (leaf?.id !== turnId || leaf.input.length === 0) return;
    const { input, parentId } = leaf;
    const again = { input, parentId, replacesId: turnId, regenerate: true };
    const opening = { ...again, turnId: await this.#nameTurn(turnId) };
    await this.#served.execute({ type: 'send', opening });
  }

  /** Gives nothing if the request is not on the branch that the form now shows. */
  async findRequest(approvalId: string) {
    const { leaf, open } = await readSnapshot(this.store);
    const messages = messagesOf(await readPage(this.store, leaf?.id ?? null));
    const request = contentsOf(messages, 'approval-request').findLast(
      (each) => each.approvalId === approvalId,
    );
    if (!request && open) throw new ThreadkeepError('busy');
    return leaf && request && { request, turnId: leaf.id };
  }

  async answer(turnId: string, answer: Answer): Promise<void> {
    await this.#served.execute({ ...answer, type: 'answer', turnId });
  }

  async stop(): Promise<void> {
    await this.#served.execute({ type: 'stop', anchor: undefined });
  }

  async #nameTurn(seed: string, contents: readonly Content[] = []): Promise<string> {
    const { userId, threadId } = this.store.ref;
    const hash = createHash('sha256').update(JSON.stringify([userId, threadId, seed, contents]));
    for (const part of contents) {
      if (part.type === 'data') hash.update(new Uint8Array(await part.blob.arrayBuffer()));
    }
    // Keyed, since the id is stored in the clear and must not confirm a guess at the message.
    return hash.update(this.#options.secret).digest('hex').slice(0, 24);
  }
}
