import type { JsonValue } from '../model/json.js';
import { Queue } from '../model/queue.js';
import type { Turn } from '../model/turn.js';
import { RECORDS } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { readStateEdits, stateAfter, type StateEdits } from './agent-state.js';
import { toStateEdit, type StateEdit } from './state-edit.js';

/** The shared state at the end of one turn, for as long as that turn's tools run. */
export class TurnState {
  readonly #store: ThreadStore;
  readonly #turn: Turn;
  readonly #save: (edit: StateEdit) => Promise<void>;
  readonly #queue = new Queue();
  readonly #unlisten: () => void;
  #edits: StateEdits;
  /** What a tool last set, until that has been stored. */
  #unsaved: { readonly value: JsonValue } | undefined;
  #failure: { readonly cause: unknown } | undefined;

  constructor(
    store: ThreadStore,
    turn: Turn,
    edits: StateEdits,
    save: (edit: StateEdit) => Promise<void>,
  ) {
    this.#store = store;
    this.#turn = turn;
    this.#edits = edits;
    this.#save = save;
    // The visitor may change the state while a tool is at work.
    this.#unlisten = store.listen((notice) => {
      if (notice.type === 'changed' && notice.records?.includes(RECORDS.agentState + turn.id))
        this.#queue.add(() => this.#catchUp()).catch(ignore);
    });
  }

  readonly getState = (): JsonValue | undefined =>
    structuredClone(this.#unsaved ? this.#unsaved.value : stateAfter([this.#turn], this.#edits));

  readonly setState = (given: JsonValue): Promise<void> => {
    const value = JSON.parse(JSON.stringify(given ?? null)) as JsonValue;
    const unsaved = (this.#unsaved = { value });
    const saved = this.#queue.add(async () => {
      await this.#save(toStateEdit([this.#turn], this.#edits, value));
      await this.#catchUp();
      if (this.#unsaved === unsaved) this.#unsaved = undefined;
    });
    saved.catch((cause: unknown) => (this.#failure = { cause }));
    return saved;
  };

  /** Resolves once all that has been set is stored. Rejects if it could not be. */
  async settled(): Promise<void> {
    await this.#queue.add(ignore);
    if (this.#failure) throw this.#failure.cause;
  }

  close(): void {
    this.#unlisten();
  }

  async #catchUp(): Promise<void> {
    this.#edits = await readStateEdits(this.#store, this.#turn);
  }
}

const ignore = () => undefined;
