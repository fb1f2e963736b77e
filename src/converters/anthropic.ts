import type { Content } from '../model/content.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { decodeProse, finishBlock } from '../protocols/anthropic.js';
import { citation } from '../protocols/decoding.js';
import { asString } from '../protocols/wire.js';
import { anthropicFile, fileNote } from './files.js';
import {
  blocksOf,
  convertRows,
  listAt,
  resultOf,
  textAt,
  textPart,
  toMessage,
  toQuestion,
  unknown,
} from './rows.js';

/** The `messages` of Anthropic's Messages API. Throws `invalid` for one that cannot be read. */
export function fromAnthropic(messages: readonly unknown[]): ChatMessage[] {
  return convertRows(messages, (row) => {
    const { role } = row.fields;
    const blocks = blocksOf(row.fields);
    if (role === 'assistant') return toMessage(row, role, readAnswer(blocks));
    if (role === 'user') return toQuestion(row, blocks.flatMap(readInput));
    if (role === 'system') return toMessage(row, role, blocks.flatMap(textPart));
    throw unknown('role', role);
  });
}

export function readInput(block: JsonObject): Content | Content[] {
  switch (block.type) {
    case 'text':
      return textPart(block);
    case 'image':
    case 'document':
      return anthropicFile(block);
    case 'container_upload':
      return fileNote(undefined);
    case 'search_result':
      return citation({ url: block.source, title: block.title, content: resultOf(block.content) });
    case 'tool_result':
      return {
        type: 'tool-result',
        callId: textAt(block, 'tool_use_id'),
        result: resultOf(block.content),
        ...(block.is_error === true && { isError: true }),
      };
    default:
      throw unknown('block', block.type);
  }
}

function readAnswer(blocks: readonly JsonObject[]): Content[] {
  let id = '';
  let end = 0;
  return blocks.flatMap((value, index) => {
    const type = asString(value.type);
    if (!type) throw unknown('block’s type', undefined);
    if (type === 'text') textAt(value, 'text');
    if (type.endsWith('tool_use')) for (const name of ['id', 'name']) textAt(value, name);
    // Citations cut one passage into many blocks.
    if (type !== 'text' || blocks[index - 1]?.type !== 'text') [id, end] = [`${index}`, 0];
    const start = end;
    end += asString(value.text).length;
    return [
      ...decodeProse(id, value),
      ...finishBlock({ id, value, json: '', start, sources: listAt(value, 'citations') }),
    ];
  });
}
