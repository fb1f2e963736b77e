import type { ChatRequest } from '../model/client.js';
import { contentsOf, type Content } from '../model/content.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { withoutStaleThinking, type ThinkingRules } from './bound-thinking.js';
import {
  describeTool,
  echoOf,
  encodeInput,
  inlineFile,
  linkedFile,
  NO_RESULT,
  refusalsIn,
  type LinkedFile,
} from './encoding.js';
import { goingOn } from './going-on.js';
import { isSuspension, mastraFields } from './mastra.js';
import { isToolFile, withToolFiles } from './tool-files.js';
import { asObject, asString, stringify } from './wire.js';

export const NAME = 'ai-sdk';
/** Marks where a model call began. The first of a reply holds the server's id for the message. */
export const STEP = `${NAME}.step-start`;
/** What a visitor said in the middle of a reply. It is kept in `data`, where redaction masks it. */
export const STEERING = `${NAME}.steering-message`;

const metadataOf = (part: Content) => asObject(echoOf(part, NAME)?.providerMetadata);

export const THINKING: ThinkingRules = {
  protocol: NAME,
  isSigned: (part) => part.type === 'reasoning' && !!metadataOf(part).anthropic,
  // At first the route words a failure otherwise for the model than for the page, and puts the
  // result of an approved call after those of the other calls. Later it does neither.
  changesLater(part, { messages }) {
    const isRecent = (type: Content['type']) => contentsOf(messages.slice(-2), type).length > 0;
    const isReordered = isRecent('tool-result') && isRecent('approval-response');
    return part.type === 'tool-result' && (!!part.isError || isReordered);
  },
};

/** A tool's part gathers the call, its approval and its result, which are stored apart. */
type ToolPart = Record<string, JsonValue | undefined>;

const text = (text: string) => ({ type: 'text', text });

const file = ({ type, name, url }: LinkedFile) => ({
  type: 'file',
  mediaType: type,
  filename: name,
  url,
});

/**
 * The files of the page's tools go in a user message. A route acts on an approval only if that ends
 * the history, and one that keeps the chat would store the message as the visitor's.
 */
export function withSendableFiles(request: ChatRequest): ChatRequest {
  if (request.isRemembered) return request;
  const { messages } = request;
  const last = contentsOf(messages.slice(-1), 'approval-response').length > 0 ? -1 : Infinity;
  const earlier = withToolFiles({ ...request, messages: messages.slice(0, last) }).messages;
  return { ...request, messages: [...earlier, ...messages.slice(last)] };
}

export async function encode(given: ChatRequest): Promise<JsonObject> {
  const request = withSendableFiles(goingOn(given));
  const messages: { id: string; role: string; parts: JsonObject[]; metadata?: JsonObject }[] = [];
  const tools = new ToolParts();
  for (const message of withoutStaleThinking(request, THINKING).messages) {
    const { id = '', role, contents, context } = message;
    if (role === 'user' || role === 'system') {
      const parts = await encodeInput(message, NAME, { text, file, link: file });
      // Since version 7, a route refuses the system role unless it has opted in.
      const label = role === 'system' ? [text('[System message]')] : [];
      // Not in the body's `context`, which Mastra's route takes for messages.
      const metadata = context === undefined ? undefined : { context };
      if (parts.length > 0)
        messages.push({ id, role: 'user', parts: [...label, ...parts], metadata });
      continue;
    }
    const parts: JsonObject[] = [];
    // The route makes a result for its model from the output alone.
    for (const part of contents.filter((part) => !isToolFile(part))) {
      parts.push(
        ...(part.type === 'data'
          ? [{ ...file(await inlineFile(part)), filename: part.name, ...echoOf(part, NAME) }]
          : (encodePart(part) ?? tools.add(part))),
      );
    }
    // The route's provider refuses reasoning without what it led to.
    while (['step-start', 'reasoning'].includes(asString(parts.at(-1)?.type))) parts.pop();
    if (parts.length === 0) continue;
    // A reply that goes on after tool results is further steps of one message.
    const last = messages.at(-1);
    if (last?.role === 'assistant') {
      last.parts.push(
        ...(parts[0]?.type === 'step-start' ? [] : [{ type: 'step-start' }]),
        ...parts,
      );
    } else {
      const given = contents.map((part) => asString(echoOf(part, NAME)?.messageId)).find(Boolean);
      // Some routes give every reply the same id.
      const isTaken = messages.some((other) => other.id === (given ?? id));
      messages.push({
        id: isTaken ? `${id}-${messages.length}` : (given ?? id),
        role: 'assistant',
        parts,
      });
    }
  }
  const last = messages.at(-1);
  const continued = last?.role === 'assistant' ? last : undefined;
  tools.settle(request.messages);
  return {
    id: request.threadId,
    messages,
    // To regenerate, a route drops the last reply, and with it the results that it holds.
    trigger:
      request.regenerate && given.messages.at(-1)?.role !== 'tool'
        ? 'regenerate-message'
        : 'submit-message',
    messageId: continued?.id ?? request.replacesMessageId,
    // The route owns these three. It may choose to read them.
    model: request.model,
    system: request.instructions,
    tools:
      request.tools.length > 0
        ? Object.fromEntries(
            request.tools.map(describeTool).map(({ name, ...tool }) => [name, tool]),
          )
        : undefined,
    ...mastraFields(request),
  };
}

