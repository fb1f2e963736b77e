// Claude signs a thinking block together with all that came before it, and refuses the block once
// any of that has changed. Budgets, old files, redaction and new instructions all change it. So
// each block is stored with a mark of what it followed, and goes back only while that is the same.
import type { ChatRequest } from '../model/client.js';
import { textOf, type Content } from '../model/content.js';
import { hashOf } from '../model/hash.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { describeTool } from './encoding.js';
import { asString, stringify } from './wire.js';

/**
 * The mark's key in an echo. It lies beside the protocol's own entry, which is sent as it is.
 * Redaction does not search a field that has "signature" in its name.
 */
const MARK = 'signatureMark';

/** How one protocol carries Claude's thinking. */
export interface ThinkingRules {
  readonly protocol: string;
  isSigned(part: Content): boolean;
  /** Whether a part of a reply will go back in another form than the model saw. */
  changesLater(part: Content, request: ChatRequest): boolean;
}

/** The request without the thinking that Claude would refuse. */
export function withoutStaleThinking(request: ChatRequest, rules: ThinkingRules): ChatRequest {
  const { valid } = review(request, rules);
  const messages = request.messages.map((message) => ({
    ...message,
    contents: message.contents.filter((part) => !rules.isSigned(part) || valid.has(part)),
  }));
  return { ...request, messages };
}

/** Marks each signed block of a reply. `hadThinking` is false if the request went without any. */
export async function* markThinking(
  updates: AsyncIterable<ChatResponseUpdate>,
  request: ChatRequest,
  rules: ThinkingRules,
  hadThinking = true,
): AsyncGenerator<ChatResponseUpdate> {
  const history = review(request, rules);
  let size = history.size;
  let previous = hadThinking ? history.last : '';
  let canMark = true;
  /** What each part weighed when it last came, since all but text is replaced when it comes again. */
  const sizes = new Map<string, number>();

  function mark(part: Content): Content {
    const key = part.type + ('callId' in part ? part.callId : part.id);
    const earlier = part.type === 'text' ? 0 : sizes.get(key);
    const isSigned = rules.isSigned(part);
    canMark &&= !rules.changesLater(part, request);
    if (part.type === 'reasoning' && !isSigned) return part;
    sizes.set(key, sizeOf(part, rules));
    size += sizeOf(part, rules) - (earlier ?? 0);
    if (!isSigned || !canMark || earlier !== undefined) return part;
    previous = markOf(history.settings, size, previous);
    return { ...part, echo: { ...part.echo, [MARK]: previous } };
  }

  for await (const update of updates) yield { ...update, contents: update.contents.map(mark) };
}

/** Finds the blocks that may go back: the newest whose past is unchanged, with no gap among them. */
function review(request: ChatRequest, rules: ThinkingRules) {
  const settings = settingsOf(request);
  const valid = new Set<Content>();
  let size = 0;
  let last = '';
  for (const part of request.messages.flatMap(({ contents }) => contents)) {
    size += sizeOf(part, rules);
    const mark = asString(part.echo?.[MARK]);
    if (!mark.startsWith(`${settings}_${size}_`)) continue;
    // The oldest blocks may be left out, but none from between two others.
    if (mark !== markOf(settings, size, last)) valid.clear();
    valid.add(part);
    last = mark;
  }
  return { settings, size, valid, last };
}

const markOf = (settings: string, size: number, previous: string) =>
  `${settings}_${size}_${hashOf(previous)}`;

// A mark is stored where secrets must not be, and a whole hash of a text would let someone guess a
// masked number from it. So a mark holds only sizes, and one byte of a hash.
// It can therefore miss one in 256 of the changes that keep every size.

function settingsOf({ instructions, tools, body, messages }: ChatRequest): string {
  const notes = textOf(messages.filter(({ role }) => role === 'system'));
  const json = JSON.stringify([
    instructions,
    notes,
    tools.map(describeTool),
    body?.system,
    body?.tools,
  ]);
  return `${json.length}_${hashOf(json) & 0xff}`;
}

function sizeOf(part: Content, rules: ThinkingRules): number {
  // No model is given these.
  if (part.subagentId || ('preliminary' in part && part.preliminary)) return 0;
  if ('resultOf' in part && part.resultOf) return 0;
  switch (part.type) {
    case 'text':
      return weigh(part.text);
    case 'data':
      // Heavier than any text, so that the note which replaces a file never evens out a cut.
      return 1e9 + part.blob.size;
    case 'uri':
      return 1e9 + part.url.length;
    case 'tool-call':
      return part.incomplete ? 0 : weigh(stringify(part.arguments));
    case 'tool-result':
      return weigh(stringify(part.result));
    case 'custom':
      // The host's own blocks do not reach the model.
      return part.data && part.name.startsWith(rules.protocol) ? weigh(stringify(part.data)) : 0;
    default:
      return 0;
  }
}

/** Digits and `@` weigh more, so that a mask as long as the secret it hides still shows. */
export const weigh = (text: string) => text.length + 1000 * text.replace(/[^\d@]+/g, '').length;
