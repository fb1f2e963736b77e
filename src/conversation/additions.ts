import type { BeforeSend, Tool } from '../model/client.js';
import type { Settings } from './settings.js';

/** What `use` adds to a chat's own settings. */
export interface Addition {
  /** A name that the chat, or an earlier addition, already has keeps its tool. */
  readonly tools?: readonly Tool[] | undefined;
  /** It sees each request before the chat's own does, which so has the last word. */
  readonly beforeSend?: BeforeSend | undefined;
}

/** The settings as they are with all that has been added. */
export function withAdditions(settings: Settings, additions: readonly Addition[]): Settings {
  if (additions.length === 0) return settings;
  const tools = [settings, ...additions].flatMap((each) => each.tools ?? []);
  const steps = [...additions, settings].flatMap((each) => each.beforeSend ?? []);
  return {
    ...settings,
    tools: tools.filter((tool) => tool === tools.find(({ name }) => name === tool.name)),
    beforeSend: steps.length > 0 ? inTurn(steps) : undefined,
  };
}

function inTurn(steps: readonly BeforeSend[]): BeforeSend {
  return async (request) => {
    for (const step of steps) {
      const verdict = await step(request);
      if (verdict === false) return false;
      request = verdict ?? request;
    }
    return request;
  };
}
