import { grow } from '../model/grow.js';
import type { JsonValue } from '../model/json.js';
import { MAX_JSON_DEPTH } from './limits.js';
import { parseJson } from './wire.js';

/** A string's characters, as far as the last whole escape. */
const CHARACTERS = /[^"\\]+|\\(?:u[\da-f]{4}|[^u])/iy;
const TOKEN = /\s+|[\w.+-]+|[^]/y;
const LITERALS = [true, false, null];
/** Longer than any number, so that a word without end is not read again and again. */
const MAX_HELD = 400;

/**
 * Reads the JSON of a call's arguments as it arrives, each character once. The parsers on offer
 * start again at every piece, which costs the square of a document's length. This only shows the
 * arguments: what a tool is run with is parsed from the whole text.
 */
export class ArgumentReader {
  /** The key or index that is being filled at each level. An object between members has none. */
  readonly #path: (string | number | undefined)[] = [];
  /** The end of the last piece, which the next may change the meaning of. */
  #held = '';
  #string: 'key' | 'value' | undefined;
  #key = '';
  #isOver = false;
  #added: JsonValue | undefined;

  /** What the text adds to the arguments, as a call that `continues` holds it. */
  read(piece: string): JsonValue | undefined {
    const text = this.#held + piece;
    this.#held = '';
    this.#added = undefined;
    for (let index = 0; index < text.length && !this.#isOver;) {
      const pattern = this.#string && text[index] !== '"' ? CHARACTERS : TOKEN;
      pattern.lastIndex = index;
      const token = pattern.exec(text)?.[0];
      if (!token) {
        this.#held = text.slice(index);
        break;
      }
      index += token.length;
      if (pattern === TOKEN) this.#readToken(token, index === text.length);
      else {
        const characters = token[0] === '\\' ? parseJson(`"${token}"`) : token;
        if (typeof characters !== 'string') this.#isOver = true;
        else if (this.#string === 'key') this.#key += characters;
        else this.#add(characters);
      }
    }
    this.#isOver ||= this.#held.length > MAX_HELD;
    return this.#added;
  }

  #readToken(token: string, isLast: boolean): void {
    const path = this.#path;
    const last = path.length - 1;
    const place = path[last];
    if (!token.trim() || token === ':') return;
    if (last < 0 && token !== '{') this.#isOver = true;
    else if (token === '"') {
      if (this.#string === 'key') path[last] = this.#key;
      this.#key = '';
      this.#string = this.#string ? undefined : place === undefined ? 'key' : 'value';
      if (this.#string === 'value') this.#add('');
    } else if (token === '{' || token === '[') {
      if (last >= 0) this.#add(token === '{' ? {} : []);
      this.#isOver = path.push(token === '{' ? undefined : 0) >= MAX_JSON_DEPTH;
    } else if (token === '}' || token === ']') path.pop();
    else if (token === ',') path[last] = typeof place === 'number' ? place + 1 : undefined;
    else {
      if (isLast) this.#held = token;
      const literal = LITERALS.find((each) => `${each}`.startsWith(token));
      const number = Number.parseFloat(token);
      if (literal !== undefined) this.#add(literal);
      else if (Number.isFinite(number)) this.#add(number);
    }
  }

  #add(value: JsonValue): void {
    if (this.#path.includes(undefined)) return;
    const piece = this.#path.reduceRight<JsonValue>((inner, key) => ({ [key!]: inner }), value);
    this.#added = grow(this.#added, piece);
  }
}
