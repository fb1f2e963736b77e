import { ThreadkeepError } from '../../model/errors.js';
import type { Policies } from '../../model/policy.js';
import { deviceProtector } from '../policy/protectors.js';
import type { RepositoryContext } from './context.js';

/**
 * The policies for an agent's threads.
 *
 * @param encrypted The thread is sealed already, and stays so whatever its agent has become.
 */
export async function policiesFor(
  { policies, agents, redactor, protector }: RepositoryContext,
  agentId: string,
  encrypted = false,
): Promise<Policies> {
  if (policies) return policies(agentId);
  const agent =
    typeof agents === 'function' ? await agents(agentId) : agents?.find(({ id }) => id === agentId);
  if (!agent?.confidential && !encrypted) return { redactor };
  if (protector) return { redactor, protector };
  // Pages have this property. Servers do not, and have nowhere to keep a device's key.
  if ('isSecureContext' in globalThis) return { redactor, protector: deviceProtector() };
  if (encrypted) return { redactor };
  throw new ThreadkeepError('unsupported', 'A confidential agent needs a protector.');
}
