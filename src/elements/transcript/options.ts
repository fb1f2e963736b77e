import type { OpenConversation, TurnView, WorkState } from '../../core.js';
import type { Mark } from '../../markdown/marks.js';
import type { MarkdownOptions, View } from '../../markdown/options.js';
import type {
  ApprovalRequestContent,
  Content,
  DataContent,
  FileContent,
  TextContent,
} from '../../model/content.js';
import type { Author, ChatMessage } from '../../model/message.js';
import type { Turn } from '../../model/turn.js';
import type { MemoryMarks, memoryMarks } from '../../transcript/memory.js';
import type { refusedFiles } from '../../transcript/refused-files.js';
import type { Locale } from '../localize/locale.js';
import type { Block, ErrorBlock } from './block-types.js';

/** How to draw a transcript. Make a new object to have every turn drawn again. */
export interface TranscriptOptions {
  readonly locale: Locale;
  /** Without it, answers show as plain text. */
  readonly prose: Prose | undefined;
  /** Without it, only text shows. */
  readonly blocks: Blocks | undefined;
  /** Without it, each call has a card, and reasoning, steps and plans are left out. */
  readonly timeline?: Timeline | undefined;
  /** A tool's `title`, where the tool is at hand. */
  readonly titleOf?: ((name: string) => string | undefined) | undefined;
  /** Without it, citations do not show. */
  readonly citations?: Citations | undefined;
  readonly renderPiece?: MarkdownOptions['renderPiece'];
  readonly imageOrigins?: readonly string[] | undefined;
  readonly showUsage?: boolean | undefined;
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
  /** Nothing that would change the thread is drawn. */
  readonly isReadOnly: boolean;
  /** A reply is arriving, so no other can start. */
  readonly isBusy: boolean;
  /** How the press of Copy that was just made ended. */
  readonly copied: { readonly turnId: string; readonly isCopied: boolean } | undefined;
  readonly copy: (turnId: string, text: string) => unknown;
  readonly edit: (turn: Turn) => unknown;
  /** The form that stands in for a turn's question, if that is being edited. */
  readonly renderEditor: (turn: Turn) => unknown;
  /** More buttons for the answer that these turns make up. */
  readonly renderActions: (answer: readonly TurnView[]) => unknown;
  /** Missing until the code for blocks has loaded. */
  readonly views: Views | undefined;
}

/** A turn, and all else that decides how it looks. */
export interface TurnContext {
  readonly view: TurnView;
  readonly next: TurnView | undefined;
  /** If a backend paused here: the answer's later turns, which may ask about or settle these calls. */
  readonly later?: readonly TurnContext[] | undefined;
  /** Only for the last turn of the branch. */
  readonly work: WorkState | undefined;
  readonly options: TranscriptOptions;
  /** The files that later requests leave out because this turn was refused. */
  readonly leftOut?: readonly FileContent[] | undefined;
  readonly memory?: MemoryMarks | undefined;
  /** Of the answer that the turn is part of. */
  readonly layout?: AnswerLayout | undefined;
  readonly cited?: Cited | undefined;
}

/** Folds an answer's work. It loads late. */
export interface Timeline {
  /** @param contexts The turns of one answer. */
  layOut(contexts: readonly TurnContext[]): AnswerLayout;
}

export interface AnswerLayout {
  /** The parts that are not drawn in their own place. */
  readonly folded: ReadonlySet<Content>;
  /** What is drawn in the place of some of those: a summary or a plan. */
  readonly standIns: ReadonlyMap<Content, () => unknown>;
  /** What comes before the answer and stands for no part of it. */
  readonly opening: { readonly turnId: string; render(): unknown } | undefined;
  /** The answer so far ends with a summary, which itself shows that work goes on. */
  readonly showsProgress: boolean;
}

/** Numbers an answer's sources. It loads only for a chat that has some. */
export interface Citations {
  cite(answer: readonly TurnView[], options: TranscriptOptions): Cited | undefined;
  citedText(reply: readonly ChatMessage[]): string;
}

/** The citations of one answer. */
export interface Cited {
  /** The marks in the text that these parts make up. */
  marksIn(parts: readonly TextContent[]): Mark[];
  renderSources(): unknown;
}

export type ProseOptions = Pick<TranscriptOptions, 'locale' | 'imageOrigins' | 'renderPiece'>;

/** Draws Markdown. It loads late, so templates are handed it and do not import it. */
export interface Prose {
  renderProse(
    text: string,
    streaming: boolean,
    options: ProseOptions,
    ownCode?: MarkdownOptions['renderCode'],
    marks?: readonly Mark[],
  ): unknown;
  atOnce(draw: () => void): void;
  preloadFor(text: string): void;
  labelsIn(locale: Locale): MarkdownOptions['labels'];
  imageTemplate(href: string, title: string, text: string, view: View): unknown;
}

/** Draws all that is not text. It loads late too. */
export interface Blocks {
  readonly memoryMarks: typeof memoryMarks;
  readonly refusedFiles: typeof refusedFiles;
  renderBlock(part: Content, context: TurnContext, message: ChatMessage): unknown;
  codeRendererFor(message: ChatMessage, context: TurnContext): MarkdownOptions['renderCode'];
  renderAvatar(author: Author): unknown;
  renderLost(memory: MemoryMarks | undefined, locale: Locale): unknown;
  renderNewlyLost(memory: MemoryMarks | undefined, locale: Locale): unknown;
  renderLeftOut(files: readonly FileContent[] | undefined, locale: Locale): unknown;
}

/** Draws what the host has asked for: renderers, forms, actions and follow-ups. */
export interface Views {
  readonly drawsCode: boolean;
  readonly answers: {
    renderForm(request: ApprovalRequestContent, context: TurnContext): unknown;
    reasonFor(
      request: ApprovalRequestContent,
      context: TurnContext,
    ): { get(): string; set(text: string): void };
    /** Call as the visitor answers in this list. */
    note(
      request: ApprovalRequestContent,
      context: TurnContext,
      given: 'approved' | 'rejected',
    ): void;
    /** Names the words for what the visitor should know beside a request or its outcome. */
    cautionFor(
      request: ApprovalRequestContent,
      context: TurnContext,
    ): 'ranBefore' | 'mayHaveRunBefore' | 'answeredElsewhere' | undefined;
  };
  draws(block: Block): boolean;
  renderBlock(block: Block, message: ChatMessage, context: TurnContext): unknown;
  /** The host's own view of an error, or else the `notice`. */
  renderError(block: ErrorBlock, context: TurnContext, notice: unknown): unknown;
  leavesControlsTo(name: string, isQuestion: boolean): boolean;
  renderActions(answer: readonly TurnView[]): unknown;
  renderFollowUps(locale: Locale): unknown;
}
