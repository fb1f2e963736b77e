import type { JsonObject } from './json.js';
import type { ChatMessage, ChatResponseUpdate, TurnOutcome } from './message.js';

export interface OmittedFile {
  /** The turn that holds it. */
  readonly turnId: string;
  readonly name?: string | undefined;
}

/** What a turn's request left out of the branch. */
export interface Omissions {
  /** The newest turn that was left out, along with all before it. */
  readonly throughId?: string;
  /** The files of later turns that went as a note. */
  readonly files?: readonly OmittedFile[];
}

/** One model call: a node in its thread's tree. It never changes once committed. */
export interface Turn extends TurnOutcome {
  readonly id: string;
  readonly parentId: string | null;
  /** Milliseconds since the epoch, raised if need be to follow every earlier turn of the thread. */
  readonly at: number;
  /** What opened the turn: a question, tool results or answers to approvals. */
  readonly input: readonly ChatMessage[];
  readonly output: readonly ChatMessage[];
  /** It holds for later turns too, until one has its own. */
  readonly omitted?: Omissions;
  /** When the last of its reasoning, steps and calls ended, by the same clock as `at`. */
  readonly workEndedAt?: number;
  /** What a page or a tool had changed in the shared state when this turn opened. */
  readonly stateEdit?: JsonObject;
}

/** The parent of a thread's first cached turn, while its backend has older messages. */
export const NOT_LOADED = 'not-loaded';

/** A piece of a reply, or the engine's own note on the turn. */
export type TurnUpdate = ChatResponseUpdate & Pick<Turn, 'omitted' | 'workEndedAt'>;

/** Whether the turn ended before its reply did. */
export function isCutShort({ finishReason }: TurnOutcome): boolean {
  return finishReason === 'stopped' || finishReason === 'error' || finishReason === 'interrupted';
}

/** Whether it was cut short, and not by the visitor. */
export const hasFailed = ({ finishReason }: TurnOutcome) =>
  finishReason === 'error' || finishReason === 'interrupted';

export function messagesOf(turns: readonly Turn[]): ChatMessage[] {
  return turns.flatMap(({ input, output }) => [...input, ...output]);
}

/** Whether a turn carries on the answer before it, as the steps of a tool loop do. */
export const isContinuation = ({ input }: Turn) =>
  input.length > 0 &&
  input.every(({ contents }) =>
    contents.every(
      (part) =>
        part.type === 'tool-result' || part.type === 'approval-response' || 'resultOf' in part,
    ),
  );