function encodePart(part: Content): JsonObject[] | undefined {
  const echo = echoOf(part, NAME);
  if (part.type === 'text' || part.type === 'reasoning')
    return part.text || echo ? [{ type: part.type, text: part.text, ...echo }] : [];
  if (part.type === 'uri') return [{ ...file(linkedFile(part)), filename: part.name, ...echo }];
  if (part.type === 'citation') return echo ? [echo] : [];
  if (part.type !== 'custom') return undefined;
  if (part.name === STEP) return [{ type: 'step-start' }];
  if (part.name === STEERING) return [asObject(part.data)];
  // A chunk that was kept whole.
  if (echo?.type) return [echo];
  return echo ? [{ type: `data-${part.name}`, ...echo, data: part.data }] : [];
}

class ToolParts {
  readonly #all: ToolPart[] = [];
  readonly #byCall = new Map<string | undefined, ToolPart>();
  readonly #byApproval = new Map<string, ToolPart | undefined>();

  add(part: Content): JsonObject[] {
    const { dynamic, ...echo } = echoOf(part, NAME) ?? {};
    if (part.type === 'tool-call') {
      const kind = dynamic
        ? { type: 'dynamic-tool', toolName: part.name }
        : { type: `tool-${part.name}` };
      const tool = { ...kind, toolCallId: part.callId, input: part.arguments, ...echo };
      this.#all.push(tool);
      this.#byCall.set(part.callId, tool);
      return [tool];
    }
    if (part.type === 'tool-result') {
      // Anthropic refuses a failure with no words.
      const outcome = part.isError
        ? { state: 'output-error', errorText: stringify(part.result) || NO_RESULT }
        : { state: 'output-available', output: part.result };
      Object.assign(this.#byCall.get(part.callId) ?? {}, outcome, echo);
    } else if (part.type === 'approval-request') {
      const tool = isSuspension(part) ? undefined : this.#byCall.get(part.callId);
      if (tool) tool.approval = { id: part.approvalId, ...echo };
      this.#byApproval.set(part.approvalId, tool);
    } else if (part.type === 'approval-response') {
      const tool = this.#byApproval.get(part.approvalId);
      if (tool)
        tool.approval = {
          ...asObject(tool.approval),
          approved: part.approved,
          reason: part.reason,
        };
    }
    return [];
  }

  /** The server acts only on answers that end the history. Every other call needs an outcome. */
  settle(history: readonly ChatMessage[]): void {
    const latest = history.at(-1)?.role === 'tool' ? history.at(-1)!.contents : [];
    const refusals = refusalsIn(history);
    const fresh = latest.map(
      (part) => part.type === 'approval-response' && this.#byApproval.get(part.approvalId),
    );
    for (const tool of this.#all) {
      const { approved } = asObject(tool.approval);
      if (fresh.includes(tool)) tool.state = 'approval-responded';
      else if (approved === false)
        Object.assign(tool, { state: 'output-denied', errorText: undefined, output: undefined });
      else if (!tool.state)
        Object.assign(tool, {
          state: 'output-error',
          errorText: refusals.get(asString(tool.toolCallId)) ?? NO_RESULT,
        });
      if (approved === undefined) tool.approval = undefined;
    }
  }
}
