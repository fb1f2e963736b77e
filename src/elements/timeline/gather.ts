// Sorts the parts of one answer into those that fold into timelines and those that stay in sight.
import {
  isFile,
  type ApprovalRequestContent,
  type Content,
  type FileContent,
  type StepContent,
  type ToolCallContent,
} from '../../model/content.js';
import { ALLOWED_FOR_CHAT } from '../../transcript/allowances.js';
import { isVisitorsCall, pendingWork } from '../../transcript/pending.js';
import { planOf } from '../../transcript/plan.js';
import { workedMs } from '../../transcript/work-time.js';
import type { Block, ToolState } from '../transcript/block-types.js';
import type { TurnContext } from '../transcript/options.js';
import { answerTo, isAsking, toToolView } from '../transcript/tool-view.js';
import { isContinuation } from '../../model/turn.js';
import type { Item, Placed, Run } from './items.js';

/** An agent that takes a screenshot at each step keeps the earlier ones in its timeline. */
const FILES_IN_SIGHT = 8;

function stateOf({ status }: StepContent, { view, work }: TurnContext): ToolState {
  if (status !== 'running' || view.open) return status;
  const { calls, approvals } = pendingWork(work && view.turn);
  return approvals.length > 0 ? 'waiting' : calls.length > 0 ? 'running' : 'cancelled';
}

export class Gathering {
  /** By the part at whose place each is drawn. */
  readonly runs = new Map<Content, Run>();
  /** The parts that are not drawn in their own place. */
  readonly folded = new Set<Content>();
  /** The run that more work would join. */
  current: Run | undefined;
  /** Whether the answer so far ends with something of the host's, below the summary. */
  endsInSight = false;
  readonly #calls = new Map<string, Item>();
  readonly #steps = new Map<string, Item>();
  readonly #files: [Item, Placed<FileContent>][] = [];
  #count = 0;

  constructor(contexts: readonly TurnContext[]) {
    for (const context of contexts) {
      const { input, output } = context.view.turn;
      this.#count = 0;
      this.current?.contexts.push(context);
      for (const message of [...input.filter(({ role }) => role === 'tool'), ...output]) {
        if (message.role === 'system') continue;
        for (const part of message.contents) this.#take({ part, message, context });
      }
    }
    for (const [item, file] of this.#files.slice(0, -FILES_IN_SIGHT)) this.#attach(item, file);
    const runs = [...this.runs.values()];
    for (const [index, run] of runs.entries()) {
      const { next, work } = run.contexts.at(-1)!;
      const lacksStart = index === 0 && isContinuation(contexts[0]!.view.turn);
      run.isPartial = lacksStart || (!run.isOver && !next && !work);
      run.ms = run.isPartial ? undefined : timeOf(run, runs[index + 1]);
    }
  }

  #take(placed: Placed): void {
    const { part } = placed;
    if (part.type === 'tool-call') this.#takeCall({ ...placed, part });
    else if (part.type === 'step') this.#takeStep({ ...placed, part });
    else if (part.type === 'approval-request') this.#takeRequest({ ...placed, part });
    else if (part.type === 'text' || part.type === 'reasoning') {
      // Encrypted reasoning has no text, and models put blank lines between their calls.
      if (!/\S/.test(part.text)) this.folded.add(part);
      else if (part.type === 'reasoning' || part.subagentId) this.#add(placed, 'done');
      else this.#endRun();
    } else if (isFile(part)) {
      const item = part.resultOf === undefined ? undefined : this.#calls.get(part.resultOf);
      if (item) this.#files.push([item, { ...placed, part }]);
      else if (!part.resultOf && !part.subagentId) this.#endRun();
    } else if (part.type === 'custom') {
      if (this.#isHosts(placed.context, part)) this.endsInSight = true;
      else if (!part.subagentId && planOf(part)) this.folded.add(part);
    }
  }

  #isHosts({ options }: TurnContext, block: Block): boolean {
    return options.controls?.views?.draws(block) ?? false;
  }

