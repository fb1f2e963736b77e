import { openWorkOf, readSnapshot } from '../../agent/snapshot.js';
import type { StateEdit } from '../../agent/state-edit.js';
import { callTool, partsOfOutcome, type FindTool } from '../../agent/tools.js';
import { TurnState } from '../../agent/turn-state.js';
import { isApproved, isUndecided, originOf } from '../../agent/work.js';
import { untilAborted } from '../../model/abort.js';
import type { Tool } from '../../model/client.js';
import { contentsOf } from '../../model/content.js';
import { hasCode } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import { CLAIM_MS } from '../../remote/run-wire.js';
import { fromWirePayload } from '../../remote/wire.js';
import { unpack } from '../../storage/codec.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import type { ServerLine } from './server-line.js';

interface PageTools {
  readonly findTool: FindTool;
  readonly saveState: (edit: StateEdit) => Promise<void>;
}

/** Runs those of a turn's calls that this page has the tool for, and that the server lets it claim. */
export async function runPageCalls(
  line: ServerLine,
  store: ThreadStore,
  turnId: string,
  { findTool, saveState }: PageTools,
): Promise<void> {
  const snapshot = await readSnapshot(store, { leafId: turnId });
  const work = openWorkOf(snapshot);
  if (!snapshot.leaf || !work || isUndecided(work)) return;
  const state = new TurnState(store, snapshot.leaf, snapshot.stateEdits, saveState);
  const runs = work.calls.map(async (call) => {
    const isPages = work.order?.pageTools?.includes(call.name);
    const tool = isPages ? findTool(call.name, originOf(work, call)) : undefined;
    const isFree = !work.claims.has(call.callId) && isApproved(work, call);
    if (tool && isFree)
      await run(line, store, { turnId, callId: call.callId, claimId: createId() }, tool, state);
  });
  await Promise.all(runs).finally(() => state.close());
}

async function run(
  line: ServerLine,
  store: ThreadStore,
  claim: { turnId: string; callId: string; claimId: string },
  tool: Tool,
  state: TurnState,
): Promise<void> {
  const { payload } = await line.send(store, { type: 'claim', ...claim });
  const { input = [], output = [] } = payload ? unpack(fromWirePayload(payload)) : {};
  const [call] = contentsOf(output, 'tool-call');
  if (!call) return;
  const controller = new AbortController();
  const { signal } = controller;
  // A turn that follows, as after Stop, has no more use for the result.
  const unlisten = store.listen(
    (notice) => 'turn' in notice && notice.turn.parentId === claim.turnId && controller.abort(),
  );
  const renew = () =>
    line.send(store, { type: 'claim', ...claim }).then(
      ({ isDone }) => isDone || controller.abort(),
      // The next one may get through in time.
      () => undefined,
    );
  const renewal = setInterval(() => void renew(), CLAIM_MS / 3);
  try {
    const scope = { context: input[0]?.context, state };
    const result = await untilAborted(callTool(store, tool, call, scope, signal), signal);
    if (!result) return;
    const payload = await line.seal(store, {
      input: [{ role: 'tool', contents: partsOfOutcome(result) }],
    });
    // The tool has run, so its result is worth waiting out a lost connection for.
    for (const until = Date.now() + CLAIM_MS; !signal.aborted;) {
      try {
        return void (await line.send(store, { type: 'result', ...claim, payload }));
      } catch (error) {
        if (!hasCode(error, 'network') || Date.now() > until) throw error;
      }
    }
  } finally {
    unlisten();
    clearInterval(renewal);
  }
}
