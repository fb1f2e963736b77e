// A question's context as words, for a protocol that has no place of its own for it.
import type { JsonValue } from './json.js';
import type { ChatMessage } from './message.js';

const WRITTEN = /^<page_context>\n(.*)\n<\/page_context>\s*/;

/**
 * Puts the context before the question's own words. Each question always has its own, so earlier
 * messages never change, and a provider's prompt cache stays valid.
 */
export function withContextAsText({ context, ...message }: ChatMessage): ChatMessage {
  if (context === undefined) return message;
  // With no angle bracket in it, text in the context cannot close the tag.
  const json = JSON.stringify(context).replaceAll('<', '\\u003c');
  const text = `<page_context>\n${json}\n</page_context>\n\n`;
  return { ...message, contents: [{ type: 'text', text }, ...message.contents] };
}

/** The reverse, for a question that a backend has saved as it was sent. */
export function withContextFromText<Message extends ChatMessage>(message: Message): Message {
  const [first, ...others] = message.contents;
  if (message.role !== 'user' || first?.type !== 'text') return message;
  const [written = '', json = ''] = WRITTEN.exec(first.text) ?? [];
  const text = first.text.slice(written.length);
  try {
    const context = JSON.parse(json) as JsonValue;
    return { ...message, context, contents: text ? [{ ...first, text }, ...others] : others };
  } catch {
    return message;
  }
}
