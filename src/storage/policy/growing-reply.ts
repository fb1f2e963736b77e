import type { Content } from '../../model/content.js';
import type { JsonValue } from '../../model/json.js';
import type { IRedactionService } from '../../model/policy.js';
import type { ReplyMask } from '../codec.js';
import { GrowingText } from './growing-text.js';
import { cutRun, maskRun, runsOf, type Prose, type Stretch } from './mask-prose.js';

const MIN_GROWTH = 1.1;

function sizeOf(value: JsonValue | undefined): number {
  if (typeof value === 'string') return 1 + value.length;
  const items = value && typeof value === 'object' ? (Object.values(value) as JsonValue[]) : [];
  return items.reduce<number>((size, item) => size + sizeOf(item), 1);
}

/** Masks texts as `maskBody` does for an `unfinished` body, but works only on what has changed. */
export function createReplyMask(redactor: IRedactionService): ReplyMask {
  /** By message, and then by their order in it. */
  const runs: GrowingRun[][] = [];
  const calls = new Map<string, Content & { arguments: JsonValue }>();

  /** A call is masked and stored whole, so for a linear cost it must first have grown by a share. */
  function paced(part: Content): Content {
    if (part.type !== 'tool-call' || !part.incomplete) return part;
    const stored = calls.get(part.callId);
    const growth = stored ? sizeOf(part.arguments) / sizeOf(stored.arguments) : Infinity;
    if (stored && growth > 1 && growth < MIN_GROWTH) return stored;
    calls.set(part.callId, part);
    return part;
  }

  async function maskParts(parts: readonly Content[], known: GrowingRun[]) {
    const masked: (Content | undefined)[] = parts.map(paced);
    for (const [index, { positions, texts }] of runsOf(parts).entries()) {
      const settled = await (known[index] ??= new GrowingRun(redactor)).mask(texts);
      for (const [place, position] of positions.entries()) {
        masked[position] = withText(parts[position] as Prose, settled[place]!);
      }
    }
    return masked;
  }

  return (output) =>
    Promise.all(
      output.map(async (message, index) => ({
        ...message,
        contents: await maskParts(message.contents, (runs[index] ??= [])),
      })),
    );
}

/** Providers refuse an empty text, and a signature whose text has changed. */
function withText(part: Prose, text: string): Prose | undefined {
  if (text === part.text) return part;
  const { echo, ...bare } = part;
  return text ? { ...bare, text } : undefined;
}

class GrowingRun {
  readonly #redactor: IRedactionService;
  readonly #stretches = new Map<Stretch, GrowingText>();
  #last: { texts: readonly string[]; masked: readonly string[] } = { texts: [], masked: [] };

  constructor(redactor: IRedactionService) {
    this.#redactor = redactor;
  }

  async mask(texts: readonly string[]): Promise<readonly string[]> {
    const last = this.#last;
    if (texts.length === last.texts.length && texts.every((text, n) => text === last.texts[n])) {
      return last.masked;
    }
    const length = this.#stretch('whole').settledLength(texts.join(''));
    const masked = await maskRun(cutRun(texts, length), (text, stretch) =>
      this.#stretch(stretch).redact(text),
    );
    // A redactor that is still loading settles nothing, and has to be asked again.
    if (length > 0) this.#last = { texts, masked };
    return masked;
  }

  #stretch(stretch: Stretch): GrowingText {
    const text = this.#stretches.get(stretch) ?? new GrowingText(this.#redactor);
    this.#stretches.set(stretch, text);
    return text;
  }
}
