import type {
  ApprovalRequestContent,
  CustomContent,
  ToolCallContent,
} from '../../model/content.js';
import type { ErrorInfo } from '../../model/errors.js';
import type { JsonValue } from '../../model/json.js';

/** A `waiting` call has yet to start, for want of another call's approval or of a page with its tool. */
export type ToolState =
  | 'running'
  | 'waiting'
  | 'awaiting-approval'
  | 'awaiting-input'
  | 'done'
  | 'error'
  | 'rejected'
  | 'cancelled';

/** A tool call with what has become of it. */
export interface ToolView extends ToolCallContent {
  readonly state: ToolState;
  /** What the tool gave, or its error. While it is `running`, a preliminary output. */
  readonly result?: JsonValue | undefined;
  /** What the visitor is, or was, asked before the call could have a result. */
  readonly request?: ApprovalRequestContent | undefined;
  /** The tool's latest report, while it runs. */
  readonly progress?: string | undefined;
  /** It is `waiting` though nothing is left to approve, so only for a page that has its tool. */
  readonly needsPage?: boolean | undefined;
  /** It had begun when it was stopped or lost. Told that it failed, the visitor might do it again. */
  readonly mayHaveRun?: boolean | undefined;
}

export interface CodeBlock {
  readonly type: 'code';
  /** Its language. */
  readonly name: string;
  readonly source: string;
}

/** Why a reply failed. */
export interface ErrorBlock {
  readonly type: 'error';
  readonly name: '';
  readonly error: ErrorInfo;
  readonly text: string;
  readonly canRetry: boolean;
  readonly retry: () => Promise<void>;
}

export type Block = ToolView | CustomContent | CodeBlock | ErrorBlock;
