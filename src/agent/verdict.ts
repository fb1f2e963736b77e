import type { Tool } from '../model/client.js';
import { parseArguments } from '../model/tool-schema.js';
import type { NoticeBody } from '../storage/notices.js';
import type { ThreadStore } from '../storage/thread-store.js';

export type VerdictAsk = Extract<NoticeBody, { type: 'need-verdict' }>;

/** The asks that are being answered. A run repeats each until it has been. */
const underWay = new Set<string>();

/** Calls a tool's `needsApproval` for the run that has asked. If it throws, so does this. */
export async function giveVerdict(
  store: ThreadStore,
  { askId, call }: VerdictAsk,
  tools: readonly Tool[] = [],
): Promise<void> {
  const tool = tools.find(({ name }) => name === call.name);
  if (typeof tool?.needsApproval !== 'function' || underWay.has(askId)) return;
  underWay.add(askId);
  let isWaived = false;
  try {
    const { value, faults } = await parseArguments(tool, call.arguments);
    // A function that forgets to return must not let a call through.
    isWaived = !faults && (await tool.needsApproval(value)) === false;
  } finally {
    store.post({ type: 'verdict', askId, isWaived });
    underWay.delete(askId);
  }
}
