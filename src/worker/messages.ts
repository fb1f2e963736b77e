import type { LockedCommand, TurnPlan } from '../agent/commands.js';
import type { HeaderRecord } from '../model/client.js';
import type { ErrorInfo } from '../model/errors.js';
import type { ThreadRef } from '../model/thread.js';
import type { PortablePolicies } from '../storage/policy/portable.js';

/** A page and a worker of different releases will meet. Raise this when either side changes. */
export const MESSAGE_VERSION = 2;

export interface EngineCall {
  readonly call: 'start' | 'stopAtBackend' | 'readAhead';
  readonly plan: TurnPlan;
}

/** Work on one thread, with all that the worker needs to reach that thread. */
export interface ThreadTask {
  readonly work: EngineCall | LockedCommand;
  readonly agentId: string;
  readonly database: string;
  readonly ref: ThreadRef;
  readonly policies: PortablePolicies | undefined;
}

/** Answers a `need-headers` notice. */
export interface HeadersTask {
  readonly askId: string;
  readonly headers: HeaderRecord;
}

export type Task = ThreadTask | HeadersTask;

/** Comes with a port for the reply. Without a task it is a ping, which keeps runs alive. */
export interface WorkerRequest {
  readonly threadkeep: number;
  readonly task?: Task | undefined;
}

/** A worker of another version does nothing but say which it is. */
export interface WorkerReply {
  readonly threadkeep: number;
  /** Whether the task took effect. */
  readonly isDone?: boolean;
  readonly error?: ErrorInfo;
}
