// The inner elements' parts, which `<agent-chat>` exports under the same names.

export const THREAD_PARTS =
  'new-thread, search, group, thread, current-thread, hit, menu, transfer, report, button, ' +
  'icon-button, thread-sign';

export const MESSAGE_PARTS =
  'scroller, turn, message, question, answer, question-text, answer-text, author, typing, ' +
  'notice, queued, reasoning, tool, approval, sources, image, file, editor, actions, usage, ' +
  'version, button, retry, newest, approve, reject, icon-button, step, jump, link, table, code-block,' +
  ' code-header, code-copy, code, load-image, avatar, values, reason, form, field, problem, ' +
  'respond, follow-up, action, allow, memory, memory-start, work, work-summary, timeline, ' +
  'work-step, subagent, subagent-text, failure, needs-page, plan, plan-item, citation, ' +
  'citation-card, quotation, quote';

export const INPUT_PARTS =
  'composer, textarea, attachment, progress, retry, refusal, icon-button, attach, dictate, send, ' +
  'stop, controls, control, picker, select, switch, checked, triggers, trigger-item, quotation';
