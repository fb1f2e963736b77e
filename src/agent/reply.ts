import { untilAborted } from '../model/abort.js';
import { hasCode, toErrorInfo } from '../model/errors.js';
import type { ChatResponseUpdate } from '../model/message.js';
import type { Write } from '../storage/entries.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { pendingWork } from '../transcript/pending.js';
import { applyAllowances } from './allowed-calls.js';
import { refuseMalformed, requestsFor } from './asking.js';
import type { TurnPlan } from './commands.js';
import type { OpenTurn } from './open-turn.js';
import { workPrefix, type WorkOrder } from './work.js';

const runName = (turnId: string) => `${workPrefix(turnId)}run`;

/** The backend's own name for a turn's reply, if that has been noted. */
export async function readRunId(store: ThreadStore, turnId: string): Promise<string | undefined> {
  return (await store.readRecord(runName(turnId)))?.value as string | undefined;
}

/** If this fails, the reply goes on all the same, and is interrupted should its run die. */
export function noteRunId(store: ThreadStore, epoch: number, turnId: string, value: string): void {
  store
    .recordEntry(epoch, runName(turnId), { value }, { local: true })
    .then((entry) => store.write([entry]))
    .catch(() => undefined);
}

/** Fills an open turn with updates, and commits it however they end. */
export class Reply {
  constructor(
    private readonly store: ThreadStore,
    private readonly open: OpenTurn,
    private readonly plan: TurnPlan,
    private readonly step: number,
  ) {}

  async write(updates: AsyncIterable<ChatResponseUpdate>, signal: AbortSignal): Promise<void> {
    const follow = async () => {
      for await (const update of updates) {
        signal.throwIfAborted();
        this.open.append(update);
      }
    };
    let ending: ChatResponseUpdate;
    try {
      await untilAborted(follow(), signal);
      ending = await this.#conclusion(signal);
    } catch (error) {
      const finishReason = hasCode(error, 'cut-short') ? 'interrupted' : 'error';
      ending = { contents: [], finishReason, error: toErrorInfo(error) };
    }
    this.open.append(ending);
    await this.open.commit((epoch) => this.#workOrder(epoch));
  }

  /** Adds what the page's tools ask of the visitor, so that the turn itself shows the wait. */
  async #conclusion(signal: AbortSignal): Promise<ChatResponseUpdate> {
    const { turn } = this.open;
    const calls = signal.aborted ? [] : pendingWork(turn).calls;
    const { store } = this;
    const { settings } = this.plan;
    const requests = await requestsFor(store, settings, calls, signal);
    const contents = await applyAllowances(store, turn, settings.tools ?? [], requests);
    const malformed = settings.tools?.length ? await refuseMalformed(store, turn) : [];
    // A lease that was lost is not the visitor's Stop.
    if (hasCode(signal.reason, 'cut-short')) throw signal.reason;
    if (signal.aborted) return { contents: [], finishReason: 'stopped' };
    return {
      contents: [...malformed, ...contents],
      finishReason: turn.finishReason ?? (calls.length > 0 ? 'tool-calls' : 'stop'),
    };
  }

  async #workOrder(epoch: number): Promise<Write[]> {
    const { store, open, step } = this;
    const offered = (this.plan.settings.tools ?? []).map(({ name }) => name);
    if (offered.length === 0 || pendingWork(open.turn).calls.length === 0) return [];
    const { settings, question } = this.plan;
    const origin = { questionId: question?.id, place: question?.place };
    const value: WorkOrder = { ...origin, offered, step, pageTools: settings.pageTools };
    // Masking must not change what a tool is called with.
    const output = store.codec.redacts ? open.turn.output : undefined;
    const body = { value, output, input: question && [question] };
    const name = `${workPrefix(open.turn.id)}order`;
    return [await store.recordEntry(epoch, name, body, { local: true, original: true })];
  }
}
