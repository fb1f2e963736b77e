// The one file that knows every owner and feature. The rest of the core knows only `Owner`.
import type { Feature } from '../conversation/feature.js';
import { ownStoreOf } from '../conversation/open-storage.js';
import type { Workspace } from '../conversation/workspace.js';
import { uploading } from '../upload/queued-uploads.js';
import { uploads } from '../upload/uploads.js';
import { browserOwner } from './browser/browser-owner.js';
import { rejoining } from './browser/rejoining.js';
import { loadHistory, loadServer, type Account } from './late.js';
import type { Owner } from './owner.js';
import { Syncing, withSync } from './syncing.js';

export const FEATURES: readonly Feature[] = [uploads];

export async function chooseOwner(workspace: Workspace, account?: Account): Promise<Owner> {
  const { history, owner: own = (owner: Owner) => owner } = workspace.settings;
  const [runner, keeper] = await Promise.all([
    chooseRunner(workspace, account),
    (history ?? ownStoreOf(workspace.opened)) && loadHistory(),
  ]);
  const { userId, agentId, repository } = workspace;
  const inner = keeper ? keeper.historyOwner(runner, workspace) : runner;
  return uploading(own(inner, { userId, agentId, repository }), workspace);
}

/** The owner that runs the replies. A backend that keeps the threads is laid over it. */
async function chooseRunner(workspace: Workspace, account: Account | undefined): Promise<Owner> {
  if (workspace.opened.runs === 'server')
    return (await loadServer()).serverOwner(workspace, account);
  const { remote, remoteAdapter } = workspace.settings;
  const browser = rejoining(await browserOwner(workspace), workspace);
  return remote || remoteAdapter ? withSync(browser, new Syncing(workspace, account)) : browser;
}