  #takeCall(placed: Placed<ToolCallContent>): void {
    const { part, context } = placed;
    const call = toToolView(part, context);
    if (this.#isHosts(context, call)) return void (this.endsInSight = true);
    this.folded.add(part);
    const isPlan = !part.subagentId && planOf(part) && call.state !== 'error';
    if (isPlan || (call.request && isVisitorsCall(call.request))) return;
    // Its card says all that a row would. The summary takes its place now, so that it never moves.
    if (isAsking(call, context)) this.#runAt(placed);
    else this.#calls.set(part.callId, this.#add(placed, call.state, undefined, call));
  }

  #takeStep(placed: Placed<StepContent>): void {
    const { part, context } = placed;
    const state = stateOf(part, context);
    const earlier = part.id ? this.#steps.get(part.id) : undefined;
    const caller = part.parentCallId ? this.#calls.get(part.parentCallId) : undefined;
    // A step that an approval held up goes on in a later turn.
    const resumed = earlier?.step?.status === 'running' ? earlier : undefined;
    const item = resumed ?? (caller && !caller.step ? caller : this.#add(placed, state, caller));
    item.step = part;
    item.state = item.call && state !== 'error' && !isAhead(state, item) ? item.call.state : state;
    this.folded.add(part);
    if (part.id) this.#steps.set(part.id, item);
  }

  /** The visitor's own decisions stay in sight. Those that follow from "Allow for this chat" fold. */
  #takeRequest(placed: Placed<ApprovalRequestContent>): void {
    const { part, context } = placed;
    const item = part.callId ? this.#calls.get(part.callId) : undefined;
    const answer = item && answerTo(part, context);
    const isUnasked =
      answer?.reason === ALLOWED_FOR_CHAT &&
      context.view.turn.output.some(({ contents }) => contents.includes(answer));
    if (item && isUnasked) this.#attach(item, placed);
  }

  #attach(item: Item, extra: Item['extras'][number]): void {
    item.extras.push(extra);
    this.folded.add(extra.part);
  }

  #add(placed: Placed, state: ToolState, caller?: Item, call?: Item['call']): Item {
    const { part, message, context } = placed;
    const parent = caller ?? (part.subagentId ? this.#steps.get(part.subagentId) : undefined);
    const run = parent?.run ?? this.#runAt(placed);
    const key = `${context.view.turn.id} ${call ? `call ${call.callId}` : this.#count++}`;
    const item: Item = {
      part,
      message,
      context,
      key,
      run,
      parent,
      state,
      call,
      children: [],
      extras: [],
    };
    (parent?.children ?? run.items).push(item);
    this.folded.add(part);
    this.endsInSight = false;
    return item;
  }

  #runAt({ part, context }: Placed): Run {
    if (this.current) return this.current;
    const key = `${context.view.turn.id} run ${this.runs.size}`;
    this.current = {
      key,
      items: [],
      contexts: [context],
      isOver: false,
      isPartial: false,
      ms: undefined,
    };
    this.runs.set(part, this.current);
    return this.current;
  }

  #endRun(): void {
    if (this.current) this.current.isOver = true;
    this.current = undefined;
  }
}

/** A call may return at once, and leave its sub-agent to work on. */
const isAhead = (state: ToolState, { call }: Item) => state === 'running' && call?.state === 'done';

/** A turn notes only when the last of its work ended, which for two runs in it is the second's end. */
function timeOf({ contexts, items }: Run, next: Run | undefined): number | undefined {
  const turns = contexts.map(({ view }) => view.turn);
  const last = contexts.at(-1)!;
  if (last !== next?.contexts[0]) return workedMs(turns);
  const isNoted = last.view.turn.workEndedAt && items.at(-1)?.context !== last;
  return isNoted ? last.view.turn.at - turns[0]!.at : undefined;
}
