import { ThreadkeepError } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { IContentProtector, Sealed } from '../../model/policy.js';
import { AES_KEY, decrypt, encrypt, subtle, utf8 } from '../../model/cipher.js';

/** Fixed by the `1` in a key id, so that stored data cannot ask for more work. */
const ITERATIONS = 600_000;
/** The id is the salt. It begins with its time, so that older ids sort first. */
const KEY_ID = /^pbkdf2-1:\d{13}:[\da-f]{24}$/;
/** How many salts that open nothing are tried, before the rest are refused unseen. */
export const MAX_FAILED_SALTS = 8;
const SALT_ITEM = 'threadkeep:salt';

/**
 * Seals with keys derived from a passphrase. Each salt costs a slow derivation, so writers settle
 * on few: the oldest that they have opened, or else the one that this device always uses.
 */
export function derivingProtector(
  importPassphrase: () => Promise<CryptoKey>,
  firstKeyId?: string,
): IContentProtector {
  const keys = new Map<string, Promise<CryptoKey>>();
  const failed = new Set<string>();
  let passphrase: Promise<CryptoKey> | undefined;
  let oldestOpened: string | undefined;
  let trials: Promise<unknown> = Promise.resolve();

  const material = () => (passphrase ??= importPassphrase());
  const currentKeyId = () => oldestOpened ?? (firstKeyId ??= deviceKeyId());

  function keyFor(keyId: string): Promise<CryptoKey> {
    const algorithm = {
      name: 'PBKDF2',
      hash: 'SHA-256',
      iterations: ITERATIONS,
      salt: utf8(keyId),
    };
    const key =
      keys.get(keyId) ?? material().then((base) => subtle().deriveKey(algorithm, base, ...AES_KEY));
    keys.set(keyId, key);
    return key;
  }

  async function open({ keyId, bytes }: Sealed, place: string) {
    if (!keys.has(keyId)) {
      if (failed.size >= MAX_FAILED_SALTS && keyId !== currentKeyId()) {
        throw new ThreadkeepError('corrupt', 'Too many records did not match the passphrase.');
      }
      failed.add(keyId);
    }
    const opened = await decrypt(await keyFor(keyId), bytes, place);
    failed.delete(keyId);
    if (!oldestOpened || keyId < oldestOpened) oldestOpened = keyId;
    return opened;
  }

  return {
    async protect(bytes, place) {
      const keyId = currentKeyId();
      return { keyId, bytes: await encrypt(await keyFor(keyId), bytes, place) };
    },
    async unprotect(sealed, place) {
      await material();
      if (!KEY_ID.test(sealed.keyId)) throw new ThreadkeepError('locked');
      if (keys.has(sealed.keyId)) return open(sealed, place);
      // New salts take turns, so that only real failures count towards the limit.
      const trial = trials.then(() => open(sealed, place));
      trials = trial.catch(() => undefined);
      return trial;
    },
    portable: async () => ({ key: await material(), keyId: currentKeyId() }),
  };
}

function deviceKeyId(): string {
  const fresh = `pbkdf2-1:${`${Date.now()}`.padStart(13, '0')}:${createId()}`;
  try {
    const stored = localStorage.getItem(SALT_ITEM);
    if (stored && KEY_ID.test(stored)) return stored;
    localStorage.setItem(SALT_ITEM, fresh);
  } catch {
    // A salt is no secret, and remembering it only saves time.
  }
  return fresh;
}
