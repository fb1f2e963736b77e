// What a visitor is told of a fault between the server and its provider.
import { defined } from '../model/defined.js';
import type { ErrorInfo } from '../model/errors.js';

const KEY_REFUSED = 'The model’s provider refused the server’s key.';
const QUOTA_SPENT = 'The server’s quota with the model’s provider is used up.';
export const UNREACHABLE = 'The model’s provider could not be reached.';

/** Such an error often quotes a part of the key, which masking the whole key does not catch. */
const ABOUT_A_KEY = /api[ _-]?key/i;

/**
 * What a visitor may learn of an error, which is never the provider's status or body. The key, the
 * bill and the connection are the server's, so it would be wrong to tell the visitor to sign in, to
 * pay or to check their network.
 */
export function forVisitor({ code, detail, status, body, retryAt }: ErrorInfo): ErrorInfo {
  const isAboutKey = ABOUT_A_KEY.test(detail ?? '');
  if (code === 'unauthorized' || (code === 'refused' && isAboutKey)) {
    return { code: 'out-of-service', detail: KEY_REFUSED };
  }
  // With neither, it is the host's own client that says that this visitor has used up their plan.
  if (code === 'quota' && (status !== undefined || body !== undefined)) {
    return { code: 'out-of-service', detail: QUOTA_SPENT };
  }
  if (code === 'network') return { code: 'server-error', detail: UNREACHABLE };
  // The visitor can do nothing about these, and their words may tell of the provider's insides.
  if (code === 'unknown' || (code === 'server-error' && status !== undefined))
    return defined({ code: 'server-error', retryAt });
  return defined({ code, detail: isAboutKey ? undefined : detail, retryAt });
}
