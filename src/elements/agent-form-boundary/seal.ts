// How a form's unsent text is kept, by the server and by the page alike. Keys are base64.
import { fromBase64, toBase64 } from '../../model/base64.js';
import { decrypt, encrypt, subtle, utf8 } from '../../model/cipher.js';

const PLACE = 'form-draft';

const importKey = (key: string) =>
  subtle().importKey('raw', fromBase64(key), 'AES-GCM', false, ['encrypt', 'decrypt']);

export async function seal(key: string, value: object): Promise<string> {
  return toBase64(await encrypt(await importKey(key), utf8(JSON.stringify(value)), PLACE));
}

/** Rejects if the key is not the one that sealed it. */
export async function unseal<T>(key: string, sealed: string): Promise<T> {
  const bytes = await decrypt(await importKey(key), fromBase64(sealed), PLACE);
  return JSON.parse(new TextDecoder().decode(bytes)) as T;
}
