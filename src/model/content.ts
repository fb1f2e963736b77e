import type { JsonObject, JsonValue } from './json.js';

interface ContentBase {
  /** Names the part within its message, so that later updates can extend, replace or retract it. */
  readonly id?: string;
  /** What the provider wants sent back with this part, such as a signature, by protocol name. */
  readonly echo?: JsonObject;
  /** The `id` of the step of the sub-agent that made this part. Its words are not the answer. */
  readonly subagentId?: string;
}

interface FileBase extends ContentBase {
  readonly name?: string;
  /** The call whose result this file belongs to. It follows that result in the same message. */
  readonly resultOf?: string;
}

/** A later part with the same `id`, or an adjacent one with none, continues the text. */
export interface TextContent extends ContentBase {
  readonly type: 'text';
  readonly text: string;
}

export interface ReasoningContent extends ContentBase {
  readonly type: 'reasoning';
  readonly text: string;
}

export interface DataContent extends FileBase {
  readonly type: 'data';
  readonly blob: Blob;
}

/** A file that lives elsewhere. */
export interface UriContent extends FileBase {
  readonly type: 'uri';
  readonly url: string;
  readonly mediaType?: string;
}

export type FileContent = DataContent | UriContent;

export const isFile = (part: Content) => part.type === 'data' || part.type === 'uri';

/** A later part with the same `callId` replaces this one. */
export interface ToolCallContent extends ContentBase {
  readonly type: 'tool-call';
  readonly callId: string;
  readonly name: string;
  readonly arguments: JsonValue;
  /** `arguments` holds only what has arrived so far. Such a call is never run. */
  readonly incomplete?: boolean;
  /**
   * In an update, `arguments` adds to the call's: a string goes on from the one in its place, and
   * an object adds to the object, or by index to the list, in its place.
   */
  readonly continues?: boolean;
  /** The backend runs this call, not the page. */
  readonly serverRun?: boolean;
}

export interface ToolResultContent extends ContentBase {
  readonly type: 'tool-result';
  readonly callId: string;
  readonly result: JsonValue;
  readonly isError?: boolean;
  /** The call is still running. This is shown until a result replaces it, and no model gets it. */
  readonly preliminary?: boolean;
}

/** A named stretch of the agent's work. A later part with the same `id` replaces this one. */
export interface StepContent extends ContentBase {
  readonly type: 'step';
  readonly name: string;
  readonly status: 'running' | 'done' | 'error';
  readonly error?: string;
  /** A sub-agent does this step. Its parts have the step's `id` as their `subagentId`. */
  readonly subagent?: boolean;
  /** The call that began the sub-agent. */
  readonly parentCallId?: string;
}

export interface ApprovalRequestContent extends ContentBase {
  readonly type: 'approval-request';
  readonly approvalId: string;
  /** The call that waits for this approval, if the message has one. */
  readonly callId?: string;
  readonly name: string;
  readonly arguments: JsonValue;
  /** What the visitor sees in place of `name`. */
  readonly title?: string;
  /** What the visitor sees in place of the names of `arguments`. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly message?: string;
  /** A JSON Schema for the answer, where more than yes or no is wanted. */
  readonly responseSchema?: JsonObject;
  /** The backend has only paused between steps, so the one choice is to continue. */
  readonly pause?: boolean;
  /** Asked for by one of the page's tools. The backend sees only the call and its result. */
  readonly pageTool?: boolean;
  /** The question was asked on another page than this one. Shown, and never stored. */
  readonly elsewhere?: boolean;
  /** With `elsewhere`: the address of that page, if this tab has been there. Never stored. */
  readonly askedAt?: string;
  /** With `elsewhere`: the tool's schema, whose titles stand in for `labels`. Never stored. */
  readonly parameters?: JsonObject;
}

export interface ApprovalResponseContent extends ContentBase {
  readonly type: 'approval-response';
  readonly approvalId: string;
  readonly approved: boolean;
  readonly reason?: string;
  /** What the visitor gave to `respond`. */
  readonly value?: JsonValue;
  /** The visitor gave no answer: a new message or Stop closed the request. */
  readonly unanswered?: boolean;
}

/** What the visitor says to an approval or a question. */
export type Answer = Omit<ApprovalResponseContent, 'type' | 'unanswered'>;

export interface CitationContent extends ContentBase {
  readonly type: 'citation';
  readonly url?: string;
  readonly title?: string;
  /** The passage of the source that is cited. */
  readonly snippet?: string;
  /** The words that it supports, in UTF-16 units of the text part whose `id` is `textId`. */
  readonly range?: { readonly textId: string; readonly start: number; readonly end: number };
  /** What else the provider says of the source, such as a page or a date. */
  readonly metadata?: JsonObject;
}

/** Shown only where the host has a renderer for `name`. The same `id` replaces the block. */
export interface CustomContent extends ContentBase {
  readonly type: 'custom';
  readonly name: string;
  readonly data: JsonValue;
}

export type Content =
  | TextContent
  | ReasoningContent
  | DataContent
  | UriContent
  | ToolCallContent
  | ToolResultContent
  | StepContent
  | ApprovalRequestContent
  | ApprovalResponseContent
  | CitationContent
  | CustomContent;

export type ContentOf<T extends Content['type']> = Extract<Content, { type: T }>;

/** The parts of one type in some messages, in order. */
export function contentsOf<T extends Content['type']>(
  messages: readonly { readonly contents: readonly Content[] }[],
  type: T,
): ContentOf<T>[] {
  return messages.flatMap(({ contents }) =>
    contents.filter((content): content is ContentOf<T> => content.type === type),
  );
}

/** The files in some messages, in order, whether they are held or live elsewhere. */
export function filesIn(messages: readonly { readonly contents: readonly Content[] }[]) {
  return messages.flatMap(({ contents }) => contents.filter(isFile));
}

/** The plain text of some messages, without sub-agents', and with a blank line between messages. */
export function textOf(messages: readonly { readonly contents: readonly Content[] }[]): string {
  return messages
    .map((message) =>
      contentsOf([message], 'text')
        .map(({ text, subagentId }) => (subagentId ? '' : text))
        .join(''),
    )
    .filter(Boolean)
    .join('\n\n');
}
