import { lengthOfCircumstances } from '../model/circumstances.js';
import { contentsOf, filesIn, isFile, type Content, type FileContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import { memoize } from '../model/memoize.js';
import { withMentionIds } from '../model/mention.js';
import { withQuotedText } from '../model/quotation.js';
import type { ChatMessage } from '../model/message.js';
import { forModel } from '../model/split-result.js';
import { isCutShort, messagesOf, type OmittedFile, type Turn } from '../model/turn.js';
import { isTextFile } from '../model/file-kinds.js';
import { asks, isRefused, refusedFiles } from '../transcript/refused-files.js';
import { withLostResults } from './lost-results.js';

/** About 100,000 tokens of English. */
export const DEFAULT_HISTORY_BUDGET = 400_000;
/** Earlier files are sent again up to this many bytes in all. */
const FILE_BYTES = 20 * 2 ** 20;
/** Anthropic refuses a request with more pictures, unless they are all small. */
const MAX_PICTURES = 20;
/** What an image or document counts against the budget: roughly its tokens, as characters. */
const FILE_COST = 5000;

// Each request goes over all the turns before it, so what depends on one turn alone is memoized,
// and a turn that needs no change keeps its identity.
const partsOf = memoize((turn: Turn) => messagesOf([turn]).flatMap(({ contents }) => contents));

const filesOf = memoize((turn: Turn) => partsOf(turn).filter(isFile));

const withoutAnyFile = memoize((turn: Turn) => withNotes(turn, filesOf(turn)));

/**
 * Some turns of a branch, oldest first, with a note in place of each file that was refused.
 *
 * @param count How many of the first turns are wanted.
 */
export function withoutRefusedFiles(turns: readonly Turn[], count = turns.length): Turn[] {
  const refused = [...refusedFiles(turns).values()].flat();
  return turns.slice(0, count).map((turn) => withNotes(turn, refused));
}

/**
 * The newest turns that fit the budget, oldest first, ending with `current`. A question and all
 * that answered it go or stay together, so a call is never parted from its result.
 */
export async function fitBudget(
  earlier: AsyncIterable<Turn> | Iterable<Turn>,
  current: Turn,
  budget: number,
): Promise<Turn[]> {
  const kept = [current];
  let exchange: Turn[] = [];
  let questions = asks(current) ? 1 : 0;
  let room = budget;
  let bytes = 0;
  let pictures = filesIn(current.input).filter(isImage).length;
  /** Charges a part to the budget, or a note in its place. Says whether the part itself goes. */
  const admit = (part: Content): boolean => {
    const isTooMuch =
      (part.type === 'data' && bytes + part.blob.size > FILE_BYTES) ||
      (isImage(part) && pictures >= MAX_PICTURES);
    const sent =
      isFile(part) && questions > 0 && (isTooMuch || costOf(part) > room) ? noteOf(part) : part;
    if (sent.type === 'data') bytes += sent.blob.size;
    if (isImage(sent)) pictures++;
    // Once the room is gone, it does not matter by how much.
    if (room >= 0) room -= costOf(sent);
    return sent === part;
  };
  const read: Turn[] = [];
  let hasRefusal = false;
  for await (const stored of earlier) {
    read.push(stored);
    hasRefusal ||= isRefused(stored);
    // Only what follows a file decides whether it was refused.
    const isInDoubt = hasRefusal && filesOf(stored).length > 0;
    const turn = withoutAsides(isInDoubt ? withoutRefusedFiles(read.toReversed(), 1)[0]! : stored);
    const lost: Content[] = [];
    for (const { contents } of [...turn.output, ...turn.input]) {
      for (const part of contents) if (!admit(part)) lost.push(part);
    }
    const losesAll = lost.length > 0 && lost.length === filesOf(turn).length;
    exchange.push(losesAll ? withoutAnyFile(turn) : withNotes(turn, lost));
    for (const { context } of turn.input) room -= lengthOfCircumstances({ context });
    // The exchange under way is sent whole, whatever it costs.
    if (room < 0 && questions > 0) return kept.reverse();
    if (!asks(turn)) continue;
    kept.push(...exchange);
    exchange = [];
    questions++;
  }
  return [...kept, ...exchange].reverse();
}

/**
 * Turns as the messages that a provider accepts: each with an id, every call answered, every
 * answer asked for, and nothing that is the page's business alone.
 *
 * @param known How many of the first turns the service already has. They are left out.
 */
export function toRequestMessages(turns: readonly Turn[], known = 0): ChatMessage[] {
  turns = turns.map((turn, index, each) =>
    withoutAsides(withLostResults(turn, each[index - 1]?.output ?? [])),
  );
  const all: Content[] = [];
  for (const turn of turns) all.push(...partsOf(turn));
  const responded = new Set(
    contentsOf([{ contents: all }], 'approval-response').map((part) => part.approvalId),
  );
  const approvals = contentsOf([{ contents: all }], 'approval-request').filter(
    ({ pageTool, approvalId }) => !pageTool && responded.has(approvalId),
  );
  const asked = new Set(approvals.map(({ approvalId }) => approvalId));
  const paired = pairCalls(all, asked);
  return turns.slice(known).flatMap((turn) => {
    const isSent = (part: Content) => {
      if ('approvalId' in part) return asked.has(part.approvalId);
      if (part.type === 'tool-result') return paired.has(part);
      if (part.type !== 'tool-call') return true;
      return !part.incomplete && (paired.has(part) || (part.serverRun && !isCutShort(turn)));
    };
    // Copies, since the host's code may change a request in place.
    return toMessages(withOnly(turn, isSent)).map((message) => ({
      ...message,
      contents: [...message.contents],
    }));
  });
}

const toMessages = memoize((turn: Turn): ChatMessage[] => {
  const mend = (part: Content) => (isCutShort(turn) ? withoutReference(part) : [part]);
  return messagesOf([mapParts(turn, (parts) => withMentionIds(parts).map(forModel).flatMap(mend))])
    .map(({ metadata, options, place, ...message }, index) => ({
      ...message,
      id: message.id ?? `${turn.id}-${index}`,
      contents: message.role === 'user' ? withQuotedText(message.contents) : message.contents,
    }))
    .filter(({ contents }) => contents.length > 0);
});

/**
 * A turn without what is only there to be watched: steps, progress and the work of sub-agents. A
 * sub-agent's call stays if the page or the visitor has to answer it.
 */
export const withoutAsides = memoize((turn: Turn): Turn => {
  const asked = new Set(contentsOf(turn.output, 'approval-request').map(({ callId }) => callId));
  const isKept = (part: Content) => {
    if (part.type === 'step' || (part.type === 'tool-result' && part.preliminary)) return false;
    if (!part.subagentId || 'approvalId' in part) return true;
    return part.type === 'tool-call' && (!part.serverRun || asked.has(part.callId));
  };
  return withOnly(turn, isKept);
});

/**
 * The calls that have a result or an approval, and the results that have either before them. Some
 * services use the same ids in every turn, so an answer belongs to the latest call with its id.
 */
function pairCalls(parts: readonly Content[], asked: ReadonlySet<string>): Set<Content> {
  const paired = new Set<Content>();
  const latest = new Map<string | undefined, Content>();
  for (const part of parts) {
    if (part.type === 'tool-call') latest.set(part.callId, part);
    const isApproval = part.type === 'approval-request' && asked.has(part.approvalId);
    if (!isApproval && part.type !== 'tool-result') continue;
    // An approval may stand in for a call that the reply did not show.
    const call = latest.get(part.callId) ?? (isApproval ? part : undefined);
    if (!call) continue;
    latest.set(part.callId, call);
    paired.add(call).add(part);
  }
  return paired;
}

/**
 * An AI SDK route sends OpenAI the id of a part in its place, but a reply that was cut short may
 * not be stored there. So its words go without their id, and the provider's own calls do not go.
 */
function withoutReference(part: Content): Content[] {
  const { echo, ...bare } = part;
  const json = JSON.stringify(echo?.['ai-sdk'] ?? {});
  if (part.type === 'tool-call') return json.includes('"providerExecuted":true') ? [] : [part];
  return [json.includes('"itemId":') ? bare : part];
}

function withOnly(turn: Turn, isKept: (part: Content) => boolean | undefined): Turn {
  return partsOf(turn).every(isKept) ? turn : mapParts(turn, (parts) => parts.filter(isKept));
}

/** A turn with a note in place of each of these files. */
function withNotes(turn: Turn, files: readonly Content[]): Turn {
  const isLost = (part: Content): part is FileContent => isFile(part) && files.includes(part);
  if (!filesOf(turn).some(isLost)) return turn;
  return mapParts(turn, (parts) => parts.map((part) => (isLost(part) ? noteOf(part) : part)));
}

function mapParts(turn: Turn, change: (parts: readonly Content[]) => Content[]): Turn {
  const map = (messages: readonly ChatMessage[]) =>
    messages.map((message) => ({ ...message, contents: change(message.contents) }));
  return { ...turn, output: map(turn.output), input: map(turn.input) };
}

function isImage(part: Content): boolean {
  if (!isFile(part)) return false;
  return (part.type === 'data' ? part.blob.type : (part.mediaType ?? '')).startsWith('image/');
}

const costOf = memoize((part: Content): number => {
  if (part.type === 'data')
    return isTextFile({ type: part.blob.type, name: part.name }) ? part.blob.size : FILE_COST;
  if (part.type === 'uri') return FILE_COST;
  if ('text' in part) return part.text.length;
  // An echo may hold a whole picture, or ciphertext.
  const { echo, ...rest } = forModel(part);
  return (
    JSON.stringify(rest).length + (echo ? Math.min(JSON.stringify(echo).length, FILE_COST) : 0)
  );
});

/** By note, the file that it stands for. */
const notedFiles = new WeakMap<Content, FileContent>();

const noteOf = memoize((file: FileContent): Content => {
  const text = `[${file.name ?? 'A file'} was attached here, and is no longer included.]`;
  const note = { type: 'text', text } as const;
  notedFiles.set(note, file);
  return note;
});

/** The files in whose place `fitBudget` has put a note. */
export const lostFilesOf = memoize((turn: Turn): OmittedFile[] =>
  partsOf(turn)
    .flatMap((part) => notedFiles.get(part) ?? [])
    .map(({ name }) => defined({ turnId: turn.id, name })),
);
