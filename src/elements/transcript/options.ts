import type { OpenConversation, TurnView, WorkState } from '../../core.js';
import type { ApprovalRequestContent, DataContent, FileContent } from '../../model/content.js';
import type { Turn } from '../../model/turn.js';
import type { MemoryMarks } from '../../transcript/memory.js';
import type { Locale } from '../localize/locale.js';
import type { HostViews } from '../message-list/host-views.js';
import type * as Blocks from './blocks.js';
import type * as Prose from './prose.js';

/** How to draw a transcript. Make a new object to have every turn drawn again. */
export interface TranscriptOptions {
  readonly locale: Locale;
  /** Without it, answers show as plain text. */
  readonly prose: typeof Prose | undefined;
  /** Without it, only text shows. */
  readonly blocks: typeof Blocks | undefined;
  readonly imageOrigins?: readonly string[] | undefined;
  /** Where the server serves a file. Without it, files get object URLs. */
  readonly fileUrl?: ((file: DataContent, turn: Turn) => string) | undefined;
  /** Draws a question's form where there is no script. */
  readonly renderForm?: (request: ApprovalRequestContent, context: TurnContext) => unknown;
  /** Without it, whatever needs script is left out. */
  readonly controls?: TranscriptControls | undefined;
}

export interface TranscriptControls {
  readonly conversation: OpenConversation;
  readonly canBranch: boolean;
  /** A reply is arriving, so no other can start. */
  readonly isBusy: boolean;
  readonly copiedId: string | undefined;
  /** Missing where the page has no clipboard. */
  readonly copy: ((turnId: string, text: string) => unknown) | undefined;
  readonly edit: (turn: Turn) => unknown;
  /** The form that stands in for a turn's question, if that is being edited. */
  readonly renderEditor: (turn: Turn) => unknown;
  /** More buttons for the answer that these turns make up. */
  readonly renderActions: (answer: readonly TurnView[]) => unknown;
  /** Missing until the code for blocks has loaded. */
  readonly views: HostViews | undefined;
}

/** A turn, and all else that decides how it looks. */
export interface TurnContext {
  readonly view: TurnView;
  readonly next: TurnView | undefined;
  /** Only for the last turn of the branch. */
  readonly work: WorkState | undefined;
  readonly options: TranscriptOptions;
  /** The files that later requests leave out because this turn was refused. */
  readonly leftOut?: readonly FileContent[] | undefined;
  readonly memory?: MemoryMarks | undefined;
}
