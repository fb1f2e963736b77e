import type { IRedactionService, Policies } from '../model/policy.js';
import { deviceProtector } from '../storage/policy/protectors.js';
import { createRedactor } from '../storage/policy/redaction.js';
import { policiesFor } from '../storage/repository/policies.js';
import { contextOf } from '../storage/repository/site-repository.js';
import type { UserSettings } from './settings.js';

export { createCodec } from '../storage/policy/policy-codec.js';
export { toPortable } from '../storage/policy/portable.js';

/** The policies of a boundary and of its repository together, so that neither is skipped. */
export async function policiesOf(settings: UserSettings): Promise<Policies> {
  const { agentId, redact, confidential, redactor, protector, repository } = settings;
  const context = contextOf(repository);
  const inherited = context ? await policiesFor(context, agentId) : {};
  const masks = redact?.split(/[\s,]+/).filter(Boolean) ?? [];
  const redactors = [masks.length > 0 && createRedactor({ masks }), redactor, inherited.redactor];
  const [first, ...more] = redactors.filter((each) => typeof each === 'object' && each !== null);
  const chosen = protector ?? inherited.protector;
  return {
    redactor: first && more.reduce(chain, first),
    protector: chosen ?? (confidential ? (context?.protector ?? deviceProtector()) : undefined),
  };
}

function chain(first: IRedactionService, second: IRedactionService): IRedactionService {
  if (first.portable && second.portable) {
    return createRedactor({
      masks: [...first.portable.masks, ...second.portable.masks],
      patterns: [...(first.portable.patterns ?? []), ...(second.portable.patterns ?? [])],
    });
  }
  const settledLength = (text: string): number => {
    const length = Math.min(...[first, second].map((each) => each.settledLength?.(text) ?? 0));
    // Where one would cut may lie inside a secret of the other's.
    return length === 0 || length === text.length ? length : settledLength(text.slice(0, length));
  };
  return {
    redact: async (text, signal) => second.redact(await first.redact(text, signal), signal),
    settledLength,
  };
}
