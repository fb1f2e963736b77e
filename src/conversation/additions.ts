import type { BeforeSend, Tool } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { ContextSource, Settings } from './settings.js';

/** What `use` adds to a chat's own settings. */
export interface Addition {
  /** A name that the chat, or an earlier addition, already has keeps its tool. */
  readonly tools?: readonly Tool[] | undefined;
  /** Its fields join those of the chat's own. Of two with one name, the one added later counts. */
  readonly context?: ContextSource | undefined;
  /** It sees each request before the chat's own does, which so has the last word. */
  readonly beforeSend?: BeforeSend | undefined;
}

/** The settings as they are with all that has been added. */
export function withAdditions(settings: Settings, additions: readonly Addition[]): Settings {
  if (additions.length === 0) return settings;
  const tools = [settings, ...additions].flatMap((each) => each.tools ?? []);
  const names = new Set<string>();
  const steps = [...additions, settings].flatMap((each) => each.beforeSend ?? []);
  return {
    ...settings,
    tools: tools.filter(({ name }) => !names.has(name) && names.add(name)),
    context: () => joined([settings, ...additions].map(({ context }) => readContext(context))),
    beforeSend: steps.length > 0 ? inTurn(steps) : undefined,
  };
}

export function readContext(source: ContextSource | undefined): JsonValue | undefined {
  const context = typeof source === 'function' ? source() : source;
  // As JSON it would be an empty object, and the model would silently get nothing.
  if (context instanceof Promise)
    throw new ThreadkeepError('invalid', '`context` has to give JSON at once, and not a promise.');
  return context ?? undefined;
}

/** Objects are merged. If anything else is among them, they all go as a list. */
function joined(contexts: readonly (JsonValue | undefined)[]): JsonValue | undefined {
  const given = contexts.filter((context) => context !== undefined);
  if (given.length < 2) return given[0];
  const areObjects = given.every(
    (context) => typeof context === 'object' && !Array.isArray(context),
  );
  return areObjects ? (Object.assign({}, ...given) as JsonObject) : given;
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
