import { importOnFirstUse, type LateModule } from '../../model/on-first-use.js';
import type { Strings } from './strings.js';

/** The built-in translations, by language. */
export const TRANSLATIONS = new Map<string, LateModule<{ default: Partial<Strings> }>>([
  ['ar', importOnFirstUse(() => import('./translations/ar.js'))],
  ['de', importOnFirstUse(() => import('./translations/de.js'))],
  ['es', importOnFirstUse(() => import('./translations/es.js'))],
  ['fr', importOnFirstUse(() => import('./translations/fr.js'))],
  ['ja', importOnFirstUse(() => import('./translations/ja.js'))],
  ['pt', importOnFirstUse(() => import('./translations/pt.js'))],
  ['zh', importOnFirstUse(() => import('./translations/zh.js'))],
]);
