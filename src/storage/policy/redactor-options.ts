import { ThreadkeepError } from '../../model/errors.js';
import type { PortableRedaction } from '../../model/policy.js';

const MASK_NAMES = ['email', 'phone', 'card', 'secret'] as const;

export type MaskName = (typeof MASK_NAMES)[number];

export interface RedactorOptions {
  /**
   * Built-in masks. A match becomes the mask's name in brackets, even a harmless look-alike.
   *
   * - `email`: addresses in Latin, Greek or Cyrillic letters, also with `%40`.
   * - `phone`: numbers with a country code, brackets or a leading zero, and bare digits after a word
   *   such as "phone". Other bare digits look like order numbers.
   * - `card`: 13 to 19 digits that begin like a card's and pass the Luhn check. Not its date or code.
   * - `secret`: keys with a well-known prefix, JWTs, `Bearer` tokens, PEM private keys, and six or
   *   more characters after a label such as `password:`. In JSON, every value under a key such as
   *   `password`, `client_secret`, `X-Api-Key` or `token`, but not a cursor such as `nextPageToken`.
   *   In JSON that is held as text, only a value that stands directly under such a key.
   */
  readonly masks?: readonly string[] | undefined;
  /**
   * Whatever these match becomes `[redacted]`. They run on untrusted text, so avoid nested repeats.
   * A match must lie within 640 characters, and that much of a growing reply stays off the disk.
   * With a lookahead, or a long repeat before a pattern's end, text is stored when the reply ends.
   */
  readonly patterns?: readonly RegExp[] | undefined;
}

/** A misspelt mask would store secrets in silence, so it is refused. */
export function checkOptions({ masks = [], patterns = [] }: RedactorOptions) {
  const unknown = masks.find((name) => !MASK_NAMES.includes(name as MaskName));
  if (unknown !== undefined) {
    const detail = `There is no mask “${unknown}”. Use any of: ${MASK_NAMES.join(', ')}.`;
    throw new ThreadkeepError('invalid', detail);
  }
  return { masks: [...masks] as MaskName[], patterns: [...patterns] } satisfies PortableRedaction;
}
