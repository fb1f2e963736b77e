import { importOnFirstUse } from '../model/on-first-use.js';
import type * as Code from './thread-code.js';

export type ThreadCode = typeof Code;

/** A session asks for it as soon as it has a user, and has no link until it has come. */
export const loadThreadCode = importOnFirstUse(() => import('./thread-code.js'));
