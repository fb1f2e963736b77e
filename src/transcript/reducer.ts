import { circumstancesOf } from '../model/circumstances.js';
import type { Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import { grow } from '../model/grow.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import type { Turn } from '../model/turn.js';

/**
 * Adds an update to a turn's reply. Streaming, journals, other tabs and the server all go through
 * here, so they cannot disagree. Whatever the update leaves alone keeps its identity.
 */
export function reduceTurn(turn: Turn, update: ChatResponseUpdate): Turn {
  const { contents, role, messageId, author, metadata, retract, transient, usage, ...rest } =
    update;
  const { context, options, place, ...outcome } = rest;
  const kept = retract ? retractParts(turn.output, retract) : turn.output;
  return {
    ...turn,
    ...defined(outcome),
    ...(usage && { usage: { ...turn.usage, ...defined(usage) } }),
    output: reduceMessages(kept, update),
  };
}

export function reduceMessages(
  messages: readonly ChatMessage[],
  update: ChatResponseUpdate,
): readonly ChatMessage[] {
  const { contents, role = 'assistant', messageId, author, metadata } = update;
  const index =
    messageId === undefined
      ? messages.length - 1
      : messages.findLastIndex((message) => message.id === messageId && message.role === role);
  const earlier = messages[index]?.role === role ? messages[index] : undefined;
  if (!earlier && contents.length === 0) return messages;
  const message: ChatMessage = {
    ...earlier,
    ...defined({ id: messageId, author }),
    ...(role === 'user' && circumstancesOf(update)),
    ...(metadata && { metadata: { ...earlier?.metadata, ...metadata } }),
    role,
    contents: contents.reduce(addPart, earlier?.contents ?? []),
  };
  return earlier ? messages.with(index, message) : [...messages, message];
}

export function addPart(parts: readonly Content[], part: Content): readonly Content[] {
  const isText = part.type === 'text' || part.type === 'reasoning';
  const key = keyOf(part);
  const isSame = (other: Content) =>
    other.type === part.type &&
    keyOf(other) === key &&
    (key !== undefined || other.subagentId === part.subagentId);
  const index = key === undefined ? parts.length - 1 : parts.findLastIndex(isSame);
  const earlier = parts[index];
  if (!earlier || !isSame(earlier) || (key === undefined && !isText)) return [...parts, part];
  const echo = earlier.echo && { echo: { ...earlier.echo, ...part.echo } };
  const text = isText && 'text' in earlier && { text: earlier.text + part.text };
  if (part.type === 'tool-call' && part.continues && earlier.type === 'tool-call') {
    // Arguments that are whole may have been approved already.
    if (!earlier.incomplete) return parts;
    return parts.with(index, { ...earlier, arguments: grow(earlier.arguments, part.arguments) });
  }
  return parts.with(index, { ...part, ...echo, ...text });
}

function keyOf(part: Content): string | undefined {
  if ('approvalId' in part) return part.approvalId;
  return 'callId' in part ? part.callId : part.id;
}

/** Built up anew, since what a dropped part stood between may now join. */
function retractParts(messages: readonly ChatMessage[], keys: readonly string[]) {
  const dropped = new Set<string | undefined>(keys);
  return messages
    .map(({ id: messageId, contents, ...message }) => ({
      ...message,
      messageId,
      contents: contents.filter((part) => !dropped.has(keyOf(part))),
    }))
    .reduce(reduceMessages, []);
}
