import type { Content } from './content.js';

/** What a later update names a part by, to add to it, replace it or retract it. */
export function partKey(part: Content): string | undefined {
  if ('approvalId' in part) return part.approvalId;
  return 'callId' in part ? part.callId : part.id;
}
