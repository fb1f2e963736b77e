import type { ToolDefinition } from '../model/client.js';
import type { ApprovalRequestContent } from '../model/content.js';
import type { Turn } from '../model/turn.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { allowanceOfTool, allowancesIn, offering } from '../transcript/allowances.js';
import { walkBack } from './walk-back.js';

/** Drops the requests for tools that the branch allows, and lets the visitor allow the others. */
export async function applyAllowances(
  store: ThreadStore,
  turn: Turn,
  tools: readonly ToolDefinition[],
  requests: readonly ApprovalRequestContent[],
): Promise<ApprovalRequestContent[]> {
  const allowances = requests.map(({ name }) =>
    allowanceOfTool(tools.find((tool) => tool.name === name)),
  );
  const missing = new Set(allowances.filter((allowance) => allowance !== undefined));
  if (missing.size === 0) return [...requests];
  let answers = turn.input;
  for await (const { input, output } of walkBack(store, turn.parentId)) {
    for (const given of allowancesIn([...output, ...answers])) missing.delete(given);
    if (missing.size === 0) break;
    answers = input;
  }
  return requests.flatMap((request, index) => {
    const allowance = allowances[index];
    if (allowance === undefined) return request;
    return missing.has(allowance) ? offering(request, allowance) : [];
  });
}
