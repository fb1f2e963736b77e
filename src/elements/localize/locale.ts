import type { LateModule } from '../../model/on-first-use.js';
import type { Plural } from './plural.js';
import type { Strings } from './strings.js';
import { TRANSLATIONS } from './translations.js';

/** The host's own strings, by lower-case language tag. */
const replacements = new Map<string, Partial<Strings>>();

/** Called when the host replaces strings. */
export const stringListeners = new Set<() => void>();

/**
 * Replaces some of a language's strings, or adds a language. Elements update at once.
 * `{name}` marks a value, and a string with a count has a form for each `Intl.PluralRules` category.
 * A string is looked for under the whole tag, the language, the built-in translation, then English.
 *
 * @example
 * setStrings('en', { placeholder: 'Ask about your order' });
 */
export function setStrings(lang: string, strings: Partial<Strings>): void {
  const key = lang.toLowerCase();
  replacements.set(key, { ...replacements.get(key), ...strings });
  for (const listener of stringListeners) listener();
}

/** Puts values in a string's `{name}` places. */
export function fill(text: string, values: Readonly<Record<string, string | number>>): string {
  return text.replace(/\{(\w+)\}/g, (place, name: string) => String(values[name] ?? place));
}

/** A language's strings and formats as they were when it was made, so its identity is a cache key. */
export class Locale {
  readonly lang: string = 'en';
  /** What must yet load for the language's built-in translation, if it has one. */
  readonly missing: LateModule<object> | undefined;
  readonly #strings: Partial<Strings>;
  /** Templates ask for words and plurals many times a frame, and both are slow to make. */
  readonly #tables = new WeakMap<object, object>();
  #plurals: Intl.PluralRules | undefined;

  constructor(lang = 'en') {
    try {
      this.lang = new Intl.Locale(lang.replaceAll('_', '-')).baseName;
    } catch {
      // A missing or malformed tag reads as English.
    }
    const tag = this.lang.toLowerCase();
    const [language = tag] = tag.split('-');
    const translation = TRANSLATIONS.get(language);
    const translated = translation?.value?.default;
    this.missing = translated ? undefined : translation;
    this.#strings = {
      ...(translated ?? replacements.get('en')),
      ...replacements.get(language),
      ...replacements.get(tag),
    };
  }

  /** A table of English strings, in this language. */
  words<T extends Partial<Strings>>(english: T): Readonly<T> {
    if (!this.#tables.has(english)) this.#tables.set(english, { ...english, ...this.#strings });
    return this.#tables.get(english) as T;
  }

  /** The form that suits a number, with the number in its `{count}`. */
  count(forms: Plural, count: number): string {
    this.#plurals ??= new Intl.PluralRules(this.lang);
    const form = forms[this.#plurals.select(count)] ?? forms.other;
    return fill(form, { count: count.toLocaleString(this.lang) });
  }
}

/** A locale whose built-in translation has loaded, for rendering outside an element. */
export async function loadLocale(lang: string): Promise<Locale> {
  // English stands in for a translation that cannot be fetched.
  await new Locale(lang).missing?.().catch(() => undefined);
  return new Locale(lang);
}
