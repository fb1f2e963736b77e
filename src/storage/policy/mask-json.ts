import type { JsonValue } from '../../model/json.js';

const LABEL = '[secret]';

/** Read against a key's words, in lower case and with one space between them. */
const SECRET_KEY = new RegExp(
  [
    'pass ?(?:word|wd|phrase|code)',
    '(?:secrets?|credentials?|\\bpwd|authorization|\\bcookie|\\bjwt|\\botp)$',
    '(?:api|access|auth|secret|private|signing|encryption) ?keys?$',
    '(?:access|auth|refresh|api) ?tokens$',
    // The token of a page of results is a cursor, which the model needs again.
    '(?<!(?:page|next|continuation|pagination|sync) ?)token$',
  ].join('|'),
);
const MAX_KEY_LENGTH = 100;

/** A key and its text or number, in JSON that is itself held in a text and may be cut short. */
const MEMBER = /"([\w .-]{1,100})"(\s{0,9}:\s{0,9})("[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*)/g;

/** The keywords by which a JSON Schema holds a value, and not a description of one. */
const PRESETS = ['default', 'examples'];

function namesSecret(key: unknown): boolean {
  if (typeof key !== 'string') return false;
  const words = key
    .slice(-MAX_KEY_LENGTH)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ');
  return SECRET_KEY.test(words.trim());
}

/** Where a value lies: under a key that names a secret, in a schema, or in a secret's schema. */
type Place = 'plain' | 'secret' | 'schema' | 'secret-schema';

function placeUnder(place: Place, key: string, isSecret: boolean): Place {
  if (place === 'plain') return isSecret ? 'secret' : place;
  if (place === 'secret' || !PRESETS.includes(key))
    return place === 'schema' && isSecret ? 'secret-schema' : place;
  return place === 'schema' ? 'plain' : 'secret';
}

/** Masks JSON with a redactor of texts: every string, number and key, and secrets by their keys. */
export function jsonMasks(redact: (text: string) => Promise<string>) {
  let probe: Promise<string> | undefined;
  // The `secret` mask may lie within a chain of redactors, so only its effect shows that it is on.
  const masksSecrets = async () => (await (probe ??= redact('password: example'))).includes(LABEL);

  async function maskText(text: string): Promise<string> {
    const hidden = text.replace(MEMBER, (member, key: string, colon: string, value: string) =>
      namesSecret(key) && value !== '""' ? `"${key}"${colon}"${LABEL}"` : member,
    );
    return redact(hidden !== text && (await masksSecrets()) ? hidden : text);
  }

  async function maskJson(value: JsonValue, place: Place = 'plain'): Promise<JsonValue> {
    if (typeof value === 'string' || typeof value === 'number') {
      if (place === 'secret' && value !== '' && (await masksSecrets())) return LABEL;
      const masked = await maskText(`${value}`);
      return masked === `${value}` ? value : masked;
    }
    if (!value || typeof value !== 'object') return value;
    if (Array.isArray(value))
      return Promise.all((value as JsonValue[]).map((item) => maskJson(item, place)));
    const members = Object.entries(value) as [string, JsonValue][];
    // Headers, variables and form fields often come as pairs of a name and a value.
    const isPair = members.some(([key, item]) => /^(name|key)$/i.test(key) && namesSecret(item));
    const entries = new Map<string, JsonValue>();
    for (const [key, item] of members) {
      let name = await redact(key);
      // Two addresses have one mask, and neither's value may be lost.
      while (entries.has(name)) name += ` ${entries.size + 1}`;
      const isSecret = namesSecret(key) || (isPair && /^value$/i.test(key));
      entries.set(name, await maskJson(item, placeUnder(place, key, isSecret)));
    }
    return Object.fromEntries(entries);
  }

  /** Masks the value of one field of a body, a message or a part. */
  function maskField(field: string, value: JsonValue): Promise<JsonValue> {
    // A form that asks for a password must still say that it is a string, and what its label is.
    const describesFields = field === 'responseSchema' || field === 'labels';
    return maskJson(
      value,
      describesFields ? 'schema' : placeUnder('plain', field, namesSecret(field)),
    );
  }

  return { maskText, maskJson, maskField };
}
