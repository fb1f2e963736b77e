// What the visitor is asked: to approve a call, or to answer a question.
import { html, nothing } from 'lit';
import { contentsOf, type ApprovalRequestContent } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { labelFor } from '../../schema/fields.js';
import { titlesOf } from '../../schema/titles.js';
import { ALLOWED_FOR_CHAT, allowanceOfferedBy } from '../../transcript/allowances.js';
import { fieldName } from '../agent-form-boundary/fields.js';
import type { Locale } from '../localize/locale.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { fill } from '../localize/locale.js';
import { CHECK, CLOSE, icon } from '../shared/icons.js';
import { containTyping, isComposing } from '../shared/text-field.js';
import type { TurnContext } from './options.js';
import { answerTo, asOwnCall, decisionOn } from './tool-view.js';
import { renderAskedElsewhere, renderValue } from './tools.js';
import { renderValues } from './values.js';

export const MAX_REASON_LENGTH = 2000;

export function renderRequest(
  request: ApprovalRequestContent,
  message: ChatMessage,
  context: TurnContext,
): unknown {
  const { controls, renderForm } = context.options;
  const views = controls?.views;
  const isQuestion = Boolean(request.responseSchema);
  const call = asOwnCall(request, context);
  const own = call && views?.renderBlock(call, message, context);
  if (views?.leavesControlsTo(request.name, isQuestion))
    return [own, renderCaution(request, context)];
  const decision = decisionOn(request, context);
  if (decision !== 'pending' && decision !== 'undecided')
    return request.pause
      ? own
      : [own, renderOutcome(request, decision, context), renderCaution(request, context)];
  if (request.pause) return controls?.isReadOnly ? own : [own, renderPause(request, context)];
  if (controls?.isReadOnly) return [own, renderUnanswered(request, context)];
  if (!isQuestion) return [own, renderApproval(request, context)];
  return [own, views ? views.answers.renderForm(request, context) : renderForm?.(request, context)];
}

const headingOf = ({ name, title, message, responseSchema }: ApprovalRequestContent) =>
  title ?? (responseSchema ? (message ?? labelFor(name)) : name);

function renderCaution(request: ApprovalRequestContent, context: TurnContext) {
  const { controls, locale } = context.options;
  const caution = controls?.views?.answers.cautionFor(request, context);
  if (!caution) return nothing;
  return html`<div class="notice caution" part="notice" role="alert">
    ${locale.words(BLOCK_STRINGS)[caution]}
  </div>`;
}

function renderPause({ approvalId }: ApprovalRequestContent, { options, view }: TurnContext) {
  return html`<div class="choices" part="approval">
    <button
      type="submit"
      class="button primary"
      part="button approve"
      name="BlockAction"
      value="approve:${approvalId}"
      formnovalidate
      ?disabled=${view.open}
      @click=${() => options.controls?.conversation.approve(approvalId)}
    >
      ${options.locale.words(BLOCK_STRINGS).continue}
    </button>
  </div>`;
}

/** A request that somebody else has to answer. */
function renderUnanswered(request: ApprovalRequestContent, { options }: TurnContext) {
  const words = options.locale.words(BLOCK_STRINGS);
  const state = request.responseSchema ? words.toolWaiting : words.toolAwaiting;
  return html`<div class="decision" part="approval">
      <small>${state}: <bdi>${headingOf(request)}</bdi></small>
    </div>
    ${request.responseSchema ? nothing : renderSubject(request, options.locale)}`;
}

/** What an approval is for. */
function renderSubject(request: ApprovalRequestContent, locale: Locale) {
  const { message, arguments: input, labels = titlesOf(request.parameters) } = request;
  return [
    message ? html`<span class="spoken" dir="auto">${message}</span>` : nothing,
    input === message ? nothing : renderValues(input, locale, { labels }),
  ];
}

