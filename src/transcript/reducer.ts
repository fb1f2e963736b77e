import { circumstancesOf } from '../model/circumstances.js';
import type { Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import { grow } from '../model/grow.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import { partKey } from '../model/part-key.js';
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
    contents: addParts(earlier?.contents ?? [], contents),
  };
  return earlier ? messages.with(index, message) : [...messages, message];
}

/**
 * Where each part with a key lies in a list, since to search for each new one would make a reply of
 * many calls cost their square. A list hands its places on to the list that is made from it.
 */
const placesIn = new WeakMap<readonly Content[], Map<string | undefined, number>>();

export function addParts(parts: readonly Content[], added: readonly Content[]): readonly Content[] {
  if (added.length === 0) return parts;
  const places = placesIn.get(parts) ?? new Map(parts.map((part, index) => [nameOf(part), index]));
  placesIn.delete(parts);
  let copy: Content[] | undefined;
  for (const part of added) {
    const [all, name] = [copy ?? parts, nameOf(part)];
    const place = name === undefined ? placeOfText(all, part) : places.get(name);
    const index = place ?? all.length;
    const joined = place === undefined ? part : join(all[place]!, part);
    places.set(name, index);
    if (copy) copy[index] = joined;
    else if (place === undefined || joined !== parts[place])
      copy = parts.toSpliced(index, 1, joined);
  }
  // A list that was not made here may be the host's, which it is free to change.
  if (copy) placesIn.set(copy, places);
  return copy ?? parts;
}

const isText = (part: Content) => part.type === 'text' || part.type === 'reasoning';

/** Text with no key goes on from the last part, if that is of its kind and has none either. */
function placeOfText(parts: readonly Content[], part: Content): number | undefined {
  const last = parts.at(-1);
  const isLike = last?.type === part.type && last.subagentId === part.subagentId;
  return isLike && isText(part) && partKey(last) === undefined ? parts.length - 1 : undefined;
}

function join(earlier: Content, part: Content): Content {
  if (part.type === 'tool-call' && part.continues && earlier.type === 'tool-call') {
    // Arguments that are whole may have been approved already.
    if (!earlier.incomplete) return earlier;
    return { ...earlier, arguments: grow(earlier.arguments, part.arguments) };
  }
  const echo = earlier.echo && { echo: { ...earlier.echo, ...part.echo } };
  const text = isText(part) && 'text' in earlier && { text: earlier.text + part.text };
  return { ...part, ...echo, ...text };
}

function nameOf(part: Content): string | undefined {
  const key = partKey(part);
  return key === undefined ? undefined : `${part.type}/${key}`;
}

/** Built up anew, since what a dropped part stood between may now join. */
function retractParts(messages: readonly ChatMessage[], keys: readonly string[]) {
  const dropped = new Set<string | undefined>(keys);
  return messages
    .map(({ id: messageId, contents, ...message }) => ({
      ...message,
      messageId,
      contents: contents.filter((part) => !dropped.has(partKey(part))),
    }))
    .reduce(reduceMessages, []);
}
