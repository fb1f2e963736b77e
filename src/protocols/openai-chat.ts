import type { ChatRequest } from '../model/client.js';
import { contentsOf, textOf, type Content } from '../model/content.js';
import { createId } from '../model/ids.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import {
  annotation,
  announceCall,
  ArrivingCalls,
  finishCall,
  modelFile,
  prose,
  updatesOf,
  usageOf,
  type DraftCall,
} from './decoding.js';
import {
  describeTool,
  echoOf,
  encodeInput,
  functionOf,
  inlineFile,
  nonEmpty,
  resultText,
  simplify,
  type InlineFile,
  type LinkedFile,
} from './encoding.js';
import { reportedError } from './failures.js';
import { createContentReader, createSourceReader } from './openai-chat-content.js';
import { REMEDIES, suitModel, THOUGHT, type Answer } from './openai-chat-dialects.js';
import { cutOf } from './openai-chat-finish.js';
import type { Protocol } from './protocol.js';
import { withRemedies } from './remedies.js';
import { withToolFiles } from './tool-files.js';
import { asNumber, asObject, asObjects, asString, parseJson, stringify } from './wire.js';

export const NAME = 'openai-chat';

/** OpenAI's Chat Completions, and the many services that imitate it. */
export const openaiChat: Protocol = {
  encode,
  decode: withRemedies(decode, REMEDIES),
  toEvents: (reply) => (asObjects(reply.choices).length > 0 ? [reply] : []),
};

async function encode(request: ChatRequest) {
  const { model, instructions, tools, body, messages: history } = withToolFiles(request);
  const messages: JsonObject[] = instructions ? [{ role: 'system', content: instructions }] : [];
  const lastQuestion = history.findLastIndex(
    (message) => message.role === 'user' && request.messages.includes(message),
  );
  const modelName = asString(body?.model ?? model);
  for (const [index, message] of history.entries()) {
    const { role } = message;
    if (role === 'assistant') {
      const answer = await encodeAnswer(message, index > lastQuestion);
      if (answer) messages.push(suitModel(answer, modelName));
    } else if (role === 'tool') {
      for (const part of contentsOf([message], 'tool-result')) {
        messages.push({ role, tool_call_id: part.callId, content: resultText(part) });
      }
    } else {
      const content =
        role === 'system'
          ? textOf([message])
          : simplify(
              await encodeInput(message, NAME, {
                text: (text) => ({ type: 'text', text }),
                file,
                link,
              }),
            );
      if (content) messages.push({ role, content });
    }
  }
  return {
    model,
    messages,
    tools: nonEmpty(tools.map((tool) => ({ type: 'function', function: describeTool(tool) }))),
    stream: true,
    stream_options: { include_usage: true },
  };
}

/** Only a picture can be given by its URL. */
function link({ type, url }: LinkedFile): JsonObject | undefined {
  return type.startsWith('image/') ? { type: 'image_url', image_url: { url } } : undefined;
}

function file({ type, name, url, base64 }: InlineFile): JsonObject {
  if (type.startsWith('image/')) return { type: 'image_url', image_url: { url } };
  if (!type.startsWith('audio/')) return { type: 'file', file: { filename: name, file_data: url } };
  const format = type.endsWith('wav') ? 'wav' : 'mp3';
  return { type: 'input_audio', input_audio: { data: base64, format } };
}

async function encodeAnswer(message: ChatMessage, isCurrent: boolean): Promise<Answer | undefined> {
  const text = textOf([message]);
  const calls = contentsOf([message], 'tool-call')
    .filter(({ serverRun }) => !serverRun)
    .map((call) => ({
      id: call.callId,
      type: 'function',
      function: functionOf(call),
      ...echoOf(call, NAME),
    }));
  const pictures = contentsOf([message], 'data').filter(({ blob }) =>
    blob.type.startsWith('image/'),
  );
  if (!text && calls.length + pictures.length === 0) return undefined;
  const thoughts = contentsOf([message], 'reasoning');
  const reasoning = thoughts.find((part) => echoOf(part, NAME));
  const echo = echoOf(reasoning, NAME);
  const thought = reasoning?.text ?? '';
  let offset = 0;
  const details = asObjects(echo?.details).map(({ length, ...detail }) =>
    length
      ? { ...detail, [textField(detail)]: thought.slice(offset, (offset += Number(length))) }
      : detail,
  );
  return {
    role: 'assistant',
    content: text || (calls.length > 0 ? null : '[A picture.]'),
    // Where OpenRouter gives a model's own pictures, it takes them back for the model to change.
    images: nonEmpty((await Promise.all(pictures.map(inlineFile))).map(file)),
    tool_calls: nonEmpty(calls),
    reasoning_content: isCurrent && echo?.resend ? thought : undefined,
    reasoning_details: nonEmpty(details),
    [THOUGHT]: thoughts.map((part) => part.text).join(''),
  };
}

const textField = ({ type }: JsonObject) => (type === 'reasoning.summary' ? 'summary' : 'text');

