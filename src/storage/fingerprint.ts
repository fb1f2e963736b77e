import { hashOf } from '../model/hash.js';
import { keyOf, type Entry } from './entries.js';

/** Alike for two entries if a store that has either would drop the other. */
export function fingerprint(entry: Entry): string {
  const version = entry.kind === 'record' && [entry.at, hashOf(JSON.stringify(entry.payload.data))];
  return JSON.stringify([entry.threadId, entry.epoch, keyOf(entry), version]);
}
