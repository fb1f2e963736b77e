import type { Content, ToolCallContent } from '../model/content.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate, FinishReason } from '../model/message.js';
import { defined } from '../model/defined.js';
import { encode, NAME, STEERING, STEP, THINKING } from './ai-sdk-request.js';
import { Subagents } from './ai-sdk-subagents.js';
import { markThinking } from './bound-thinking.js';
import { annotation, ArrivingCalls, citation, modelFile, prose, usageOf } from './decoding.js';
import { echoOf } from './encoding.js';
import { reportedError } from './failures.js';
import type { Protocol } from './protocol.js';
import { below } from './runs.js';
import { filesOf } from './tool-files.js';
import { asObject, asObjects, asString } from './wire.js';

const FINISH_REASONS: FinishReason[] = ['length', 'tool-calls', 'content-filter', 'interrupted'];

/** The UI message stream of Vercel's AI SDK. */
export const aiSdk: Protocol = {
  carriesContext: true,
  encode,
  decode: (events, { request }) => markThinking(decode(events), request, THINKING),
  toEvents,
  runs: {
    locate: ({ threadId }, { endpoint }) => ({ url: below(endpoint, threadId, 'stream').href }),
    stop: ({ threadId }, service) =>
      service.call('POST', below(service.endpoint, threadId, 'stop'), {}),
  },
};

/** Takes a `UIMessage`, or the `{ text }` that `generateText` gives. */
function toEvents({ id, parts, text, finishReason, metadata }: JsonObject): JsonObject[] {
  if (!parts && !text) return [];
  const events = asObjects(parts ?? [{ type: 'text', text }]).flatMap((part): JsonObject[] => {
    const type = asString(part.type);
    if (type === 'text' || type === 'reasoning')
      return [
        { type: `${type}-start` },
        { ...part, id: undefined, type: `${type}-delta`, delta: part.text },
      ];
    if (type === 'step-start') return [{ type: 'start-step' }];
    if (!part.toolCallId) return [part];
    if (part.state === 'input-streaming') return [];
    const { id: approvalId, signature } = asObject(part.approval);
    const call = {
      ...part,
      toolName: part.toolName ?? type.slice('tool-'.length),
      dynamic: type === 'dynamic-tool' || undefined,
    };
    return [
      { ...call, type: 'tool-input-available', providerMetadata: part.callProviderMetadata },
      {
        ...call,
        type: `tool-${asString(part.state).replace('requested', 'request')}`,
        approvalId,
        signature,
      },
    ];
  });
  return [
    { type: 'start', messageId: id },
    ...events,
    { type: 'finish', finishReason, messageMetadata: metadata },
  ];
}

async function* decode(events: AsyncIterable<JsonObject>): AsyncGenerator<ChatResponseUpdate> {
  const reply = new Reply();
  let messageId: string | undefined;
  let metadata: JsonObject | undefined;
  let stepKeys = new Set<string>();
  // Held until the step has something in it, so that a reply with nothing leaves no message.
  let stepMarker: Content[] = [];
  let steps = 0;
  let isOpen = false;
  let hasParts = false;
  for await (const event of events) {
    const { type } = event;
    if (event.messageMetadata) {
      metadata = { ...metadata, ...asObject(event.messageMetadata) };
      const counts = asObject(metadata.totalUsage ?? metadata.usage ?? metadata);
      yield {
        contents: [],
        ...defined({ messageId, metadata }),
        ...usageOf(counts.inputTokens, counts.outputTokens, counts.totalTokens),
      };
    }
    if (type === 'start') {
      messageId ??= asString(event.messageId) || undefined;
    } else if (type === 'start-step') {
      stepKeys = new Set();
      stepMarker = [
        { type: 'custom', id: `step:${steps++}`, name: STEP, data: null, ...echo({ messageId }) },
      ];
    } else if (type === 'reset-step') {
      yield { contents: [], retract: [...stepKeys] };
    } else if (type === 'finish' || type === 'abort' || (type === 'done' && isOpen)) {
      // A stream written by hand often has no `finish`.
      if (event.finishReason === 'error') throw reportedError({});
      const reason = FINISH_REASONS.find((known) => known === event.finishReason) ?? 'stop';
      yield { contents: [], finishReason: type === 'abort' ? 'interrupted' : reason };
      isOpen = false;
    } else if (event.transient) {
      const name = asString(type).slice('data-'.length);
      yield { contents: [], transient: { name, data: event.data ?? null } };
    } else {
      const contents = reply.read(event);
      if (contents.length === 0) continue;
      isOpen = true;
      for (const part of contents) {
        const key =
          'approvalId' in part ? part.approvalId : 'callId' in part ? part.callId : part.id;
        if (key) stepKeys.add(key);
      }
      // Metadata that came before there was a message goes with the first parts.
      const label = defined({ messageId, metadata: hasParts ? undefined : metadata });
      hasParts = true;
      const retract = reply.subagents.rewritten.splice(0);
      if (retract.length > 0) yield { contents: [], retract };
      yield { contents: [...stepMarker.splice(0), ...contents], ...label };
    }
  }
}

/** The `echo` member for those of some fields that are set, or nothing if none is. */
export function echo(fields: JsonObject, earlier: JsonObject = {}): { echo?: JsonObject } {
  const entries = [...Object.entries(earlier), ...Object.entries(fields)].filter(
    ([, value]) => value !== undefined,
  );
  return entries.length > 0 ? { echo: { [NAME]: Object.fromEntries(entries) } } : {};
}

