import type { Content, TextContent } from '../model/content.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { CLOSE, OPEN, watchForClose } from './unopened-thought.js';

/** Bounds the blank space that is held back while waiting for a tag. */
const MAX_HELD = 64;

/**
 * Turns `<think>…</think>` at the start of a reply into reasoning, wherever deltas split a tag. The
 * opening tag may be missing.
 */
export async function* liftThinking(
  updates: AsyncIterable<ChatResponseUpdate>,
): AsyncGenerator<ChatResponseUpdate> {
  let place: 'before' | 'inside' | 'after' | 'answer' = 'before';
  let held: TextContent | undefined;
  let hasReasoning = false;
  let firstId: string | undefined;
  const findClose = watchForClose();

  const thought = (text: string): Content[] =>
    text ? [{ type: 'reasoning', id: OPEN, text }] : [];

  function release(): Content[] {
    const part = held;
    held = undefined;
    if (!part) return [];
    return place === 'inside' ? thought(part.text) : [part];
  }

  function split(part: Content): Content[] {
    if (place === 'answer' || part.subagentId || part.type === 'step') return [part];
    if (part.type !== 'text') return [...release(), part];
    const text = (held?.text ?? '') + part.text;
    const trimmed = text.trimStart();
    held = undefined;
    if (place === 'inside') {
      const end = text.indexOf(CLOSE);
      if (end >= 0) {
        place = 'after';
        return [
          ...thought(text.slice(0, end)),
          ...split({ ...part, text: text.slice(end + CLOSE.length) }),
        ];
      }
      const tail = text.slice(text.lastIndexOf('<'));
      if (CLOSE.startsWith(tail)) held = { ...part, text: tail };
      return thought(text.slice(0, text.length - (held?.text.length ?? 0)));
    }
    if (place === 'after') {
      if (!trimmed) return [];
      place = 'answer';
      return [{ ...part, text: trimmed }];
    }
    if (trimmed.startsWith(OPEN)) {
      place = 'inside';
      return split({ ...part, text: trimmed.slice(OPEN.length) });
    }
    if (OPEN.startsWith(trimmed) && text.length < MAX_HELD) {
      held = { ...part, text };
      return [];
    }
    place = 'answer';
    return [{ ...part, text }];
  }

  /** Takes back what was shown as the answer, once a closing tag shows it to have been thought. */
  function* reconsider(shown: readonly Content[]): Generator<ChatResponseUpdate> {
    for (const part of shown) {
      if (part.subagentId) continue;
      hasReasoning ||= part.type === 'reasoning';
      // A thought is the reply's first text, which can be taken back only if it has an id.
      if (hasReasoning || part.type !== 'text' || !part.id) continue;
      firstId ??= part.id;
      const found = part.id === firstId && findClose(part.text);
      if (!found) continue;
      hasReasoning = true;
      place = 'after';
      const answer = split({ ...part, text: found[1] });
      yield { retract: [part.id], contents: [...thought(found[0]), ...answer] };
    }
  }

  try {
    for await (const update of updates) {
      const contents = update.contents.flatMap(split);
      yield { ...update, contents: update.finishReason ? [...contents, ...release()] : contents };
      yield* reconsider(contents);
    }
  } catch (error) {
    if (held) yield { contents: release() };
    throw error;
  }
  if (held) yield { contents: release() };
}
