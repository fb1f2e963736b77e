import type { ThreadSnapshot } from '../agent/snapshot.js';
import { confirmationsOf } from '../agent/work.js';
import type { Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { Facts } from './facts.js';

/**
 * A snapshot as it is shown. On another page than its question's, a call that would run asks the
 * visitor first. That request is never stored, since a tab in the right place needs none.
 */
export function withConfirmations(snapshot: ThreadSnapshot, facts: Facts): ThreadSnapshot {
  const { work, leaf, turns } = snapshot;
  const { awayFrom, setup } = facts;
  const isAway = awayFrom !== undefined;
  const askedAt = awayFrom || undefined;
  const answered = work?.approvals.filter(({ elsewhere }) => elsewhere) ?? [];
  if (!work || !leaf || (!isAway && answered.length === 0)) return snapshot;

  const tiedTool = (name: string) =>
    isAway ? setup.tools?.find((tool) => tool.name === name && tool.isTied) : undefined;
  const unanswered = confirmationsOf(work).flatMap((request) => {
    const tool = tiedTool(request.name);
    return tool
      ? defined({ ...request, title: tool.title, askedAt, parameters: tool.parameters?.() })
      : [];
  });
  // A call that asks anyway says as well that the page has changed.
  const mark = <T extends Content>(part: T): T =>
    part.type === 'approval-request' && part.pageTool && tiedTool(part.name)
      ? { ...part, elsewhere: true, ...(askedAt && { askedAt }) }
      : part;
  const output = leaf.output.map((message) => {
    const requests = [...answered, ...unanswered].filter(({ callId }) =>
      message.contents.some((part) => part.type === 'tool-call' && part.callId === callId),
    );
    return { ...message, contents: [...message.contents.map(mark), ...requests] };
  });
  const shown = { ...leaf, output };
  return {
    ...snapshot,
    leaf: shown,
    turns: turns.map((view) => (view.turn === leaf ? { ...view, turn: shown } : view)),
    work: { ...work, approvals: [...work.approvals.map(mark), ...unanswered] },
  };
}
