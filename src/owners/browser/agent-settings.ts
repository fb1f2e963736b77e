import type { AgentSettings } from '../../agent/commands.js';
import { absolute } from '../../conversation/page.js';
import { settingsFor } from '../../conversation/settings.js';
import type { Workspace } from '../../conversation/workspace.js';
import { toDefinition, type HeaderRecord } from '../../model/client.js';
import { abilitiesOf } from '../../protocols/abilities.js';

/** The page's settings as the engine takes them, with the headers for one request. */
export async function agentSettingsOf(
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<AgentSettings> {
  const { settings, agentId } = workspace;
  const { endpoint, protocol = 'openai-chat', resume, stopUrl, headers, tools } = settings;
  const { rejoins, keepsThread } = abilitiesOf(settings);
  const connection = endpoint && {
    ...settingsFor('connection', settings),
    protocol,
    endpoint: absolute(endpoint).href,
    headers: await headersOf(workspace, { refresh: false }, signal),
    resume: typeof resume === 'string' && resume ? absolute(resume).href : rejoins,
    stopUrl: stopUrl && absolute(stopUrl).href,
  };
  const agent = {
    ...settingsFor('agent', settings),
    agentId,
    connection: connection || undefined,
    isBackendOwned: keepsThread,
    refreshesHeaders: typeof headers === 'function',
    tools: tools?.map(toDefinition),
  };
  // Drops what is unset, and any framework's proxies, which cannot be posted.
  return JSON.parse(JSON.stringify(agent)) as AgentSettings;
}

export async function headersOf(
  workspace: Workspace,
  context: { readonly refresh: boolean },
  signal?: AbortSignal,
): Promise<HeaderRecord> {
  workspace.checkUser();
  const { headers } = workspace.settings;
  const record =
    typeof headers === 'function'
      ? await workspace.callouts.make(() => headers(context), signal)
      : headers;
  workspace.checkUser();
  return { ...record };
}
