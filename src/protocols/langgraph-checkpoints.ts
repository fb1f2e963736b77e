// A thread on a LangGraph server is a tree of checkpoints, each with the whole state after a step.
import type { ChatRequest } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { isObject, type JsonObject } from '../model/json.js';
import { isRetry } from './going-on.js';
import {
  ANSWER_TO,
  isQuestion,
  isSummary,
  messagesIn,
  noteOn,
  PAUSE,
  trimmedFrom,
} from './langgraph-messages.js';
import { threadUrl } from './langgraph-threads.js';
import type { ProtocolService } from './protocol.js';
import { asObject, asObjects, asString } from './wire.js';

/** Each may hold large files, so few are read at once. */
const PAGE_SIZE = 5;
/** More than the versions that one question is likely to have. */
const MAX_VERSIONS = 100;

type Test = (state: JsonObject) => boolean;

export const idOf = ({ checkpoint }: JsonObject) => asString(asObject(checkpoint).checkpoint_id);
const parentIdOf = (state: JsonObject) => idOf({ checkpoint: state.parent_checkpoint });
const stepOf = ({ metadata }: JsonObject) => Number(asObject(metadata).step);
const sourceOf = ({ metadata }: JsonObject) => asObject(metadata).source;

const holds = (state: JsonObject, id: string | undefined) =>
  messagesIn(state.values).some((message) => message.id === id && !isSummary(message));

/** The same for two states, unless the start of the messages was cut off between them. */
function openingOf({ values }: JsonObject): string {
  const [first, next] = messagesIn(values).filter(({ type }) => type !== 'system');
  return JSON.stringify(first && isSummary(first) ? [first.content, next?.id] : [first?.id]);
}

/**
 * The interrupts that wait for an answer, or else those whose tasks failed once they had one.
 * A task keeps its interrupt after it has finished. Python gives one that asks again an empty result.
 */
export const interruptsIn = ({ tasks }: JsonObject, haveFailed = false) =>
  asObjects(tasks)
    .filter(({ result }) => !result || (isObject(result) && Object.keys(result).length === 0))
    .filter(({ error }) => Boolean(error) === haveFailed)
    .flatMap(({ interrupts }) => asObjects(interrupts));

/** What stands for the breakpoint at which a state's run ended. */
export const pauseIn = ({ metadata }: JsonObject) => ({
  id: PAUSE + asString(asObject(metadata).run_id),
});

export class Checkpoints {
  constructor(
    private readonly service: ProtocolService,
    private readonly threadId: string,
  ) {}

  /** Without an id, the newest. */
  read(id?: string): Promise<JsonObject> {
    return id ? this.#get('state', id) : this.#get('state');
  }

  /** Those of every branch that are this many steps from the thread's start, newest first. */
  at(step: number): Promise<JsonObject[]> {
    return this.#list({ limit: MAX_VERSIONS, metadata: { step } });
  }

