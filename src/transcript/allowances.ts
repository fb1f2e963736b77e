// A visitor may allow a tool for the rest of a chat. Their stored answer is the only record of it,
// so it belongs to the branch, and goes wherever the thread goes.
import type { ToolDefinition } from '../model/client.js';
import type { ApprovalRequestContent, Content } from '../model/content.js';
import type { JsonObject } from '../model/json.js';

/** The `reason` of an approval that covers later calls too. Stored turns are known by these words. */
export const ALLOWED_FOR_CHAT = 'Allowed for the rest of the chat.';

/** A keyword of a tool's `parameters`, which reach the engine wherever that runs. */
const KEYWORD = 'threadkeep/allowance';
const ID_PREFIX = 'allowance:';

/** @param allowance Names the tool and whoever provides it. */
export const withAllowance = (parameters: JsonObject, allowance: string): JsonObject => ({
  ...parameters,
  [KEYWORD]: allowance,
});

export function allowanceOfTool(tool: ToolDefinition | undefined): string | undefined {
  const allowance = tool?.parameters?.[KEYWORD];
  return typeof allowance === 'string' ? allowance : undefined;
}

/** The tool as the model is told of it. */
export function withoutAllowance<T extends ToolDefinition>(tool: T): T {
  const { [KEYWORD]: allowance, ...parameters } = tool.parameters ?? {};
  return allowance === undefined ? tool : { ...tool, parameters };
}

/** The allowance goes in the part's id, which masking leaves alone. */
export const offering = (request: ApprovalRequestContent, allowance: string) => ({
  ...request,
  id: ID_PREFIX + allowance,
});

export const allowanceOfferedBy = ({ id, pageTool }: ApprovalRequestContent) =>
  pageTool && id?.startsWith(ID_PREFIX) ? id.slice(ID_PREFIX.length) : undefined;

export function withoutOffer(part: Content): Content {
  const { id, ...bare } = part;
  return part.type === 'approval-request' && allowanceOfferedBy(part) ? bare : part;
}

/**
 * The allowances that were given in some messages, oldest first. Some services use the same ids in
 * every turn, so an answer belongs to the latest request with its id.
 */
export function allowancesIn(
  messages: readonly { readonly contents: readonly Content[] }[],
): Set<string> {
  const offered = new Map<string, string | undefined>();
  const given = new Set<string>();
  for (const part of messages.flatMap(({ contents }) => contents)) {
    if (part.type === 'approval-request') offered.set(part.approvalId, allowanceOfferedBy(part));
    if (part.type !== 'approval-response') continue;
    const allowance = offered.get(part.approvalId);
    if (allowance && part.approved && part.reason === ALLOWED_FOR_CHAT) given.add(allowance);
  }
  return given;
}
