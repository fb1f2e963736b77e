import { fromLangChain } from './langchain.js';
import { withService, type HistoryAccess } from './history-service.js';
import { filesIn } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { ChatHistory, HistoryThread } from '../model/history.js';
import { isObject, type JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { Checkpoints, idOf } from '../protocols/langgraph-checkpoints.js';
import {
  ANSWER_TO,
  FILES_OF,
  isQuestion,
  isSummary,
  messagesIn,
  noteOn,
  partsOf,
  textIn,
} from '../protocols/langgraph-messages.js';
import { ORIGINAL_ID, threadUrl, toUuid } from '../protocols/langgraph-threads.js';
import { below } from '../protocols/runs.js';
import type { Service } from '../protocols/service.js';
import { asObject, asObjects, asString, parseJson } from '../protocols/wire.js';
import { titleOf } from '../transcript/title.js';

export interface LangGraphHistoryOptions extends HistoryAccess {
  /** List only the threads whose metadata holds this. A new thread gets that of `body.metadata`. */
  readonly metadata?: JsonObject | undefined;
}

/** Each thread comes with its whole state, so a page holds few. */
const PAGE_SIZE = 20;
/** A page of messages reaches back through a graph's summaries until it has this many questions. */
const PAGE_QUESTIONS = 10;

/** The threads of a LangGraph server, which has no search for words. */
export function langGraphHistory(options: LangGraphHistoryOptions): ChatHistory {
  const { metadata } = options;
  return {
    list: ({ cursor = 0, signal }) =>
      withService(options, signal, async (service) => {
        const offset = Number(cursor);
        const query = {
          metadata,
          limit: PAGE_SIZE,
          offset,
          sort_by: 'updated_at',
          sort_order: 'desc',
        };
        const found = await service.call(
          'POST',
          below(service.endpoint, 'threads', 'search'),
          query,
        );
        if (!Array.isArray(found)) throw notLangGraph();
        const threads = [];
        for (const thread of asObjects(found)) threads.push(await summarize(service, thread));
        return { threads, cursor: found.length < PAGE_SIZE ? undefined : offset + found.length };
      }),
    load: (threadId, { cursor, signal }) =>
      withService(options, signal, async (service) => {
        const checkpoints = new Checkpoints(service, threadId);
        if (cursor) return readPage(checkpoints, await checkpoints.read(`${cursor}`), [], []);
        const head = await readState(service, threadId);
        // The server says the same of a thread that is another user's as of one that it lacks.
        if (!head) return new Response(null, { status: 404 });
        const { messages, __interrupt__, ...state } = asObject(head.values);
        const interrupts = await checkpoints.waitingIn(head);
        return {
          ...(await readPage(checkpoints, head, messagesIn(head.values), interrupts)),
          state,
        };
      }),
    rename: (threadId, title) =>
      withService(options, undefined, (service) =>
        service.call('PATCH', threadUrl(service, threadId), { metadata: { title } }),
      ),
    delete: (threadId) =>
      withService(options, undefined, (service) =>
        service.call('DELETE', threadUrl(service, threadId), undefined, [404]),
      ),
  };
}

/** Some rows of a state, after those that the graph had dropped from its context by then. */
async function readPage(
  checkpoints: Checkpoints,
  state: JsonObject,
  rows: JsonObject[],
  interrupts: readonly JsonObject[],
) {
  const pageUpTo = (cursor?: string) => ({ messages: toTranscript(rows, interrupts), cursor });
  for (let earlier; (earlier = await checkpoints.beforeTrimming(state)); state = earlier.state) {
    if (rows.filter(isQuestion).length >= PAGE_QUESTIONS) return pageUpTo(idOf(state));
    rows = [...earlier.dropped, ...rows];
  }
  return pageUpTo();
}

/** A graph's messages as the visitor saw them, without what was written only for its model. */
function toTranscript(rows: readonly JsonObject[], interrupts: readonly JsonObject[]) {
  const spoken = rows.filter((row, index) => {
    const before = rows[index - 1] ?? {};
    // A node often adds the answer that it was given as a message of its own.
    const isEcho = isQuestion(row) && noteOn(before, ANSWER_TO) && textIn(row) === textIn(before);
    return !isSummary(row) && !isEcho;
  });
  const byId = new Map(spoken.map((row) => [row.id, row]));
  return fromLangChain(spoken, { interrupts }).flatMap((message): ChatMessage[] => {
    const row = byId.get(message.id) ?? {};
    const [resultOf, text] = [noteOn(row, FILES_OF), noteOn(row, ANSWER_TO)];
    const files = filesIn([message]).map((file) => ({ ...file, resultOf }));
    if (resultOf) return [{ id: message.id, role: 'tool', contents: files }];
    if (!text) return [message];
    return [
      { id: `${message.id}-asked`, role: 'assistant', contents: [{ type: 'text', text }] },
      message,
    ];
  });
}

/** Gives nothing for a 404. Taking any other answer for an empty thread would empty the cache. */
async function readState(service: Service, threadId: string): Promise<JsonObject | undefined> {
  const url = threadUrl(service, threadId, 'state');
  const { status, chunks } = await service.open('GET', url, { expected: [404] });
  if (status === 404) return undefined;
  let text = '';
  for await (const chunk of chunks) text += chunk;
  const state = parseJson(text);
  if (!isObject(state) || !('values' in state)) throw notLangGraph();
  return state;
}

const notLangGraph = () =>
  new ThreadkeepError('bad-response', 'The answer was not that of a LangGraph server.');

async function summarize(service: Service, thread: JsonObject): Promise<HistoryThread> {
  const uuid = asString(thread.thread_id);
  const { title, [ORIGINAL_ID]: original } = asObject(thread.metadata);
  // A copy of a thread has the metadata of the one that it was made from.
  const isOurs = toUuid(asString(original)).toLowerCase() === uuid.toLowerCase();
  const readTitle = async () => {
    // The list has no values for a thread whose first run is under way, or whose last was stopped.
    const { values } = thread.values ? thread : ((await readState(service, uuid)) ?? {});
    const [first] = messagesIn(values).some(isSummary)
      ? await new Checkpoints(service, uuid).at(1)
      : [];
    const question = messagesIn(first?.values ?? values).find(isQuestion) ?? {};
    return titleOf([{ role: 'user', contents: partsOf(question) }]);
  };
  return {
    id: isOurs ? asString(original) : uuid,
    title: asString(title) || (await readTitle()) || undefined,
    updatedAt: asString(thread.updated_at) || undefined,
  };
}
