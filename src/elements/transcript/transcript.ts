import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from '../shared/repeat.js';
import type { ConversationState, TurnView } from '../../core.js';
import { contentsOf, type Content } from '../../model/content.js';
import {
  hasFailed,
  isContinuation,
  isCutShort,
  type Omissions,
  type Turn,
} from '../../model/turn.js';
import { pendingWork } from '../../transcript/pending.js';
import { describeError } from '../localize/describe-error.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { renderAnswerActions, renderQuestionActions } from './actions.js';
import { layoutOf, shareOf } from './layouts.js';
import { isQuestion, renderMessage } from './message.js';
import type { TranscriptOptions, TurnContext } from './options.js';
import { renderUnfinishedActions } from './versions.js';

export interface TranscriptState extends Pick<ConversationState, 'turns' | 'work' | 'hasNewer'> {
  /** The turns as they are stored, where `turns` holds only some of them. */
  readonly branch?: readonly Turn[] | undefined;
  /** What the branch's newest request left out, where its turn may not be among these. */
  readonly omitted?: Omissions | undefined;
}

/** The turns in view, as the answers that they make up. */
function answersIn({ turns, work, hasNewer }: TranscriptState, options: TranscriptOptions) {
  const answers: TurnContext[][] = [];
  for (const [index, view] of turns.entries()) {
    const next = turns[index + 1];
    if (index === 0 || !isContinuation(view.turn)) answers.push([]);
    answers.at(-1)!.push({ view, next, work: next || hasNewer ? undefined : work, options });
  }
  return answers.map((answer) =>
    answer.map((context, index) => {
      const isPaused = contentsOf(context.view.turn.output, 'approval-request').some(
        ({ pageTool }) => !pageTool,
      );
      return isPaused ? { ...context, later: answer.slice(index + 1) } : context;
    }),
  );
}

/** What a turn's look owes to a later one, which is not each token of its text. */
function progressOf({ view: { turn, open }, work }: TurnContext): string {
  return [turn.id, open, contentsOf(turn.output, 'tool-result').length, work?.answers.size].join();
}

/** One `.turn` for each turn. A turn is drawn again only when something that it shows changes. */
export function renderTranscript(state: TranscriptState, options: TranscriptOptions): unknown {
  const { turns } = state;
  const branch = state.branch ?? turns.map(({ turn }) => turn);
  const refused = options.blocks?.refusedFiles(branch);
  const marks = options.blocks?.memoryMarks(branch, state.omitted);
  const placed = answersIn(state, options).flatMap((contexts) => {
    const layout = layoutOf(contexts);
    return contexts.map((context) => {
      const answer = context === contexts.at(-1) ? contexts.map(({ view }) => view) : [];
      return { context, contexts, layout, answer };
    });
  });
  return repeat(
    placed,
    ({ context }) => context.view.turn.id,
    ({ context, contexts, layout, answer }) => {
      const { view, next, work } = context;
      // Of the next turn only its results matter here, not each token of its text.
      const results = next && contentsOf(next.turn.output, 'tool-result').length;
      const leftOut = refused?.get(view.turn.id);
      const memory = marks?.get(view.turn.id);
      const shown = [view, work, options, next?.turn.id, next?.open, results, leftOut?.length];
      const later = context.later?.map(progressOf).join();
      return guard(
        [...shown, later, shareOf(layout, view), JSON.stringify(memory), ...answer],
        () => {
          const soFar = contexts.slice(0, contexts.indexOf(context) + 1).map(({ view }) => view);
          const cited = options.citations?.cite(soFar, options);
          return renderTurn({ ...context, leftOut, memory, layout, cited }, answer);
        },
      );
    },
  );
}

/** @param answer The turns of the answer that ends here. None if it goes on. */
function renderTurn(context: TurnContext, answer: readonly TurnView[]) {
  const { view, work, options, layout } = context;
  const { turn, open } = view;
  const { locale, controls, blocks } = options;
  const { calls, approvals } = pendingWork(work && turn);
  const isFinished = answer.length > 0 && !open && calls.length + approvals.length === 0;
  const editing = controls?.isReadOnly ? undefined : controls;
  const last = turn.output.at(-1)?.contents.at(-1);
  const isTyping = open && !layout?.showsProgress && (last?.type !== 'text' || last.subagentId);
  return html`<div class="turn" part="turn" data-turn=${turn.id}>
    ${
      editing?.renderEditor(turn) ?? [
        turn.input.map((message) => renderMessage(message, context)),
        editing?.canBranch && turn.input.some(isQuestion)
          ? renderQuestionActions(turn, locale, editing)
          : nothing,
      ]
    }
    ${blocks?.renderNewlyLost(context.memory, locale)}
    ${layout?.opening?.turnId === turn.id ? layout.opening.render() : nothing}
    ${turn.output.map((message) => renderMessage(message, context))}
    ${answer.length > 0 ? context.cited?.renderSources() : nothing}
    ${isTyping ? html`<div class="typing" part="typing"><i></i><i></i><i></i></div>` : nothing}
    ${open ? nothing : renderEnding(context)}
    ${controls && isFinished ? renderAnswerActions(view, answer, options, controls) : open ? nothing : renderUnfinishedActions(answer, options)}
    ${blocks?.renderLost(context.memory, locale)}
  </div>`;
}

const UNEXPLAINED = { error: { code: 'unknown' }, interrupted: { code: 'cut-short' } } as const;

const isBlank = (part: Content) => part.type === 'text' && !part.text.trim();

/** Says why a reply ended, unless it simply finished. */
function renderEnding(context: TurnContext) {
  const { view, work, options, leftOut } = context;
  const { turn } = view;
  const { locale, controls, blocks } = options;
  const words = locale.words(CHAT_STRINGS);
  const { finishReason = 'stop' } = turn;
  const isAsked = turn.input.some(isQuestion);
  const isUnanswered = isAsked && turn.output.every(({ contents }) => contents.every(isBlank));
  const endings: Partial<Record<typeof finishReason, string | undefined>> = {
    // What follows may be the reply, as when a person writes it.
    stop: turn.finishReason && work && isUnanswered ? words.noReply : undefined,
    stopped: words.stopped,
    length: words.tooLong,
    'content-filter': words.filtered,
  };
  const error = turn.error ?? UNEXPLAINED[finishReason === 'error' ? 'error' : 'interrupted'];
  const ending = hasFailed(turn) ? describeError(error, locale) : endings[finishReason];
  // Asking an earlier question again makes a new version, and what followed it stays in the old one.
  const mayGoBack = isAsked && hasFailed(turn) && controls?.canBranch && !controls.isBusy;
  const canRetry = controls && !controls.isReadOnly && (work ? turn.input.length > 0 : mayGoBack);
  if (!ending) return nothing;
  const retry = async () =>
    (work && isCutShort(turn)) || !controls?.canBranch
      ? controls?.conversation.retry()
      : controls.conversation.regenerate(turn.id);
  const notice = html`<div class="notice ${finishReason}" part="notice">
    <div>
      <div class="spoken" dir="auto">${ending}</div>
      ${blocks?.renderLeftOut(leftOut, locale)}
    </div>
    ${
      canRetry
        ? html`<button type="button" class="button" part="button retry" @click=${retry}>
            ${words.retry}
          </button>`
        : nothing
    }
  </div>`;
  if (!hasFailed || !controls?.views) return notice;
  const block = { type: 'error', name: '', error, text: ending, retry } as const;
  return controls.views.renderError({ ...block, canRetry: Boolean(canRetry) }, context, notice);
}
