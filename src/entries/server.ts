export type { FrameOptions } from '../frame/messages.js';
export { ThreadRunGuard } from '../guard/thread-run-guard.js';
export { ThreadkeepError } from '../model/errors.js';
export type { IChatThreadRepository, RepositoryOptions } from '../model/repository.js';
export type { IThreadRunGuard } from '../model/run-guard.js';
export { defineTool } from '../model/typed-tool.js';
export { FileSessionIndexCoordinator } from '../server/files/coordinator.js';
export type { FileRepositoryOptions } from '../server/files/file-repository.js';
export { createFormHandler, type FormHandler } from '../server/form/form-handler.js';
export type { FormAgent, FormHandlerOptions, FormPageParts } from '../server/form/options.js';
export { framePage, type FramePage } from '../server/frame/frame-page.js';
export type { Handler, HandlerOptions } from '../server/http.js';
export type { Identify } from '../server/identity.js';
export type { RunLimits } from '../server/limits/limits.js';
export { toNodeListener } from '../server/node-listener.js';
export { FileChatThreadRepository } from '../server/origin/file-repository.js';
export type { ServerChatThread, ServerTurn } from '../server/origin/origin.js';
export {
  PostgresChatThreadRepository,
  type PostgresRepositoryOptions,
} from '../server/postgres/postgres-repository.js';
export {
  PostgresRunGuard,
  type PostgresRunGuardOptions,
} from '../server/postgres/postgres-run-guard.js';
export { createProxyHandler, type ProxyHandlerOptions } from '../server/proxy-handler.js';
export type { EndedTurn, ServerAgent, VisitorMessage } from '../server/runs/options.js';
export { ToolError } from '../server/runs/tool-error.js';
export {
  createThreadHandler,
  type ThreadHandler,
  type ThreadHandlerOptions,
} from '../server/thread-handler.js';
