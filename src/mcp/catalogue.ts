import type { Tool as ServerTool } from '@modelcontextprotocol/client';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import { asObject } from '../protocols/wire.js';
import type { McpOptions } from './options.js';

/** Providers take names of up to this many letters, digits, hyphens and underscores. */
const NAME_LENGTH = 64;

/** One of the server's tools, and what may be done with it. */
export interface Entry {
  readonly tool: ServerTool;
  /** What the model and the transcript call it. */
  readonly name: string;
  readonly title: string;
  /** The resource that holds its view, if it has one. */
  readonly viewUri: string | undefined;
  readonly isForModel: boolean;
  readonly isForViews: boolean;
  readonly needsApproval: (input: JsonObject) => boolean;
}

/** The tools that the host lets in. Throws if the model could not tell two of them apart. */
export function catalogueOf(tools: readonly ServerTool[], options: McpOptions): Entry[] {
  const entries = tools
    .filter((tool) => options.filter?.(tool) ?? true)
    .map((tool) => entryOf(tool, options));
  const named = new Map<string, string>();
  for (const { name, tool } of entries.filter(({ isForModel }) => isForModel)) {
    const other = named.get(name);
    if (other !== undefined) {
      const detail = `The MCP tools “${other}” and “${tool.name}” would both be named “${name}”. Leave one out with \`filter\`.`;
      throw new ThreadkeepError('invalid', detail);
    }
    named.set(name, tool.name);
  }
  return entries;
}

export const toolNameOf = (name: string, { prefix = '' }: McpOptions) =>
  `${prefix}${name}`.replace(/[^\w-]/g, '_').slice(0, NAME_LENGTH);

function entryOf(tool: ServerTool, options: McpOptions): Entry {
  const { needsApproval, trustReadOnlyHint } = options;
  const isTrusted = trustReadOnlyHint === true && tool.annotations?.readOnlyHint === true;
  const { resourceUri = tool._meta?.['ui/resourceUri'], visibility } = asObject(tool._meta?.['ui']);
  const isVisibleTo = (caller: string) => !Array.isArray(visibility) || visibility.includes(caller);
  const hasView = typeof resourceUri === 'string' && resourceUri.startsWith('ui://');
  return {
    tool,
    name: toolNameOf(tool.name, options),
    title: tool.title || tool.annotations?.title || tool.name,
    viewUri: hasView ? resourceUri : undefined,
    isForModel: isVisibleTo('model'),
    isForViews: isVisibleTo('app'),
    needsApproval: (input) =>
      typeof needsApproval === 'function'
        ? needsApproval(tool, input) !== false
        : (needsApproval ?? !isTrusted),
  };
}
