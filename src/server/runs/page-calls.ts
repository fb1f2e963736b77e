// A call to one of a page's tools runs in whichever page claims it first, on any device.
import type { GuardedThread } from '../../agent/admission.js';
import { openWorkOf, readSnapshot } from '../../agent/snapshot.js';
import { isApproved, isUndecided, workPrefix } from '../../agent/work.js';
import { withLease } from '../../guard/with-lease.js';
import type { DataContent, ToolCallContent, ToolResultContent } from '../../model/content.js';
import { createId } from '../../model/ids.js';
import type { ChatMessage } from '../../model/message.js';
import { CLAIM_MS } from '../../remote/run-wire.js';
import type { Body } from '../../storage/codec.js';

export interface PageCall {
  readonly turnId: string;
  readonly callId: string;
  /** Made up by the page, so that it can repeat and renew its claim. */
  readonly claimId: string;
}

type Claim = { readonly claimId: string; readonly until: number };

/** Gives the call, and its question's circumstances, if it is this page's to run. */
export function claimCall(thread: GuardedThread, call: PageCall) {
  const value: Claim = { claimId: call.claimId, until: Date.now() + CLAIM_MS };
  return change(thread, call, () => ({ value }));
}

/** Says whether the result was still wanted. */
export async function settleCall(
  thread: GuardedThread,
  call: PageCall,
  result: ToolResultContent,
  files: readonly DataContent[] = [],
) {
  const { callId } = call;
  const own = files.map(
    ({ blob, name }) => ({ type: 'data', blob, name, resultOf: callId }) as const,
  );
  const input = [{ role: 'tool', contents: [{ ...result, callId }, ...own] }] as const;
  return (await change(thread, call, (claim) => claim && { input })) !== undefined;
}

/** Whether some page is still running one of a turn's calls. */
export async function isRunningInPage({ store }: GuardedThread, turnId: string): Promise<boolean> {
  const calls = await store.readRecords(`${workPrefix(turnId)}call/`);
  return [...calls.values()].some(({ value }) => value && (value as Claim).until > Date.now());
}

async function change(
  { store, guard }: GuardedThread,
  { turnId, callId, claimId }: PageCall,
  bodyFor: (claim: Claim | undefined) => Body | undefined,
): Promise<{ call: ToolCallContent; question: ChatMessage | undefined } | undefined> {
  const { userId, threadId } = store.ref;
  // Not the thread's own lock, which a slow tool of the server's may be holding.
  const lease = await guard.acquireAsync(userId, `threadkeep:claims:${threadId}`, createId());
  return withLease(lease, async () => {
    const snapshot = await readSnapshot(store, { leafId: turnId });
    const work = openWorkOf(snapshot);
    const call = work?.calls.find((each) => each.callId === callId);
    if (!work || !call || !work.order?.pageTools?.includes(call.name)) return undefined;
    if (isUndecided(work) || !isApproved(work, call)) return undefined;
    const name = `${workPrefix(turnId)}call/${callId}`;
    const stored = (await store.decodeRecords(snapshot.records, name)).get('');
    const claim = stored?.value as Claim | undefined;
    const body = stored && claim?.claimId !== claimId ? undefined : bodyFor(claim);
    if (!body) return undefined;
    const options = { local: true, original: body.input !== undefined };
    await store.write([await store.recordEntry(snapshot.epoch, name, body, options)]);
    store.post({ type: 'changed', records: [name] });
    return { call, question: work.question };
  });
}
