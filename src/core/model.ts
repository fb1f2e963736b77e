// What the page, core and worker entries all export.
export type {
  ChatClient,
  ChatRequest,
  HeaderRecord,
  HeaderSource,
  RejoinOptions,
  RunRef,
  StreamOptions,
  Tool,
  ToolContext,
  ToolDefinition,
} from '../model/client.js';
export {
  textOf,
  type ApprovalRequestContent,
  type ApprovalResponseContent,
  type CitationContent,
  type Content,
  type CustomContent,
  type DataContent,
  type ReasoningContent,
  type TextContent,
  type ToolCallContent,
  type ToolResultContent,
  type UriContent,
} from '../model/content.js';
export {
  ThreadkeepError,
  type ErrorAnswer,
  type ErrorCode,
  type ErrorInfo,
} from '../model/errors.js';
export type {
  ChatHistory,
  HistoryHit,
  HistoryMessage,
  HistoryPage,
  HistoryRequest,
  HistoryThread,
} from '../model/history.js';
export type { JsonObject, JsonValue, MaybePromise } from '../model/json.js';
export type {
  Author,
  ChatMessage,
  ChatResponseUpdate,
  FinishReason,
  Role,
  TransientData,
  Usage,
} from '../model/message.js';
export type { IContentProtector, IRedactionService, Logger, Sealed } from '../model/policy.js';
export type { Upload, UploadContext, UploadState } from '../model/upload.js';
export type {
  Exchange,
  Protocol,
  ProtocolService,
  Route,
  RunPosition,
  Runs,
  Socket,
  StreamAddress,
  Talk,
} from '../protocols/protocol.js';
export type { RedactorOptions } from '../storage/policy/redactor-options.js';
export type { StandardSchema, ToolSchema } from '../model/tool-schema.js';
export { defineTool, type ArgumentsOf, type TypedTool } from '../model/typed-tool.js';
