import { ThreadkeepError } from '../../model/errors.js';
import type { IContentProtector } from '../../model/policy.js';
import { DEFAULT_DATABASE, withDatabase } from '../database.js';
import { AES_KEY, decrypt, encrypt, subtle, utf8 } from '../../model/cipher.js';
import { derivingProtector } from './passphrase.js';

const DEVICE = 'device';

/**
 * Encrypts with a key derived from a passphrase, by 600,000 rounds of PBKDF2-SHA-256. Any device
 * that knows it can read the result. The salt is stored with each record, and in `localStorage` as
 * `threadkeep:salt`. After eight salts that open nothing, others are refused untried. The worker
 * keeps the key in memory while it runs.
 */
export function passphraseProtector(passphrase: string): IContentProtector {
  return derivingProtector(async () => {
    if (!passphrase) throw new ThreadkeepError('locked', 'The passphrase is empty.');
    // Keyboards differ in how they compose accents.
    const bytes = utf8(passphrase.normalize());
    return subtle().importKey('raw', bytes, 'PBKDF2', false, ['deriveKey']);
  });
}

/** Encrypts with the host's AES-GCM key. What was sealed under another `keyId` is locked. */
export function keyProtector(key: CryptoKey, keyId = 'key'): IContentProtector {
  return singleKeyProtector(keyId, () => {
    if (key?.algorithm?.name === 'AES-GCM') return key;
    throw new ThreadkeepError('invalid', 'The key must be a CryptoKey for AES-GCM.');
  });
}

/** Encrypts with a key that this browser makes, keeps in `database`, and never reveals. */
export function deviceProtector(database = DEFAULT_DATABASE): IContentProtector {
  // Read afresh each time: a remembered key would outlive cleared site data, and seal what no
  // later page could open.
  const protector = singleKeyProtector(DEVICE, async (create) => {
    if (!('indexedDB' in globalThis)) {
      throw new ThreadkeepError('unsupported', 'A device key needs IndexedDB.');
    }
    const stored = await withDatabase(database, (db) => db.transaction('keys').store.get(DEVICE));
    if (stored) return stored;
    if (!create) throw new ThreadkeepError('locked');
    const fresh = await subtle().generateKey(...AES_KEY);
    return withDatabase(database, async (db) => {
      const { store, done } = db.transaction('keys', 'readwrite', { durability: 'strict' });
      // Another tab may have got there first.
      const keep = async (rival?: CryptoKey) => rival ?? store.add(fresh, DEVICE).then(() => fresh);
      return (await Promise.all([store.get(DEVICE).then(keep), done]))[0];
    });
  });
  return {
    ...protector,
    deviceOnly: true,
    portable: async () => ({ ...(await protector.portable()), database }),
  };
}

export function singleKeyProtector(
  keyId: string,
  findKey: (create: boolean) => CryptoKey | Promise<CryptoKey>,
) {
  const key = async (create: boolean) => subtle() && findKey(create);
  return {
    protect: async (bytes, place) => ({
      keyId,
      bytes: await encrypt(await key(true), bytes, place),
    }),
    async unprotect(sealed, place) {
      if (sealed.keyId !== keyId) throw new ThreadkeepError('locked');
      return decrypt(await key(false), sealed.bytes, place);
    },
    portable: async () => ({ key: await key(true), keyId }),
  } satisfies IContentProtector;
}
