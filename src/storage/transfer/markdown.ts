import { contentsOf, type Content } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { quotationIn } from '../../model/quotation.js';
import type { ChatThreadInit } from '../../model/repository.js';
import { isContinuation, isCutShort, type Turn } from '../../model/turn.js';
import {
  citeAnswer,
  withMarks,
  type CitedAnswer,
  type Source,
} from '../../transcript/citations.js';
import { literal } from './literal.js';

const SPEAKERS = { user: 'You', assistant: 'Assistant', tool: 'Tool', system: 'System' };

/** The branch that ends at `leafId`, or else the newest, as a document to read. */
export function toMarkdown({ title, turns = [] }: ChatThreadInit, leafId?: string): string {
  const byId = new Map<string | null, Turn>(turns.map((turn) => [turn.id, turn]));
  const branch = new Set<Turn>();
  const leaf = byId.get(leafId ?? null) ?? turns.at(-1);
  for (let turn = leaf; turn && !branch.has(turn); turn = byId.get(turn.parentId)) {
    branch.add(turn);
  }
  const answers: Turn[][] = [];
  for (const turn of [...branch].reverse()) {
    if (answers.length === 0 || !isContinuation(turn)) answers.push([]);
    answers.at(-1)!.push(turn);
  }
  const blocks = answers.flatMap(answerBlocks);
  return `${[`# ${literal(title || 'Untitled chat')}`, ...blocks].join('\n\n')}\n`;
}

/** A question and the turns of its answer, whose sources are numbered as they are on screen. */
function answerBlocks(turns: readonly Turn[]): string[] {
  const { sources, marks } = citeAnswer(turns.flatMap(({ output }) => output));
  const blocks = turns.flatMap((turn) => [
    ...[...turn.input, ...turn.output].flatMap((message) => messageBlocks(message, marks)),
    ...(isCutShort(turn) ? ['_This reply was cut short._'] : []),
  ]);
  return sources.length > 0 ? [...blocks, 'Sources:', sources.map(sourceLine).join('\n')] : blocks;
}

const sourceLine = ({ number, title, url, snippet = '' }: Source) =>
  `${number}. ${literal([title, url].filter(Boolean).join(', ') || snippet)}`;

/** The parts with their numbers written in. Text that only a citation divided is one text again. */
function withNumbers(contents: readonly Content[], marks: CitedAnswer['marks']): Content[] {
  const parts: Content[] = [];
  const isCited = contents.some(({ type }) => type === 'citation');
  for (const part of contents) {
    const last = parts.at(-1);
    if (part.type === 'text') {
      const text = withMarks(part.text, marks.get(part));
      const goesOn = last?.type === 'text' && last.subagentId === part.subagentId && isCited;
      if (goesOn) parts[parts.length - 1] = { ...last, text: last.text + text };
      else parts.push({ ...part, text });
    } else if (part.type !== 'citation' || part.subagentId) parts.push(part);
  }
  return parts;
}

function messageBlocks(
  { role, author, contents }: ChatMessage,
  marks: CitedAnswer['marks'],
): string[] {
  const steps = new Map(contentsOf([{ contents }], 'step').map(({ id, name }) => [id, name]));
  const blocks = withNumbers(contents, marks).flatMap((part) => {
    const text = block(part);
    if (!text || part.subagentId === undefined) return text || [];
    // Left plain, a sub-agent's words would read as the answer.
    const name = literal(steps.get(part.subagentId) || 'Sub-agent');
    return quoted(`**${name}**\n\n${text}`);
  });
  return blocks.length > 0 ? [`## ${literal(author?.name ?? SPEAKERS[role])}`, ...blocks] : [];
}

function block(part: Content): string {
  switch (part.type) {
    case 'text':
      return closeFence(part.text.trimEnd());
    case 'reasoning':
      return part.text.trim() && quoted(part.text.trim());
    case 'data':
      return `Attachment: ${literal(part.name ?? part.blob.type)}`;
    case 'uri':
      return `Attachment: ${literal([part.name, part.url].filter(Boolean).join(', '))}`;
    case 'tool-call':
      return `Called ${literal(part.name)}:\n\n${json(part.arguments)}`;
    case 'tool-result':
      return part.preliminary
        ? `Progress, with no result:\n\n${json(part.result)}`
        : json(part.result);
    case 'approval-request':
      return `Asked for approval of ${literal(part.name)}.`;
    case 'approval-response':
      return part.approved ? 'Approved.' : part.unanswered ? 'Not answered.' : 'Refused.';
    case 'citation':
      return `Source: ${literal([part.title, part.url].filter(Boolean).join(', '))}`;
    case 'step':
      return part.error ? `${literal(part.name)} failed: ${literal(part.error)}` : '';
    case 'custom':
      return quotationIn(part)?.replace(/^.*/gm, (line) => quoted(literal(line))) ?? '';
  }
}

const quoted = (text: string) => text.replace(/^/gm, '> ');

/** A reply that was stopped inside a code block would turn the rest of the file into code. */
function closeFence(text: string): string {
  let open: string | undefined;
  for (const [, fence = '', info = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)$/gm)) {
    if (!open) open = info.includes('`') ? undefined : fence;
    else if (fence.startsWith(open) && !info.trim()) open = undefined;
  }
  return open ? `${text}\n${open}` : text;
}

/** No line of JSON can begin with a backtick, so none closes the fence. */
function json(value: unknown): string {
  return `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;
}
