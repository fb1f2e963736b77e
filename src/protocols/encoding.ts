// What the encoders share.
import { blobToBase64 } from '../model/base64.js';
import type { ToolDefinition } from '../model/client.js';
import {
  contentsOf,
  type Content,
  type DataContent,
  type ToolCallContent,
  type ToolResultContent,
  type UriContent,
} from '../model/content.js';
import { isObject, type JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { canCarry, canLink, isTextFile } from '../model/file-kinds.js';
import { fitPicture } from './pictures.js';
import { stringify } from './wire.js';

/** Stands in for the result of a backend's call that never had one. */
export const NO_RESULT = 'The call gave no result.';

/** Goes before a greeting, for a service that wants the visitor to speak first. */
export const OPENING = '[The chat opens.]';

/** How each kind of picture begins, in base64. */
const PICTURE_STARTS = [
  ['/9j/', 'image/jpeg'],
  ['iVBOR', 'image/png'],
  ['R0lGOD', 'image/gif'],
  ['UklGR', 'image/webp'],
] as const;

export interface LinkedFile {
  readonly name: string;
  readonly type: string;
  readonly url: string;
}

export interface InlineFile extends LinkedFile {
  readonly base64: string;
}

/** How a protocol writes each thing that a visitor can send. */
interface InputShapes {
  text(text: string): JsonObject;
  file(file: InlineFile): JsonObject;
  /** Gives nothing for a kind of file that the protocol cannot take by its URL. */
  link?(file: LinkedFile): JsonObject | undefined;
  /** A text file goes in a part of its own, as any other file, or by default as text. */
  readonly textFile?: 'file' | ((text: string, name: string) => JsonObject);
}

/** A message's text and files. A file that the protocol cannot carry becomes a note. */
export async function encodeInput(
  { contents }: ChatMessage,
  protocol: string,
  shapes: InputShapes,
): Promise<JsonObject[]> {
  const parts = [];
  for (const part of contents) {
    if (part.type === 'text' && part.text.trim()) parts.push(shapes.text(part.text));
    if (part.type === 'uri') parts.push(encodeLink(linkedFile(part), protocol, shapes));
    if (part.type !== 'data') continue;
    const { blob, name = 'file' } = part;
    const info = { type: blob.type, name };
    const label = `Attached file ${JSON.stringify(name)}`;
    if (blob.size === 0) parts.push(shapes.text(`[${label} is empty.]`));
    else if (!canCarry(protocol, info))
      parts.push(shapes.text(`[${label} is of a kind that cannot be sent.]`));
    else if (!isTextFile(info) || shapes.textFile === 'file') {
      const sent = blob.type.startsWith('image/') ? await fitPicture(blob) : blob;
      parts.push(shapes.file(await inlineFile({ ...part, blob: sent })));
    } else if (shapes.textFile) parts.push(shapes.textFile(await blob.text(), name));
    else parts.push(shapes.text(`[${label}]\n${await blob.text()}`));
  }
  return parts;
}

/** The note keeps the URL, which the backend or a tool may be able to read. */
function encodeLink(file: LinkedFile, protocol: string, shapes: InputShapes): JsonObject {
  const shaped = canLink(protocol, file) ? shapes.link?.(file) : undefined;
  return shaped ?? shapes.text(`[Attached file ${JSON.stringify(file.name)}: ${file.url} ]`);
}

export function linkedFile({ url, mediaType, name = 'file' }: UriContent): LinkedFile {
  return { name, type: mediaType || 'application/octet-stream', url };
}

export async function inlineFile({ blob, name = 'file' }: DataContent): Promise<InlineFile> {
  const isMistyped = isTextFile({ type: blob.type, name }) && !isTextFile(blob);
  const given = isMistyped ? 'text/plain' : blob.type || 'application/octet-stream';
  const base64 = await blobToBase64(blob);
  // A browser types a file by its name, and Anthropic refuses a picture whose bytes disagree.
  const found = PICTURE_STARTS.find(([start]) => base64.startsWith(start))?.[1];
  const type = found && given.startsWith('image/') ? found : given;
  return { name, type, base64, url: `data:${type};base64,${base64}` };
}

/** Lone text as a plain string, which is all that some servers accept. */
export function simplify(parts: JsonObject[]): string | JsonObject[] {
  return parts.every(({ type }) => type === 'text')
    ? parts.map(({ text }) => stringify(text)).join('\n\n')
    : parts;
}

export function echoOf(part: Content | undefined, protocol: string): JsonObject | undefined {
  const echo = part?.echo?.[protocol];
  return isObject(echo) ? echo : undefined;
}

export function describeTool({ name, description, parameters }: ToolDefinition) {
  return { name, description, parameters: { type: 'object', properties: {}, ...parameters } };
}

export function functionOf(call: Pick<ToolCallContent, 'name' | 'arguments'>) {
  return { name: call.name, arguments: JSON.stringify(call.arguments) };
}

/** A result for a protocol that has no flag for failure. */
export function resultText({ result, isError }: ToolResultContent): string {
  return (isError ? 'Error: ' : '') + stringify(result);
}

/** Services reject an empty list where they accept none. */
export function nonEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** By call id, what to tell the model of a call that the visitor refused and no backend has closed. */
export function refusalsIn(history: readonly ChatMessage[]): Map<string | undefined, string> {
  const asked = new Map(
    contentsOf(history, 'approval-request').map((part) => [part.approvalId, part]),
  );
  const refused = contentsOf(history, 'approval-response').filter(({ approved }) => !approved);
  return new Map(
    refused.map(({ approvalId }) => [
      asked.get(approvalId)?.callId,
      'The user declined this call.',
    ]),
  );
}
