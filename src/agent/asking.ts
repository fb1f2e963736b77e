import { untilAborted } from '../model/abort.js';
import type { OfferedTool } from '../model/client.js';
import { contentsOf, type ApprovalRequestContent, type ToolCallContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import { createId } from '../model/ids.js';
import type { Turn } from '../model/turn.js';
import { whyRefused, whyRefusedQuickly } from '../schema/arguments.js';
import { titlesOf } from '../schema/titles.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { failure } from './closing-message.js';
import type { AgentSettings } from './commands.js';
import { readSnapshot } from './snapshot.js';
import { callName, note } from './work.js';

/** How long a run waits to hear whether a call needs approval, and how often it asks. */
const VERDICT_WAIT_MS = 5000;
const VERDICT_ASK_MS = 250;

const MALFORMED = 'The tool was not run, since its arguments are not valid JSON.';

/**
 * What the visitor is to be asked before the open turn's calls have results. A call whose
 * arguments do not fit its tool gets its result here, so nobody is asked and no page runs it.
 */
export async function requestsFor(
  store: ThreadStore,
  { agentId, tools = [], pageTools }: AgentSettings,
  calls: readonly ToolCallContent[],
  signal: AbortSignal,
): Promise<ApprovalRequestContent[]> {
  const requests = calls.map(async (call) => {
    const tool = tools.find(({ name }) => name === call.name);
    const check = pageTools?.includes(call.name) ? whyRefusedQuickly : whyRefused;
    const reason = check(tool?.parameters, call.arguments);
    if (reason) await refuse(store, call, reason);
    if (reason || (!tool?.needsApproval && !tool?.responseSchema)) return [];
    return tool.canWaive && (await isWaived(store, agentId, call, signal))
      ? []
      : toRequest(call, tool);
  });
  return (await Promise.all(requests)).flat();
}

/**
 * Refuses the calls whose arguments never became JSON though the reply ended well, so that the model
 * can try again. Gives them as whole calls, since only those can have a result.
 */
export async function refuseMalformed(store: ThreadStore, turn: Turn): Promise<ToolCallContent[]> {
  const hasEndedWell = ['tool-calls', 'stop'].includes(turn.finishReason ?? 'stop');
  const calls = contentsOf(hasEndedWell ? turn.output : [], 'tool-call').filter(
    ({ incomplete, serverRun, subagentId }) => incomplete && !serverRun && !subagentId,
  );
  for (const call of calls) await refuse(store, call, MALFORMED);
  return calls.map(({ incomplete, ...call }) => call);
}

async function refuse(store: ThreadStore, call: ToolCallContent, reason: string): Promise<void> {
  const { epoch, open } = await readSnapshot(store);
  // The thread may have been deleted meanwhile, and the turn with it.
  if (open) await note(store, epoch, callName(open.id, call.callId), failure(call, reason));
}

/** It holds all that is shown, since whatever draws it may not have the tool. */
function toRequest(
  { callId, name, arguments: input }: ToolCallContent,
  { title, parameters, responseSchema }: OfferedTool,
): ApprovalRequestContent {
  return defined({
    ...{ type: 'approval-request', approvalId: callId, callId, name, arguments: input },
    ...{ title, responseSchema, pageTool: true },
    labels: titlesOf(parameters),
  } as const);
}

/** A function cannot cross to the worker, so a live page calls it. With none, the visitor is asked. */
async function isWaived(
  store: ThreadStore,
  agentId: string,
  call: ToolCallContent,
  signal: AbortSignal,
): Promise<boolean | undefined> {
  const askId = createId();
  let unlisten!: () => void;
  const verdict = new Promise<boolean>((resolve) => {
    unlisten = store.listen((notice) => {
      if (notice.type === 'verdict' && notice.askId === askId) resolve(notice.isWaived);
    });
  });
  const ask = () => store.post({ type: 'need-verdict', agentId, askId, call });
  const timer = setInterval(ask, VERDICT_ASK_MS);
  ask();
  const patience = AbortSignal.timeout(VERDICT_WAIT_MS);
  const answer = await untilAborted(untilAborted(verdict, patience), signal);
  clearInterval(timer);
  unlisten();
  return answer;
}
