// Reads what a post says to an approval or a question.
import { fieldName } from '../../elements/agent-form-boundary/fields.js';
import type { Locale } from '../../elements/localize/locale.js';
import { checkEntries, NO_FIELD } from '../../elements/questions/check.js';
import { entriesIn, type Filling } from '../../elements/questions/question.js';
import { MAX_REASON_LENGTH } from '../../elements/transcript/requests.js';
import type { Answer, ApprovalRequestContent } from '../../model/content.js';
import { fieldsOf } from '../../schema/fields.js';
import type { Submission } from './submission.js';

/** The button that was pressed, if it belongs to an approval or a question. */
export function buttonIn({ blockAction }: Submission) {
  const [, verb, approvalId] = /^(approve|reject|respond):(.+)$/is.exec(blockAction) ?? [];
  return verb && approvalId ? { verb: verb.toLowerCase(), approvalId } : undefined;
}

/** Gives nothing if the post is a question's form, and does not fit its schema. */
export function answerIn(
  form: Submission,
  request: ApprovalRequestContent,
  locale: Locale,
): Answer | undefined {
  const { approvalId } = request;
  if (buttonIn(form)?.verb === 'reject') {
    const [reason] = form.entered(fieldName(approvalId, 'reason'));
    return {
      approvalId,
      approved: false,
      reason: reason?.trim().slice(0, MAX_REASON_LENGTH) || undefined,
    };
  }
  if (!request.responseSchema) return { approvalId, approved: true };
  const value = check(form, request, locale)?.answer;
  return value === undefined ? undefined : { approvalId, approved: true, value };
}

/** What a post that was refused had in a question's form, and what is wrong if it submitted that. */
export function fillingIn(
  form: Submission,
  request: ApprovalRequestContent,
  locale: Locale,
): Filling {
  const { entries, problems } = check(form, request, locale) ?? {};
  if (buttonIn(form)?.approvalId === request.approvalId) return { entries, problems };
  return form.entered(fieldName(request.approvalId, NO_FIELD)).length > 0 ? { entries } : {};
}

function check(form: Submission, request: ApprovalRequestContent, locale: Locale) {
  const { approvalId, responseSchema = {} } = request;
  const fields = fieldsOf(responseSchema);
  if (!fields) return undefined;
  const entries = entriesIn(approvalId, fields, form.entered);
  return { entries, ...checkEntries(responseSchema, fields, entries, { locale, clock: 'utc' }) };
}
