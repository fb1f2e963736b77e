import type { CSSResult } from 'lit';
import { RESTORING, type WorkState } from '../../core.js';
import type { ApprovalRequestContent } from '../../model/content.js';
import type { Turn } from '../../model/turn.js';
import * as citations from '../citations/citations.js';
import { renderQuestion, type Filling } from '../questions/question.js';
import { questionStyles } from '../questions/question.styles.js';
import { themeStyles } from '../shared/theme.styles.js';
import { createTimeline, styles as timelineStyles } from '../timeline/timeline.js';
import * as blocks from './blocks.js';
import type { TranscriptOptions } from './options.js';
import * as prose from './prose.js';
import { renderTranscript, type TranscriptState } from './transcript.js';
import { transcriptStyles } from './transcript.styles.js';

export interface StaticOptions extends Pick<
  TranscriptOptions,
  'locale' | 'imageOrigins' | 'titleOf'
> {
  readonly fileUrl: NonNullable<TranscriptOptions['fileUrl']>;
  /** What has been decided and run since the last turn. */
  readonly work?: WorkState;
  /** The turn whose reply is still arriving. */
  readonly openId?: string | undefined;
  /** The branch goes on after these turns, so nothing in them can be answered. */
  readonly hasNewer?: boolean;
  /** What a post had in each question's form. */
  readonly fillingOf?: ((question: ApprovalRequestContent) => Filling) | undefined;
  readonly branch?: TranscriptState['branch'];
}

/** For a wrapper of class `threadkeep`. In light DOM, put them inside an `@scope` rule. */
export const staticStyles: readonly CSSResult[] = [
  themeStyles,
  transcriptStyles,
  prose.styles,
  blocks.styles,
  timelineStyles,
  citations.styles,
  questionStyles,
];

/** The transcript for a page with no script. Inside a form, its approvals submit that form. */
export function renderStaticTranscript(
  turns: readonly Turn[],
  { work = RESTORING.work, openId, hasNewer = false, branch, fillingOf, ...options }: StaticOptions,
): unknown {
  const views = turns.map((turn) => ({ turn, versions: [turn.id], open: turn.id === openId }));
  const renderForm: TranscriptOptions['renderForm'] = (request, { view }) =>
    renderQuestion(request, { ...fillingOf?.(request), isEarly: view.open }, options.locale);
  return renderTranscript(
    { turns: views, work, hasNewer, branch },
    { ...options, prose, blocks, citations, timeline: createTimeline(), renderForm },
  );
}