export class Reply {
  readonly subagents = new Subagents();
  readonly #arriving = new ArrivingCalls();
  readonly #calls = new Map<string, ToolCallContent>();
  /** The stream's ids recur, so each start gets one of its own. */
  readonly #partIds = new Map<string, string>();
  /** The first call that each approval's id was given for. */
  readonly #approved = new Map<string, string>();
  #starts = 0;

  read(event: JsonObject): Content[] {
    const type = asString(event.type);
    const id = asString(event.id);
    const { providerMetadata } = event;
    // These mean something only to the route's provider, which wants them back as they came.
    if (type === 'custom' || type === 'reasoning-file')
      return [
        { type: 'custom', id: this.#nextId(), name: `${NAME}.${type}`, data: null, ...echo(event) },
      ];
    const [kind] = type.split('-');
    switch (kind) {
      case 'text':
      case 'reasoning': {
        const key = `${kind}:${id}`;
        if (type.endsWith('start')) this.#partIds.set(key, this.#nextId());
        const partId = this.#partIds.get(key) ?? key;
        return [
          ...prose(kind, partId, event.delta, echo({ providerMetadata }).echo),
          ...asObjects(event.citations).flatMap(({ source, ...place }) =>
            annotation({ ...asObject(source), ...place }, partId),
          ),
        ];
      }
      case 'steering':
        return [{ type: 'custom', id: this.#nextId(), name: STEERING, data: event }];
      case 'tool':
        return this.#readTool(type, event);
      case 'source':
        return citation(event);
      case 'file':
        // A file that is not inline shows as a link, so its whole chunk is kept to send back.
        return modelFile(asString(event.url)).map((part) => ({
          id: this.#nextId(),
          ...part,
          ...echo(part.type === 'data' ? { providerMetadata } : event),
        }));
      case 'data':
        return [
          {
            type: 'custom',
            ...(id && { id: `${type}:${id}` }),
            name: type.slice('data-'.length),
            data: event.data ?? null,
            echo: { [NAME]: id ? { id } : {} },
          },
        ];
      default:
        return [];
    }
  }

  #nextId(): string {
    return `${this.#starts++}`;
  }

  #readTool(type: string, event: JsonObject): Content[] {
    const callId = asString(event.toolCallId);
    const { providerExecuted, providerMetadata, dynamic, signature, inputSchemaInput } = event;
    const earlier = this.#calls.get(callId);
    const keep = (call: ToolCallContent) => (this.#calls.set(callId, call), call);
    const taken = () => (earlier ? [keep({ ...earlier, serverRun: true })] : []);
    const failure = (result: string): Content => ({
      type: 'tool-result',
      callId,
      result,
      isError: true,
    });
    const delegated = () => this.subagents.read({ callId, name: earlier?.name ?? '' }, event);
    switch (type) {
      case 'tool-input-delta':
        return earlier ? this.#arriving.add(earlier, event.inputTextDelta) : [];
      case 'tool-input-start':
      case 'tool-input-available':
      case 'tool-input-error': {
        const name = asString(event.toolName);
        if (!callId || !name) return [];
        const hasFailed = type === 'tool-input-error';
        const call = keep({
          type: 'tool-call',
          callId,
          name,
          arguments: hasFailed ? asObject(event.input) : (event.input ?? {}),
          ...(type === 'tool-input-start' && { incomplete: true }),
          ...(providerExecuted || hasFailed || earlier?.serverRun ? { serverRun: true } : {}),
          ...echo(
            { dynamic, providerExecuted, callProviderMetadata: providerMetadata },
            echoOf(earlier, NAME),
          ),
        });
        if (call.incomplete) this.#arriving.begin({ callId, name, json: '' });
        return hasFailed ? [call, failure(asString(event.errorText))] : [call];
      }
      case 'tool-output-available': {
        const { content = event.output, value = content } = asObject(event.output);
        return [
          ...taken(),
          {
            type: 'tool-result',
            callId,
            result: event.output ?? null,
            ...(event.preliminary === true && { preliminary: true }),
            ...echo({ resultProviderMetadata: providerMetadata }),
          },
          // The output stays whole, since the route makes the model's result from it.
          ...(event.preliminary ? [] : filesOf(callId, value)),
          ...delegated(),
        ];
      }
      case 'tool-output-error':
        return [...taken(), failure(asString(event.errorText)), ...delegated()];
      case 'tool-output-denied':
        return [...taken(), failure('The call was rejected.')];
      case 'tool-approval-request': {
        // OpenAI's Agents SDK gives all the approvals of a step one id, but each needs its own answer.
        const id = asString(event.approvalId);
        const isShared = (this.#approved.get(id) ?? callId) !== callId;
        if (!isShared) this.#approved.set(id, callId);
        return [
          ...taken(),
          {
            type: 'approval-request',
            approvalId: isShared ? `${id}:${callId}` : id,
            callId,
            name: earlier?.name ?? '',
            arguments: earlier?.arguments ?? {},
            ...echo({ signature, inputSchemaInput, id: isShared ? id : undefined }),
          },
        ];
      }
      case 'tool-approval-response':
        // The server answered by a rule of its own.
        return [
          {
            type: 'approval-response',
            approvalId: asString(event.approvalId),
            approved: event.approved === true,
          },
        ];
      default:
        return [];
    }
  }
}