  /** The interrupts of the newest state, or its breakpoint. */
  async waitingIn(head: JsonObject): Promise<JsonObject[]> {
    const interrupts = interruptsIn(head);
    if (interrupts.length > 0 || asObjects(head.tasks).length === 0) return interrupts;
    // A run that is under way, was stopped or has failed leaves tasks too.
    return (await this.#get()).status === 'interrupted' ? [pauseIn(head)] : [];
  }

  /** The newest state that is wanted and is newer than any that `isPast`, and whether it led to `head`. */
  async find(head: JsonObject, isWanted: Test, isPast?: Test) {
    let ancestorId = idOf(head);
    for (let page = [head]; page.length > 0;) {
      for (const state of page) {
        const isAncestor = idOf(state) === ancestorId;
        if (isWanted(state)) return { state, isAncestor };
        if (isPast?.(state)) return undefined;
        if (isAncestor) ancestorId = parentIdOf(state);
      }
      const before = idOf(page.at(-1)!);
      page = before ? await this.#list({ limit: PAGE_SIZE, before }) : [];
    }
    return undefined;
  }

  /** The first state that has something which `state` has, and its parent. Steps are bisected. */
  async originOf(state: JsonObject, has: Test) {
    for (let lacking = -1; stepOf(state) - lacking > 1;) {
      const step = Math.floor((stepOf(state) + lacking) / 2);
      const found = (await this.at(step)).find(has);
      if (found) state = found;
      else lacking = step;
    }
    // A graph that saves only at the end of a run leaves steps out, so the parent may have it too.
    while (parentIdOf(state)) {
      const parent = await this.read(parentIdOf(state));
      if (!has(parent)) return { first: state, parent };
      state = parent;
    }
    return undefined;
  }

  /** The state before the graph last cut off the start of its messages, and what it cut off. */
  async beforeTrimming(state: JsonObject) {
    const isAlike = (other: JsonObject) => openingOf(other) === openingOf(state);
    if (!(stepOf(state) > 1) || (await this.at(1)).some(isAlike)) return undefined;
    const origin = await this.originOf(state, isAlike);
    // What the team has deleted by hand stays deleted.
    if (!origin || sourceOf(origin.first) === 'update') return undefined;
    const dropped = trimmedFrom(messagesIn(origin.parent.values), messagesIn(origin.first.values));
    return dropped.length > 0 ? { state: origin.parent, dropped } : undefined;
  }

  async #get(...segments: string[]): Promise<JsonObject> {
    const { service, threadId } = this;
    return asObject(await service.call('GET', threadUrl(service, threadId, ...segments)));
  }

  async #list(query: JsonObject): Promise<JsonObject[]> {
    const { service, threadId } = this;
    return asObjects(await service.call('POST', threadUrl(service, threadId, 'history'), query));
  }
}

export interface Start {
  /** The state that a request goes on from. */
  readonly start: JsonObject;
  /** A run that failed has put the request's question there already. */
  readonly hasQuestion?: boolean;
  /** Those of its messages that the version in view lacks. */
  readonly removed?: readonly JsonObject[];
}

export async function findStart(
  request: ChatRequest,
  checkpoints: Checkpoints,
  head: JsonObject,
): Promise<Start> {
  const { replacesMessageId: replacedId, followsMessageId: followedId } = request;
  const retry = isRetry(request);
  const questionsIn = ({ values }: JsonObject) => messagesIn(values).filter(isQuestion);
  const hasReplaced = (state: JsonObject) => holds(state, replacedId);
  const isAnswering = (state: JsonObject) =>
    questionsIn(state).at(-1)?.id === replacedId && sourceOf(state) !== 'input';
  const isBeforeReplaced = (state: JsonObject) =>
    sourceOf(state) === 'loop' &&
    !!followedId &&
    messagesIn(state.values).at(-1)?.id === followedId;
  const replaced =
    replacedId &&
    (await checkpoints.find(head, retry ? isAnswering : hasReplaced, isBeforeReplaced));
  if (replaced && retry) {
    // The run may have gone on after a summary took its question's place.
    const isLatest = replaced.isAncestor && questionsIn(head).length === 0;
    return { start: isLatest ? head : replaced.state, hasQuestion: true };
  }
  const startBefore = async (state: JsonObject, id: string | undefined) => {
    const origin = await checkpoints.originOf(state, (each) => holds(each, id));
    if (!origin) throw new ThreadkeepError('refused', 'It has no earlier checkpoint.');
    const isAnswer = (message: JsonObject) => message.id === id && noteOn(message, ANSWER_TO);
    const messages = messagesIn(origin.first.values);
    const place = messages.findIndex(isAnswer);
    if (place < 0) return { start: origin.parent };
    // An answer is written to the checkpoint that asked for it, whose task would take no other.
    return { start: { ...origin.first, tasks: [] }, removed: messages.slice(place) };
  };
  if (replaced) return startBefore(replaced.state, replacedId);
  const followed =
    followedId && (await checkpoints.find(head, (state) => holds(state, followedId)));
  // What another device has added to the same branch stays.
  const start = followed && !followed.isAncestor ? followed.state : head;
  const supersededId = request.supersededIds?.find((id) => holds(start, id));
  return supersededId ? startBefore(start, supersededId) : { start };
}
