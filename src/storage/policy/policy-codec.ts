import { fromBase64, toBase64 } from '../../model/base64.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import type { JsonValue } from '../../model/json.js';
import type { IContentProtector, Policies } from '../../model/policy.js';
import { IN_MEMORY, IN_VAULT, pack, unpack, type Codec } from '../codec.js';
import type { Payload } from '../entries.js';
import { utf8 } from '../../model/cipher.js';
import { createReplyMask } from './growing-reply.js';
import { maskBody } from './mask-body.js';
import { maskSession } from './mask-session.js';
import { memoryVault } from './memory-vault.js';
import { deviceProtector } from './protectors.js';

/** The sealed JSON. It lists each file's key id, so that a missing file is noticed. */
type Manifest = [data: JsonValue, fileKeyIds: string[]];

/** Applies redaction, then protection. `vault` seals originals where there is no protector. */
export function createCodec(
  { redactor, protector }: Policies,
  vault: IContentProtector = deviceProtector(),
): Codec {
  return {
    redacts: !!redactor,
    encrypts: !!protector,
    createReplyMask: redactor && (() => createReplyMask(redactor)),

    async encode(body, place, options = {}) {
      const { original, signal } = options;
      signal?.throwIfAborted();
      const mustMask = redactor && !original && !options.masked;
      const payload = pack(
        mustMask
          ? await maskBody(await maskSession(body, place, redactor, signal), redactor, options)
          : body,
      );
      if (protector) return seal(payload, place, protector);
      if (!redactor || !original) return payload;
      return seal(payload, place, vault, IN_VAULT).catch((error: unknown) => {
        if (!hasCode(error, 'unsupported', 'storage')) throw error;
        return seal(payload, place, memoryVault(), IN_MEMORY);
      });
    },

    async decode(payload, place) {
      const { keyId } = payload;
      try {
        if (keyId === undefined) return unpack(payload);
        if (keyId.startsWith(IN_VAULT)) return await open(payload, place, vault, IN_VAULT);
        if (keyId.startsWith(IN_MEMORY))
          return await open(payload, place, memoryVault(), IN_MEMORY);
        if (protector) return await open(payload, place, protector);
        throw new ThreadkeepError('locked');
      } catch (cause) {
        if (hasCode(cause, 'unsupported')) throw new ThreadkeepError('locked', cause.detail);
        if (cause instanceof ThreadkeepError) throw cause;
        throw new ThreadkeepError('corrupt', undefined, { cause });
      }
    },
  };
}

async function seal(
  { data, files = [] }: Payload,
  place: string,
  protector: IContentProtector,
  prefix = '',
): Promise<Payload> {
  const sealedFiles = await Promise.all(
    files.map(async (file, index) => protector.protect(await bytesOf(file), `${place}#${index}`)),
  );
  const manifest: Manifest = [data, sealedFiles.map(({ keyId }) => keyId)];
  const { keyId, bytes } = await protector.protect(utf8(JSON.stringify(manifest)), place);
  return {
    data: toBase64(bytes),
    keyId: prefix + keyId,
    ...(files.length > 0 && { files: sealedFiles.map(({ bytes }) => new Blob([bytes])) }),
  };
}

async function open(payload: Payload, place: string, protector: IContentProtector, prefix = '') {
  const json = await protector.unprotect(
    { keyId: payload.keyId!.slice(prefix.length), bytes: fromBase64(payload.data as string) },
    place,
  );
  const [data, fileKeyIds] = JSON.parse(new TextDecoder().decode(json)) as Manifest;
  const files = fileKeyIds.map(async (keyId, index) => {
    const file = payload.files?.[index];
    if (!file) throw new ThreadkeepError('corrupt', 'An attachment is missing.');
    const sealed = { keyId, bytes: await bytesOf(file) };
    return new Blob([await protector.unprotect(sealed, `${place}#${index}`)]);
  });
  return unpack({ data, files: await Promise.all(files) });
}

async function bytesOf(blob: Blob): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await blob.arrayBuffer());
}