function renderOutcome(
  request: ApprovalRequestContent,
  decision: 'approved' | 'rejected' | 'lapsed',
  context: TurnContext,
) {
  const { locale } = context.options;
  const { responseSchema: schema } = request;
  const { value, reason } = answerTo(request, context) ?? {};
  const words = locale.words(BLOCK_STRINGS);
  const heading = headingOf(request);
  if (decision === 'approved' && value !== undefined) {
    return html`<div class="card answered" part="approval">
      <strong>${icon(CHECK)}<bdi>${heading}</bdi></strong>
      ${renderValues(value, locale, { schema })}
    </div>`;
  }
  // The message that follows a backend's question in words is its answer, and no refusal.
  const isFollowed = context.next?.turn.input.some(({ role }) => role === 'user');
  if (isFollowed && schema?.type === 'string' && !request.pageTool)
    return html`<div dir="auto" part="approval">${heading}</div>`;
  const isAllowed = decision === 'approved' && reason === ALLOWED_FOR_CHAT;
  const refusal = schema ? words.declined : words.rejected;
  const outcome = { approved: words.approved, rejected: refusal, lapsed: words.notAnswered };
  return html`<div class="decision" part="approval">
    ${icon(decision === 'approved' ? CHECK : CLOSE)}
    <small>${isAllowed ? words.allowedForChat : outcome[decision]}: <bdi>${heading}</bdi></small>
    ${reason && !isAllowed ? html`<small><q dir="auto">${reason}</q></small>` : nothing}
  </div>`;
}

/** Its buttons submit a form where there is no script, and call the conversation where there is. */
function renderApproval(request: ApprovalRequestContent, context: TurnContext) {
  const { locale, controls } = context.options;
  const { approvalId, name, title, askedAt, arguments: input } = request;
  const words = locale.words(BLOCK_STRINGS);
  const question = fill(title ? words.approvalOf : words.approvalQuestion, { name: title ?? name });
  const answers = controls?.views?.answers;
  const reason = answers?.reasonFor(request, context);
  const answer = {
    approve: () => {
      answers?.note(request, context, 'approved');
      return controls?.conversation.approve(approvalId);
    },
    reject: () => {
      answers?.note(request, context, 'rejected');
      return controls?.conversation.reject(approvalId, reason?.get().trim() || undefined);
    },
  };
  const rejectAtEnter = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || isComposing(event) || context.view.open) return;
    event.preventDefault();
    void answer.reject();
  };
  const button = (action: keyof typeof answer) =>
    html`<button
      type="submit"
      class="button ${action === 'approve' ? 'primary' : ''}"
      part="button ${action}"
      name="BlockAction"
      value="${action}:${approvalId}"
      formnovalidate
      ?disabled=${context.view.open}
      @click=${answer[action]}
    >
      ${words[action]}
    </button>`;
  return html`<div class="card approval" part="approval" role="group" aria-label=${question}>
    <strong class="spoken">${question}</strong>
    ${request.elsewhere ? renderAskedElsewhere(askedAt, locale) : nothing}
    ${renderSubject(request, locale)}
    <details>
      <summary><small>${words.rawCall}</small></summary>
      ${renderValue(name, input)}
    </details>
    <details ?open=${Boolean(reason?.get())}>
      <summary><small>${words.addReason}</small></summary>
      <input
        class="reason"
        part="reason"
        dir="auto"
        name=${fieldName(approvalId, 'reason')}
        aria-label=${words.addReason}
        maxlength=${MAX_REASON_LENGTH}
        autocomplete="off"
        enterkeyhint="send"
        .value=${reason?.get() ?? ''}
        @focus=${({ target }: Event) => containTyping(target!)}
        @keydown=${rejectAtEnter}
        @input=${({ target }: Event) => reason?.set((target as HTMLInputElement).value)}
      />
    </details>
    ${renderCaution(request, context)}
    <div class="choices">
      ${button('approve')}${renderAllow(request, context)}${button('reject')}
    </div>
  </div>`;
}

/** The button that approves this call and every later one of its tool, where the request offers that. */
function renderAllow(request: ApprovalRequestContent, context: TurnContext) {
  const { locale, controls } = context.options;
  const allowance = allowanceOfferedBy(request);
  if (!allowance || !controls) return nothing;
  const allow = () =>
    contentsOf(context.view.turn.output, 'approval-request')
      .filter((each) => allowanceOfferedBy(each) === allowance && !answerTo(each, context))
      .map((each) => {
        controls.views?.answers.note(each, context, 'approved');
        return controls.conversation.answerApproval(each.approvalId, true, ALLOWED_FOR_CHAT);
      });
  return html`<button
    type="button"
    class="button"
    part="button allow"
    ?disabled=${context.view.open}
    @click=${allow}
  >
    ${locale.words(BLOCK_STRINGS).allowForChat}
  </button>`;
}
