import type { HeaderRecord } from '../model/client.js';

/** A word that is long enough to be a key. `Bearer` is not. */
const POSSIBLE_KEY = /[^\s;]{8,}/g;

/**
 * A service's error without the credentials that it was sent, which some services quote back. Any
 * header or query value may be one, whatever its name.
 */
export function maskCredentials(text: string, url: string, headers: HeaderRecord = {}): string {
  const query = new URLSearchParams(url.split('?')[1]);
  const keys = [...Object.values(headers), ...query.values()].join(' ').match(POSSIBLE_KEY) ?? [];
  return [...keys].reduce((masked, key) => masked.replaceAll(key, '[secret]'), text);
}

/** Moves each header that the URL's query names, as in `?token={authorization}`, into the URL. */
export function placeHeaders(given: string | URL, headers: HeaderRecord = {}) {
  const rest = { ...headers };
  const url = String(given).replace(
    /([?&][^?&=]+=)\{([\w-]+)\}/g,
    (whole, field: string, wanted: string) => {
      const name = Object.keys(headers).find((each) => each.toLowerCase() === wanted.toLowerCase());
      if (name === undefined) return whole;
      delete rest[name];
      return field + encodeURIComponent(headers[name]!);
    },
  );
  return { url: url === String(given) ? given : url, rest };
}
