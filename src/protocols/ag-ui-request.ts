import type { ChatRequest } from '../model/client.js';
import { contentsOf, textOf, type ToolResultContent } from '../model/content.js';
import { isObject, type JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { answersIn, NAME, toResume } from './ag-ui-interrupts.js';
import {
  refusalsIn,
  describeTool,
  echoOf,
  encodeInput,
  functionOf,
  NO_RESULT,
  nonEmpty,
  simplify,
} from './encoding.js';
import { goingOn } from './going-on.js';
import { memoryThread } from './mastra.js';
import { isToolFile, withToolFiles } from './tool-files.js';
import { asString, stringify } from './wire.js';

export { NAME };

/** A message, and the results that must come straight after it. */
interface Entry {
  readonly message: JsonObject;
  readonly calls: JsonObject[];
  readonly results: Map<string, JsonObject>;
}

export async function encode(given: ChatRequest): Promise<JsonObject> {
  const request = goingOn(given);
  const { threadId, conversationId, turnId, instructions, model, tools, state } = request;
  const answers = answersIn(request.messages);
  const isTanStack = contentsOf(request.messages, 'tool-call').some(
    (call) => echoOf(call, NAME)?.isTanStack,
  );
  // Its server takes only text as a tool's result.
  const { messages } = isTanStack ? withToolFiles(request) : request;
  // TanStack AI would put the results after a new message, where no model takes them.
  const isOwed = answers.length > 0 && !(isTanStack && messages.at(-1)?.role === 'user');
  const resuming = isOwed ? pausedCalls(messages) : [];
  const system: ChatMessage[] = instructions
    ? [{ id: 'instructions', role: 'system', contents: [{ type: 'text', text: instructions }] }]
    : [];
  return {
    threadId: conversationId ?? memoryThread(request) ?? threadId,
    runId: turnId,
    parentRunId: echoOf(answers[0], NAME)?.parentRunId,
    messages: withUniqueIds(await encodeMessages([...system, ...messages], resuming)),
    tools: tools.map((tool) => ({ ...describeTool(tool), description: tool.description ?? '' })),
    context: encodeContext(request),
    state: state ?? {},
    forwardedProps: { ...request.options, model },
    resume: nonEmpty(answers.map(toResume)),
  };
}

/** The run that is resumed owes a result to each of its calls, and not only to those it asked about. */
function pausedCalls(messages: readonly ChatMessage[]) {
  const last = messages.filter(({ role }) => role === 'assistant').slice(-1);
  const parts = [...contentsOf(last, 'tool-call'), ...contentsOf(last, 'approval-request')];
  return parts.map(({ callId }) => callId);
}

/** One entry for each field, since an entry's value has to be text. */
function encodeContext({ context = {} }: ChatRequest): JsonObject[] {
  const fields = Object.entries(isObject(context) ? context : { context });
  return fields.map(([description, value]) => ({ description, value: stringify(value) }));
}

async function encodeMessages(history: ChatMessage[], resuming: (string | undefined)[]) {
  const refusals = refusalsIn(history);
  const entries: Entry[] = [];
  const callers = new Map<string, Entry>();
  const add = (message: JsonObject) => {
    const entry: Entry = { message, calls: [], results: new Map() };
    entries.push(entry);
    return entry;
  };
  for (const message of history) {
    const { id, role } = message;
    if (role === 'system') add({ id, role, content: textOf([message]) });
    if (role === 'user') add({ id, role, content: simplify(await encodeQuestion(message)) });
    if (role === 'system' || role === 'user') continue;

    // Parts keep the ids that the agent gave them, by which it merges history into its own.
    let current: Entry | undefined;
    for (const part of message.contents) {
      const { parentMessageId, isTanStack, ...echo } = echoOf(part, NAME) ?? {};
      if (part.type === 'reasoning') {
        if (part.id) add({ id: part.id, role: 'reasoning', content: part.text, ...echo });
      } else if (part.type === 'text') {
        current = add({ id: part.id ?? id, role: 'assistant', content: part.text, ...echo });
      } else if (part.type === 'tool-call') {
        const { callId } = part;
        if (!current || (parentMessageId && parentMessageId !== current.message.id)) {
          current = add({ id: parentMessageId ?? callId, role: 'assistant' });
        }
        current.calls.push({ id: callId, type: 'function', function: functionOf(part), ...echo });
        callers.set(callId, current);
        if (!resuming.includes(callId))
          current.results.set(
            callId,
            encodeResult({
              type: 'tool-result',
              callId,
              result: refusals.get(callId) ?? NO_RESULT,
              isError: true,
            }),
          );
      } else if (part.type === 'tool-result') {
        const caller = callers.get(part.callId);
        const files = message.contents
          .filter(isToolFile)
          .filter(({ resultOf }) => resultOf === part.callId);
        const encoded = encodeResult(part, await encodeQuestion({ role, contents: files }));
        if (caller) caller.results.set(part.callId, encoded);
        else if (role === 'tool') add(encoded);
      }
    }
  }
  return entries.flatMap(({ message, calls, results }) => [
    { ...message, toolCalls: nonEmpty(calls) },
    ...results.values(),
  ]);
}

const kindOf = (type: string) => /^(image|audio|video)\/(?!svg)/.exec(type)?.[1] ?? 'document';

function encodeQuestion(message: ChatMessage) {
  return encodeInput(message, NAME, {
    text: (text) => ({ type: 'text', text }),
    file: ({ type, name, base64 }) => ({
      type: kindOf(type),
      source: { type: 'data', value: base64, mimeType: type },
      metadata: { filename: name },
    }),
    link: ({ type, name, url }) => ({
      type: kindOf(type),
      source: { type: 'url', value: url, mimeType: type },
      metadata: { filename: name },
    }),
    textFile: 'file',
  });
}

function encodeResult(
  { id, callId, result, isError }: ToolResultContent,
  files: JsonObject[] = [],
): JsonObject {
  const content = stringify(result);
  return {
    id: id ?? `${callId}-result`,
    role: 'tool',
    toolCallId: callId,
    content: files.length > 0 ? [{ type: 'text', text: content }, ...files] : content,
    error: isError ? content : undefined,
  };
}

/** Some agents number their messages afresh in each run. */
function withUniqueIds(messages: JsonObject[]): JsonObject[] {
  const taken = new Set<string>();
  return messages.map((message, index) => {
    const given = asString(message.id);
    const id = !given || taken.has(given) ? `${given}-${index}` : given;
    taken.add(id);
    return { ...message, id };
  });
}
