import type { JsonValue } from '../../model/json.js';
import type { IRedactionService } from '../../model/policy.js';
import type { Body } from '../codec.js';
import { NAMES } from '../repository/names.js';
import { jsonMasks } from './mask-json.js';
import { redactText } from './mask-prose.js';

/**
 * Session state is the one `value` that is the host's content and not the kit's bookkeeping. If it
 * is JSON it stays JSON, and if it holds no secret it stays as it is, to the byte.
 */
export async function maskSession(
  body: Body,
  place: string,
  redactor: IRedactionService,
  signal: AbortSignal | undefined,
): Promise<Body> {
  const { value } = body;
  if (typeof value !== 'string' || !place.endsWith(`,"record/${NAMES.session}",null]`)) return body;
  const { maskText, maskJson } = jsonMasks((text) => redactText(redactor, text, signal));
  let state: JsonValue;
  try {
    state = JSON.parse(value) as JsonValue;
  } catch {
    return { ...body, value: await maskText(value) };
  }
  const masked = JSON.stringify(await maskJson(state));
  return masked === JSON.stringify(state) ? body : { ...body, value: masked };
}
