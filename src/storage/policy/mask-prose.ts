import type { Content, ContentOf } from '../../model/content.js';
import { ThreadkeepError } from '../../model/errors.js';
import type { IRedactionService } from '../../model/policy.js';

export type Prose = ContentOf<'text' | 'reasoning'>;

/** Which of a run's texts is being masked: one part by its place, all of them, or some of them. */
export type Stretch = number | 'whole' | 'middle';

export function isProse(part: Content): part is Prose {
  return part.type === 'text' || part.type === 'reasoning';
}

export async function redactText(redactor: IRedactionService, text: string, signal?: AbortSignal) {
  signal?.throwIfAborted();
  const masked = text && (await redactor.redact(text, signal));
  if (typeof masked === 'string') return masked;
  throw new ThreadkeepError('invalid', 'The redactor did not return text.');
}

/**
 * Neighbouring texts of one type, by their positions in `parts`. A citation or a step does not part
 * them. Sub-agents write side by side, so each has runs of its own.
 */
export function runsOf(parts: readonly Content[]): { positions: number[]; texts: string[] }[] {
  const runs: ReturnType<typeof runsOf> = [];
  const latest = new Map<string | undefined, { type: string; run: (typeof runs)[number] }>();
  for (const [position, part] of parts.entries()) {
    const { type, subagentId } = part;
    if (type === 'citation' || type === 'step') continue;
    const previous = latest.get(subagentId);
    const run = previous?.type === type ? previous.run : { positions: [], texts: [] };
    latest.set(subagentId, { type, run });
    if (!isProse(part)) continue;
    if (run.texts.length === 0) runs.push(run);
    run.positions.push(position);
    run.texts.push(part.text);
  }
  return runs;
}

/** The texts, cut off where together they reach `length`. */
export function cutRun(texts: readonly string[], length: number): string[] {
  return texts.map((text) => {
    const kept = text.slice(0, Math.max(0, length));
    length -= text.length;
    return kept;
  });
}

/** Masks texts that read as one. A secret that spans several ends up in the first. */
export async function maskRun(
  texts: readonly string[],
  mask: (text: string, stretch: Stretch) => Promise<string>,
): Promise<string[]> {
  let rest = await mask(texts.join(''), 'whole');
  if (texts.length === 1) return [rest];
  const apart = await Promise.all(texts.map((text, place) => mask(text, place)));
  let first = 0;
  let last = apart.length - 1;
  while (first < last && begins(rest, apart[first]!)) rest = rest.slice(apart[first++]!.length);
  while (first < last && rest.endsWith(apart[last]!)) {
    rest = rest.slice(0, rest.length - apart[last--]!.length);
  }
  // Joining can also hide a secret, as when digits follow a card number.
  const middle = rest === apart[first] ? rest : await mask(rest, 'middle');
  return apart.fill('', first, last + 1).fill(middle, first, first + 1);
}

/** As `startsWith`, which V8 takes many times longer over when the beginning is long. */
export function begins(text: string, beginning: string): boolean {
  return text.slice(0, beginning.length) === beginning;
}
