import { ThreadkeepError } from '../../model/errors.js';
import type { Watermarks } from '../../model/repository.js';
import type { Body } from '../codec.js';
import { RECORDS, USER_RECORDS } from '../records.js';
import type { ThreadStore } from '../thread-store.js';
import { NAMES } from './names.js';
import type { Scope } from './scope.js';

export type Field = readonly [name: string, body: Body];

export async function renameThread(
  scope: Scope,
  userId: string,
  threadId: string,
  title: string,
  signal?: AbortSignal,
): Promise<void> {
  requireText(title, 'A title');
  const row = await scope.requireRow(userId, threadId);
  await put(await scope.unlock(userId, row), row.epoch, [[RECORDS.title, { text: title }]], signal);
}

export async function pinThread(
  scope: Scope,
  userId: string,
  threadId: string,
  value: boolean,
  signal?: AbortSignal,
): Promise<void> {
  const { epoch } = await scope.requireRow(userId, threadId);
  await put(scope.clearStore(userId, threadId), epoch, [[RECORDS.pinned, { value }]], signal);
}

export async function updateWatermarks(
  scope: Scope,
  userId: string,
  threadId: string,
  watermarks: Watermarks,
  signal?: AbortSignal,
): Promise<void> {
  const { epoch } = await scope.requireRow(userId, threadId);
  await put(scope.clearStore(userId, threadId), epoch, watermarkFields(watermarks), signal);
}

export function watermarkFields(watermarks: Watermarks = {}): Field[] {
  return (['indexing', 'summary', 'reflection'] as const)
    .map((kind): Field => [NAMES.watermark + kind, { value: watermarks[kind] }])
    .filter(([, { value }]) => value !== undefined);
}

export async function saveSessionState(
  scope: Scope,
  userId: string,
  threadId: string,
  value: string,
  signal?: AbortSignal,
): Promise<void> {
  requireText(value, 'Session state');
  const row = await scope.requireRow(userId, threadId);
  await put(await scope.unlock(userId, row), row.epoch, [[NAMES.session, { value }]], signal);
}

export async function deleteSessionState(
  scope: Scope,
  userId: string,
  threadId: string,
  signal?: AbortSignal,
): Promise<void> {
  const row = await scope.liveRow(userId, threadId);
  if (!row) return;
  // An empty record takes the state's place, so that an older copy cannot sync back.
  await put(await scope.unlock(userId, row), row.epoch, [[NAMES.session, { value: null }]], signal);
}

export async function getCurrentThread(
  scope: Scope,
  userId: string,
  agentId: string,
): Promise<string | undefined> {
  const name = RECORDS.current + agentId;
  const records = await scope.entryStore.readRecords(userId, {
    threadId: USER_RECORDS,
    prefix: name,
  });
  const record = records.find((candidate) => candidate.name === name);
  const threadId = record && (await scope.decode(userId, agentId, record)).value;
  return typeof threadId === 'string' ? threadId : undefined;
}

export function markCurrentThread(
  scope: Scope,
  userId: string,
  agentId: string,
  threadId: string | null,
): Promise<void> {
  const store = scope.clearStore(userId, USER_RECORDS);
  return store.putRecord(RECORDS.current + agentId, { value: threadId }, { local: true });
}

/** Overwrites, since erasing goes by prefix and one agent's id may begin another's. */
export function clearCurrentThread(scope: Scope, userId: string, agentId: string): Promise<void> {
  return markCurrentThread(scope, userId, agentId, null);
}

async function put(store: ThreadStore, epoch: number, fields: Field[], signal?: AbortSignal) {
  const entries = await Promise.all(
    fields.map(([name, body]) => store.recordEntry(epoch, name, body, { signal })),
  );
  signal?.throwIfAborted();
  await store.write(entries);
  store.post({ type: 'changed', records: fields.map(([name]) => name) });
}

function requireText(value: unknown, subject: string): void {
  if (typeof value !== 'string') throw new ThreadkeepError('invalid', `${subject} is a string.`);
}
