// A question as a form. A page with script, a page without, and MCP's elicitation all draw this.
import { html, nothing } from 'lit';
import type { ApprovalRequestContent } from '../../model/content.js';
import { defaultEntries } from '../../schema/entries.js';
import { fieldsOf, labelFor, type Entries, type Field } from '../../schema/fields.js';
import { joinParts } from '../../schema/moments.js';
import { fieldName } from '../agent-form-boundary/fields.js';
import { QUESTION_STRINGS } from '../localize/english/questions.js';
import type { Locale } from '../localize/locale.js';
import { NO_FIELD, type Problems } from './check.js';
import { renderField } from './controls.js';

export type Question = Pick<
  ApprovalRequestContent,
  'approvalId' | 'name' | 'title' | 'message' | 'responseSchema'
>;

/** How far the visitor has come with a form. */
export interface Filling {
  readonly entries?: Entries | undefined;
  readonly problems?: Problems | undefined;
  /** The question is still arriving, so it cannot be answered yet. */
  readonly isEarly?: boolean | undefined;
  /** Script draws it in the visitor's browser, which knows their time zone. */
  readonly isLive?: boolean | undefined;
}

/** What a form holds, given the values that it has under each name. */
export function entriesIn(
  approvalId: string,
  fields: readonly Field[],
  valuesOf: (name: string) => readonly string[],
): Entries {
  return fields.map(({ kind }, index) => {
    const name = fieldName(approvalId, index);
    if (kind !== 'date' && kind !== 'date-time') return valuesOf(name);
    const part = (which: string) => valuesOf(`${name}:${which}`)[0] ?? '';
    return [
      joinParts({ year: part('year'), month: part('month'), day: part('day'), time: part('time') }),
    ];
  });
}

/** Its buttons submit whichever form it is in, as `respond:<id>` or `reject:<id>`. */
export function renderQuestion(question: Question, filling: Filling, locale: Locale) {
  const { approvalId, name, title, message, responseSchema = {} } = question;
  const words = locale.words(QUESTION_STRINGS);
  const fields = fieldsOf(responseSchema);
  const { problems, isEarly, isLive } = filling;
  const entries = filling.entries ?? defaultEntries(fields ?? [], isLive ? 'local' : 'utc');
  const renderMembers = (group?: Field): unknown =>
    fields?.map((field, index) => {
      if (field.parent !== group) return nothing;
      const state = { entered: entries[index] ?? [], problem: problems?.get(index), isLive };
      const members = field.kind === 'group' && renderMembers(field);
      return renderField(field, { ...state, name: fieldName(approvalId, index) }, locale, members);
    });
  // Boxes that are all unticked post nothing, and so would look like a form that was never shown.
  const mark = html`<input type="hidden" name=${fieldName(approvalId, NO_FIELD)} />`;
  const heading = title ?? message ?? labelFor(name);
  const problem = fields ? problems?.get(NO_FIELD) : words.cannotDraw;
  const button = (action: string, label: string, kind: string) =>
    html`<button
      type="submit"
      class="button ${kind}"
      part="button ${action}"
      name="BlockAction"
      value="${action}:${approvalId}"
      formnovalidate
    >
      ${label}
    </button>`;
  return html`<div class="card approval" part="approval form">
    <fieldset class="asking" aria-label=${heading} ?disabled=${isEarly}>
      <strong class="spoken"><bdi>${heading}</bdi></strong>
      ${title && message ? html`<span class="spoken" dir="auto">${message}</span>` : nothing}
      ${isLive ? nothing : mark}${renderMembers()}
      ${problem ? html`<small class="problem" part="problem" role="alert">${problem}</small>` : nothing}
      <div class="choices">
        ${fields ? button('respond', words.submit, 'primary') : nothing}
        ${button('reject', words.decline, '')}
      </div>
    </fieldset>
  </div>`;
}
