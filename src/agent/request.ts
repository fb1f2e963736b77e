import type { ChatRequest } from '../model/client.js';
import { defined } from '../model/defined.js';
import type { JsonObject } from '../model/json.js';
import { isCutShort, type Omissions, type Turn } from '../model/turn.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { withoutAllowance } from '../transcript/allowances.js';
import { readStateEdits, stateAfter, withEditOf } from './agent-state.js';
import type { AgentSettings, Opening, TurnPlan } from './commands.js';
import {
  DEFAULT_HISTORY_BUDGET,
  toRequestMessages,
  withoutAsides,
  withoutRefusedFiles,
} from './history.js';
import { withLostResults } from './lost-results.js';
import { fitHistory, type FittedHistory } from './omissions.js';
import { questionIn } from './question.js';
import { readSnapshot } from './snapshot.js';
import { walkBack } from './walk-back.js';

/** A request with the engine's note, which travels in it through the host's `beforeSend`. */
export interface NotedRequest extends ChatRequest {
  readonly memory?: {
    readonly omitted: Omissions;
    /** The message that the request was built to begin with. */
    readonly firstId: string | undefined;
  };
}

/** The request for a turn, from the branch that leads to it. */
export async function buildRequest(
  store: ThreadStore,
  {
    turnId,
    parentId,
    input,
    regenerate,
    replacesId,
    question,
  }: Opening & Pick<TurnPlan, 'question'>,
  settings: AgentSettings,
  { wholeHistory = false } = {},
): Promise<NotedRequest> {
  const { instructions, stateful, tools = [] } = settings;
  const current: Turn = { id: turnId, parentId, at: 0, input, output: [] };
  const recent = stateful && !wholeHistory ? await readSinceKnown(store, parentId) : undefined;
  const budget = settings.historyBudget ?? DEFAULT_HISTORY_BUDGET;
  const fit = async (): Promise<FittedHistory> =>
    recent
      ? { turns: [...withoutRefusedFiles(recent), current] }
      : fitHistory(walkBack(store, parentId), current, budget);
  const { turns, omitted } = await fit();
  const earlier = turns.length > 1 ? turns.slice(0, -1) : await store.readBranch(parentId, 1);
  const [replaced] = await store.readBranch(replacesId ?? null, 1);
  const edits = withEditOf(replaced, await readStateEdits(store, earlier.at(-1)));
  const messages = toRequestMessages(turns, recent ? 1 : 0);
  // A backend that keeps the history may give its model more than the request holds.
  const isOnlyMemory = !stateful && !settings.isBackendOwned && budget > 0;
  return defined({
    threadId: store.ref.threadId,
    turnId,
    messages,
    memory: omitted && isOnlyMemory ? { omitted, firstId: messages[0]?.id } : undefined,
    conversationId: recent?.[0]?.conversationId,
    state: stateAfter(earlier, edits),
    changedState: edits.get(parentId ?? '')?.state as JsonObject | undefined,
    tools: tools.map(withoutAllowance),
    context: question?.context,
    options: question?.options,
    ...withOptions(settings, question?.options),
    instructions,
    stateful,
    regenerate,
    replaced:
      replaced &&
      defined({
        output: withLostResults(replaced, earlier.at(-1)?.output ?? []).output,
        finishReason: replaced.finishReason,
      }),
    isRemembered: !isOnlyMemory || undefined,
    ...(settings.isBackendOwned && {
      replacesMessageId: questionIdOf(replaced),
      ...(await readVersion(store, parentId, replaced)),
    }),
  });
}

const questionIdOf = (turn: Turn | undefined) => turn && questionIn(turn.input)?.id;

/** Where the version in view leaves what a backend is sure to hold. */
async function readVersion(store: ThreadStore, leafId: string | null, replaced: Turn | undefined) {
  let unsure = replaced && isCutShort(replaced) ? replaced : undefined;
  let followsMessageId: string | undefined;
  for await (const turn of walkBack(store, leafId)) {
    followsMessageId = lastKeptIn(turn)?.id;
    if (followsMessageId) break;
    unsure = turn;
  }
  if (!unsure) return { followsMessageId };
  const { childIds } = await readSnapshot(store, { leafId: unsure.parentId });
  const versions = (await Promise.all(childIds.map((id) => store.readBranch(id, 1)))).flat();
  const ids = versions.flatMap((turn) => questionIdOf(turn) ?? []);
  return { followsMessageId, supersededIds: ids.filter((id) => id !== questionIdOf(unsure)) };
}

/** A backend may lack a reply that was cut short, and a question that got no reply at all. */
function lastKeptIn(turn: Turn) {
  const { input, output } = withoutAsides(turn);
  return [...(turn.output.length > 0 ? input : []), ...(isCutShort(turn) ? [] : output)].findLast(
    ({ role, contents }) => role !== 'tool' && contents.some((part) => !('approvalId' in part)),
  );
}

function withOptions({ model, body, ignoresOptions }: AgentSettings, options: JsonObject = {}) {
  const { model: chosen, ...fields } = ignoresOptions ? ({} as JsonObject) : options;
  return {
    model: typeof chosen === 'string' ? chosen : model,
    body: Object.keys(fields).length > 0 ? { ...body, ...fields } : body,
  };
}

/** The latest turn that the service gave an id for, and those after it. */
async function readSinceKnown(
  store: ThreadStore,
  leafId: string | null,
): Promise<Turn[] | undefined> {
  const turns: Turn[] = [];
  for await (const turn of walkBack(store, leafId)) {
    turns.push(turn);
    if (turn.conversationId !== undefined) return turns.reverse();
  }
  return undefined;
}
