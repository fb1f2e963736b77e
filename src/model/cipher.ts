import { ThreadkeepError } from './errors.js';

type Bytes = Uint8Array<ArrayBuffer>;

const IV_LENGTH = 12;

/** The arguments that describe a new, non-extractable key. */
export const AES_KEY: [AesKeyGenParams, false, KeyUsage[]] = [
  { name: 'AES-GCM', length: 256 },
  false,
  ['encrypt', 'decrypt'],
];

export function subtle(): SubtleCrypto {
  if (crypto.subtle) return crypto.subtle;
  throw new ThreadkeepError('unsupported', 'Encryption needs a secure page: HTTPS or localhost.');
}

export function utf8(text: string): Bytes {
  return new TextEncoder().encode(text);
}

/** Gives a random IV, followed by the ciphertext and its tag. */
export async function encrypt(key: CryptoKey, bytes: Bytes, place: string): Promise<Bytes> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_LENGTH));
  const ciphertext = await subtle().encrypt(parameters(iv, place), key, bytes);
  const sealed = new Uint8Array(IV_LENGTH + ciphertext.byteLength);
  sealed.set(iv);
  sealed.set(new Uint8Array(ciphertext), IV_LENGTH);
  return sealed;
}

export async function decrypt(key: CryptoKey, sealed: Bytes, place: string): Promise<Bytes> {
  const opened = await subtle()
    .decrypt(parameters(sealed.subarray(0, IV_LENGTH), place), key, sealed.subarray(IV_LENGTH))
    .catch((cause: unknown) => {
      throw new ThreadkeepError('corrupt', undefined, { cause });
    });
  return new Uint8Array(opened);
}

function parameters(iv: Bytes, place: string): AesGcmParams {
  return { name: 'AES-GCM', iv, additionalData: utf8(place) };
}
