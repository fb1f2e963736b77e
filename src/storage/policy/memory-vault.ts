import { ThreadkeepError } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { IContentProtector } from '../../model/policy.js';
import { AES_KEY, subtle } from '../../model/cipher.js';
import { singleKeyProtector } from './protectors.js';

let vault: IContentProtector | undefined;

/** Keeps originals for the life of this page or process, where no key can be stored. */
export function memoryVault(): IContentProtector {
  let key: Promise<CryptoKey> | undefined;
  // With a key that is never stored, nothing piles up in memory.
  return (vault ??= crypto.subtle
    ? singleKeyProtector(createId(), () => (key ??= subtle().generateKey(...AES_KEY)))
    : cloakroom());
}

/** Hands out a ticket, and keeps the bytes. */
function cloakroom(): IContentProtector {
  const kept = new Map<string, Uint8Array<ArrayBuffer>>();
  return {
    protect(bytes, place) {
      const keyId = createId();
      kept.set(keyId + place, bytes);
      return Promise.resolve({ keyId, bytes: new Uint8Array() });
    },
    unprotect({ keyId }, place) {
      const bytes = kept.get(keyId + place);
      return bytes ? Promise.resolve(bytes) : Promise.reject(new ThreadkeepError('locked'));
    },
  };
}
