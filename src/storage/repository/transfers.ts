import { importOnFirstUse, preload } from '../../model/on-first-use.js';

export const loadExport = importOnFirstUse(() => import('../transfer/export.js'));
export const loadImport = importOnFirstUse(() => import('../transfer/import.js'));

/** Fetches the code for export and import now, so that they work once the network has gone. */
export function preloadTransfers(): void {
  preload(loadExport, loadImport);
}
