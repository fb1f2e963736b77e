import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { fromBase64 } from '../model/base64.js';
import { isObject, type JsonValue } from '../model/json.js';
import { FOR_MODEL } from '../model/split-result.js';
import { stringify } from '../protocols/wire.js';

/** The most characters that a result may have as JSON. It is stored, and synced, with its turn. */
const MAX_RESULT = 4_000_000;

/** Some content as text, with a note in place of what is not text. */
export function textIn(content: readonly ContentBlock[] = []): string {
  return content.map(describe).join('\n\n');
}

function describe(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[${block.name}: ${block.uri}]`;
  if (block.type !== 'resource') return `[Content of type ${block.mimeType} is not included.]`;
  const { resource } = block;
  return 'text' in resource ? resource.text : `[The file ${resource.uri} is not included.]`;
}

function fileIn(block: ContentBlock): Blob | undefined {
  if ('data' in block) return new Blob([fromBase64(block.data)], { type: block.mimeType });
  if (block.type !== 'resource' || !('blob' in block.resource)) return undefined;
  const { blob, uri, mimeType: type } = block.resource;
  return new File([fromBase64(blob)], uri.split('/').at(-1) || uri, { type });
}

/** What is stored of a result: the model's part with its files, and beside it what a page may draw. */
export function toStored(result: CallToolResult, hasView: boolean): unknown {
  const { content, structuredContent, _meta, isError } = result;
  const said = textIn(content) || (structuredContent ?? '');
  const pieces = (content ?? []).map((block) => fileIn(block) ?? describe(block));
  const told = pieces.some((piece) => piece instanceof Blob) ? pieces : said;
  const isSplit = hasView || (structuredContent !== undefined && structuredContent !== said);
  const stored = isSplit
    ? { ...(hasView && { content, _meta }), structuredContent, [FOR_MODEL]: told }
    : told;
  if (JSON.stringify(hasView ? stored : [content, structuredContent]).length > MAX_RESULT) {
    throw new Error(`The tool ran, but its result is over ${MAX_RESULT} characters.`);
  }
  if (isError) throw new Error(stringify(said as JsonValue) || 'The tool failed.');
  return stored;
}

export const isForView = ({ result }: { readonly result?: JsonValue | undefined }) =>
  isObject(result) && FOR_MODEL in result && Array.isArray(result['content']);

/** A stored result as a view expects it. A backend may have run the call, and stored any JSON. */
export function fromStored(stored: JsonValue | undefined, isError: boolean): CallToolResult {
  if (!isError && isObject(stored) && Array.isArray(stored['content'])) {
    const { [FOR_MODEL]: said, ...result } = stored;
    return result as CallToolResult;
  }
  return {
    content: [{ type: 'text', text: stringify(stored) }],
    ...(isError ? { isError } : isObject(stored) && { structuredContent: stored }),
  };
}
