// A tool's pictures and files are parts beside its result, and not text within it.
import type { ChatRequest } from '../model/client.js';
import { isFile, type Content, type FileContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { modelFile } from './decoding.js';
import { asObject, asObjects, asString } from './wire.js';

/** A block in the form of AG-UI, the AI SDK, Anthropic, LangChain, MCP or OpenAI. */
function fileOf(block: JsonObject, resultOf: string): FileContent | undefined {
  const kind = /^(image|audio|video|document|file|media)/.exec(asString(block.type))?.[1];
  if (!kind) return undefined;
  const fields = { ...block, ...asObject(block.image_url), ...asObject(block.source) };
  const given = fields.mimeType ?? fields.mime_type ?? fields.mediaType ?? fields.media_type;
  const mediaType = asString(given) || (kind === 'image' ? 'image/*' : undefined);
  const name = asString(block.filename ?? asObject(block.metadata).filename) || undefined;
  const isLinked = fields.type === 'url';
  const url = asString(fields.url ?? block.image_url ?? (isLinked && fields.value));
  const data = asString(fields.data ?? fields.base64 ?? (fields.type === 'data' && fields.value));
  if (url && !url.startsWith('data:'))
    return defined({ type: 'uri', url, mediaType, name, resultOf } as const);
  // Any JSON may have a `type` and `data`, so only what says its media type counts as a file.
  if (!url && !(given && /^[\w+/]+=*$/.test(data))) return undefined;
  const [file] = modelFile(url || `data:${mediaType};base64,${data}`);
  return file?.type === 'data' ? defined({ ...file, name, resultOf }) : undefined;
}

/** The files among some blocks of a call's result. */
export function filesOf(callId: string, blocks: JsonValue | undefined): FileContent[] {
  return asObjects(blocks)
    .flatMap((block) => fileOf(block, callId) ?? [])
    .map((file, index) => ({ ...file, id: `${callId}#${index}` }));
}

/** A result's content without its files, and those files. */
export function partFiles(callId: string, content: JsonValue): [JsonValue, FileContent[]] {
  const files = filesOf(callId, content);
  const isKept = (block: JsonObject) => !fileOf(block, callId);
  return [files.length > 0 ? asObjects(content).filter(isKept) : content, files];
}

export const isToolFile = (part: Content): part is FileContent & { resultOf: string } =>
  isFile(part) && !!part.resultOf;

/**
 * The request with the files of the page's tools in a message after their results, since every
 * provider takes a file from the user. Those of a backend's own tools are the backend's to send.
 */
export function withToolFiles(request: ChatRequest): ChatRequest {
  const messages = request.messages.flatMap((message): ChatMessage[] => {
    const files = message.contents.filter(isToolFile);
    if (files.length === 0) return [message];
    const rest = { ...message, contents: message.contents.filter((part) => !isToolFile(part)) };
    const contents = files.flatMap((file): Content[] => [
      { type: 'text', text: `[From the result of call ${file.resultOf}, not from the user:]` },
      file,
    ]);
    return message.role === 'tool'
      ? [rest, { id: `${message.id ?? ''}-files`, role: 'user', contents }]
      : [rest];
  });
  return { ...request, messages };
}
