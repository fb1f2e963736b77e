import { importOnFirstUse } from '../model/on-first-use.js';

export const loadSyncLink = importOnFirstUse(() => import('./sync-link.js'));
