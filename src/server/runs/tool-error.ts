import type { Logger } from '../../model/policy.js';

/** What a server's tool throws to give its message to the model and the visitor. */
export class ToolError extends Error {
  override readonly name = 'ToolError';
}

/** Any other error may hold a secret of the server's, so only the log has it. */
export function toToolError(error: unknown, toolName: string, logger: Logger): ToolError {
  if (error instanceof ToolError) return error;
  logger.warn(`The tool ${toolName} failed.`, error);
  return new ToolError('The tool failed.');
}
