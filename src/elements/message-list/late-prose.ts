import { importOnFirstUse } from '../../model/on-first-use.js';

export const prose = importOnFirstUse(() => import('../transcript/prose.js'));