async function* decode(events: AsyncIterable<JsonObject>): AsyncGenerator<ChatResponseUpdate> {
  const calls = new CallJoiner();
  const details: JsonObject[] = [];
  const readContent = createContentReader();
  const readSources = createSourceReader();
  let said = '';
  let resend = false;
  let hasAnswered = false;
  let hasEnded = false;
  let isUnderstood = false;
  for await (const event of events) {
    const choice = asObjects(event.choices).find(({ index }) => !index) ?? {};
    if (choice.error) throw reportedError(choice);
    const delta = asObject(choice.delta ?? choice.message);
    isUnderstood ||= !!event.choices;
    resend ||= !!delta.reasoning_content;
    const detailed = asObjects(delta.reasoning_details).map((detail) =>
      joinDetail(details, detail),
    );
    const read = readContent(delta);
    said += textOf([{ contents: read }]);
    const contents = [
      ...readSources(event),
      ...prose(
        'reasoning',
        'reasoning',
        detailed.join('') || delta.reasoning_content || delta.reasoning,
      ),
      ...read,
      ...prose('text', 'text', delta.refusal),
      ...asObjects(delta.images).flatMap((image) =>
        modelFile(asString(asObject(image.image_url).url)),
      ),
      ...asObjects(delta.annotations).flatMap((note) =>
        annotation(asObject(note.url_citation), 'text', said),
      ),
      ...asObjects(delta.tool_calls).flatMap((piece) => calls.add(piece, !choice.delta)),
    ];
    hasAnswered ||= contents.some(({ type }) => type !== 'reasoning');
    yield* updatesOf(contents);

    const counts = asObject(event.usage ?? asObject(event.x_groq).usage);
    const { usage } = usageOf(counts.prompt_tokens, counts.completion_tokens, counts.total_tokens);
    if (usage) yield { contents: [], usage };

    const reason = asString(choice.finish_reason);
    if (reason === 'error') throw reportedError(choice);
    if (reason || (event.type === 'done' && isUnderstood && (!hasEnded || calls.hasChanged))) {
      hasEnded = true;
      const cut = cutOf(reason, hasAnswered);
      const finished = calls.finish(!!cut);
      const echo =
        resend || details.length > 0 ? { [NAME]: { resend, details: [...details] } } : undefined;
      yield {
        contents: [...prose('reasoning', 'reasoning', '', echo), ...finished],
        finishReason: cut ?? (finished.length > 0 ? 'tool-calls' : 'stop'),
      };
    }
  }
}

/** Gives the text of a piece of OpenRouter's signed reasoning, and keeps only its length. */
export function joinDetail(details: JsonObject[], piece: JsonObject): string {
  const { text, summary, ...fields } = piece;
  const added = asString(text ?? summary);
  const last = details.at(-1);
  const continues = last && !piece.data && last.type === piece.type && last.index === piece.index;
  const earlier = continues ? details.pop() : undefined;
  const signature = fields.signature || earlier?.signature;
  const length = (asNumber(earlier?.length) ?? 0) + added.length;
  details.push({ ...earlier, ...fields, ...(signature ? { signature } : {}), length });
  return added;
}

/** Some servers send `{}` before the arguments, or the whole of them once more at the end. */
function joinArguments(earlier: string, added: string): string {
  const isRepeat = added === earlier && parseJson(added) !== undefined;
  return isRepeat || (earlier === '{}' && added.trim()) ? added : earlier + added;
}

/** Joins the pieces of calls. Servers differ over whether `index` or `id` tells them apart. */
class CallJoiner {
  hasChanged = false;
  readonly #arriving = new ArrivingCalls();
  readonly #byId = new Map<string, DraftCall>();
  readonly #idByIndex = new Map<number | undefined, string>();

  add(piece: JsonObject, isWhole: boolean): Content[] {
    const index = asNumber(piece.index);
    const { name, arguments: json } = asObject(piece.function);
    const givenId = asString(piece.id);
    // Arguments under an index that no call has had go on with the latest call.
    const isStray = json && !name && !this.#idByIndex.has(index);
    const known = this.#byId.get(this.#idByIndex.get(isStray ? undefined : index) ?? '');
    // Gemini gives parallel calls one index and no ids: a name after whole arguments is a new call.
    const isNew = isWhole || (name && json && parseJson(known?.json ?? '') !== undefined);
    const callId = givenId || (!isNew && known?.callId) || `call_${createId()}`;
    const earlier = this.#byId.get(callId);
    const added = stringify(json ?? '');
    const call = {
      ...earlier,
      callId,
      name: earlier?.name || asString(name),
      json: joinArguments(earlier?.json ?? '', added),
      ...(piece.extra_content ? { echo: { [NAME]: { extra_content: piece.extra_content } } } : {}),
    };
    this.#byId.set(callId, call);
    this.#idByIndex.set(index, callId).set(undefined, callId);
    this.hasChanged = true;
    const goesOn =
      earlier?.name === call.name && call.json.length === earlier.json.length + added.length;
    return goesOn ? this.#arriving.add(call, added) : [this.#arriving.begin(call)];
  }

  /** In a reply that was cut off, no arguments yet does not mean no arguments. */
  finish(wasCut: boolean): Content[] {
    this.hasChanged = false;
    return [...this.#byId.values()].map((call) =>
      wasCut && !call.json.trim() ? announceCall(call) : finishCall(call),
    );
  }
}
