// What a timeline is made of.
import type {
  ApprovalRequestContent,
  Content,
  FileContent,
  StepContent,
} from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { labelFor } from '../../schema/fields.js';
import { TIMELINE_STRINGS } from '../localize/english/timeline.js';
import type { ToolState, ToolView } from '../transcript/block-types.js';
import type { TurnContext } from '../transcript/options.js';

/** A part, with where it stands. */
export interface Placed<T extends Content = Content> {
  readonly part: T;
  readonly message: ChatMessage;
  readonly context: TurnContext;
}

/** One row: reasoning, a sub-agent's words, a call, a step, or a call that a sub-agent carries out. */
export interface Item extends Placed {
  readonly key: string;
  readonly run: Run;
  /** The sub-agent or the call that it belongs to. */
  readonly parent: Item | undefined;
  readonly children: Item[];
  /** What belongs with a call and is not kept in sight. */
  readonly extras: Placed<FileContent | ApprovalRequestContent>[];
  readonly call?: ToolView | undefined;
  step?: StepContent | undefined;
  state: ToolState;
}

/** Work that no words of the answer interrupt. It may span turns. */
export interface Run {
  readonly key: string;
  readonly items: Item[];
  /** The turns that it lasted through. */
  readonly contexts: TurnContext[];
  /** The answer has gone on in words. */
  isOver: boolean;
  /** It may go on in turns that are not in view, as in an answer of more turns than a list holds. */
  isPartial: boolean;
  ms: number | undefined;
}

/** Each item, followed by those within it. */
export const flatten = (items: readonly Item[]): Item[] =>
  items.flatMap((item) => (item.children.length > 0 ? [item, ...flatten(item.children)] : item));

export const ancestorsOf = ({ parent }: Item): Item[] =>
  parent ? [...ancestorsOf(parent), parent] : [];

export const isStep = ({ call, step }: Item) => Boolean(call ?? step);

/** A name that already has spaces was written for people. */
const inWords = (name: string) => (name.includes(' ') ? name : labelFor(name));

export function titleOf({ call, step, context: { options } }: Item): string {
  if (step?.name && step.name !== call?.name) return inWords(step.name);
  if (call) return call.request?.title ?? options.titleOf?.(call.name) ?? inWords(call.name);
  return options.locale.words(TIMELINE_STRINGS)[step?.subagent ? 'subagent' : 'unnamedStep'];
}

/** One line has room for no more, and an argument may be a whole document. */
const MAX_NOTE = 160;

const shorten = (text: string) => (text.length > MAX_NOTE ? `${text.slice(0, MAX_NOTE)}…` : text);

const firstTextIn = (value: unknown) =>
  (typeof value === 'object' && value ? Object.values(value) : [value]).find(
    (each): each is string => typeof each === 'string' && each !== '',
  ) ?? '';

/** What tells this call from others of its tool: how far it is, or else what it was asked. */
export function noteOf({ call, step }: Item): string {
  if (!call) return '';
  const latest = call.state === 'running' && !step && firstTextIn(call.result);
  return shorten(call.progress ?? (latest || firstTextIn(call.arguments)));
}

/** Why it failed. What the model is told of an interrupted call is not written for the visitor. */
export function causeOf({ call, step }: Item): string {
  if (step?.error) return shorten(step.error);
  const isExplained = call?.state === 'error' && !call.mayHaveRun;
  return isExplained ? shorten(firstTextIn(call.result)) : '';
}
