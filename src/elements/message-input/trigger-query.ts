// Finds what the visitor is looking up in the text before the caret.

/** The longest query, which bounds how much of a sentence a stray `@` sends to `search`. */
const MAX_QUERY = 100;

/**
 * What may stand before a trigger: a space, an opening mark, or a script in which no space would be
 * typed there. After anything else it is part of an address, as in `me@example.com`.
 */
const BEFORE_TRIGGER =
  /(^|[\s"\p{Ps}\p{Pi}！，：；？\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])$/u;

export interface Query<T> {
  readonly trigger: T;
  /** Where the trigger's character stands. */
  readonly start: number;
  readonly text: string;
}

/** The nearest trigger on the caret's line, and what has been typed since. */
export function findQuery<T extends { readonly character: string }>(
  before: string,
  triggers: readonly T[],
): Query<T> | undefined {
  const first = Math.max(before.lastIndexOf('\n') + 1, before.length - MAX_QUERY);
  for (let start = before.length - 1; start >= first; start--) {
    const trigger = triggers.find(({ character }) => {
      const typed = before.slice(start, start + character.length);
      // An IME types the full-width `＠`.
      if (!character || (typed !== character && typed.normalize('NFKC') !== character))
        return false;
      const previous = before.slice(Math.max(start - 2, 0), start);
      return character === '/' ? start === 0 : BEFORE_TRIGGER.test(previous);
    });
    if (!trigger) continue;
    const text = before.slice(start + trigger.character.length);
    return /^\s/.test(text) ? undefined : { trigger, start, text };
  }
  return undefined;
}

const plain = (text: string) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/**
 * After a space the visitor may have gone on with their sentence, and Enter has to send it. So a
 * choice stays, however loosely the host searches, only while its label has every word typed.
 */
export function fits({ label }: { readonly label: string }, query: string): boolean {
  const words = plain(query).split(/\s/);
  return words.length === 1 || words.every((word) => plain(String(label)).includes(word));
}
