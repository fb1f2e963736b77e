/// <reference lib="esnext.disposable" preserve="true" />
// What the page and core entries both export.
export { ThreadRunGuard, type ThreadRunGuardOptions } from '../guard/thread-run-guard.js';
export type {
  AgentDefinition,
  ChatThread,
  ChatThreadInit,
  ChatThreadSummary,
  ExportOptions,
  IChatThreadRepository,
  ImportOptions,
  ImportResult,
  SkippedThread,
  ListOptions,
  RepositoryOptions,
  RetentionOptions,
  UnsyncedThread,
  SearchHit,
  SearchOptions,
  SearchProgress,
  StorageUsage,
  ThreadPage,
  TransferProgress,
  Watermarks,
} from '../model/repository.js';
export type { IThreadRunGuard, Lease, RunLease } from '../model/run-guard.js';
export type { ChatChannel, IConversationThread } from '../model/thread.js';
export type { Omissions, OmittedFile, Turn } from '../model/turn.js';
export type { RemoteAdapter, SyncRequest, SyncResponse } from '../remote/adapter.js';
export { keyProtector, passphraseProtector } from '../storage/policy/protectors.js';
export { createRedactor } from '../storage/policy/redaction.js';
export { ChatThreadRepository } from '../storage/repository/chat-thread-repository.js';
export { MemoryThreadRepository } from '../storage/repository/memory-thread-repository.js';
