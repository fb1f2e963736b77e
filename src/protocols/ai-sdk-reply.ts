import type { ChatRequest } from '../model/client.js';
import {
  contentsOf,
  type ApprovalRequestContent,
  type Content,
  type ToolCallContent,
} from '../model/content.js';
import type { JsonObject } from '../model/json.js';
import { NAME, STEERING } from './ai-sdk-request.js';
import { Subagents } from './ai-sdk-subagents.js';
import { annotation, ArrivingCalls, citation, modelFile, prose, unshownCall } from './decoding.js';
import { echoOf } from './encoding.js';
import { readMastraPause } from './mastra.js';
import { filesOf } from './tool-files.js';
import { asObject, asObjects, asString } from './wire.js';

/** The `echo` member for those of some fields that are set, or nothing if none is. */
export function echo(fields: JsonObject, earlier: JsonObject = {}): { echo?: JsonObject } {
  const entries = [...Object.entries(earlier), ...Object.entries(fields)].filter(
    ([, value]) => value !== undefined,
  );
  return entries.length > 0 ? { echo: { [NAME]: Object.fromEntries(entries) } } : {};
}

/** Reads chunks as the parts of one reply. Their ids begin with `prefix`. */
export class Reply {
  readonly subagents = new Subagents();
  readonly #arriving = new ArrivingCalls();
  readonly #calls = new Map<string, ToolCallContent>();
  /** The stream's ids recur, so each start gets one of its own. */
  readonly #partIds = new Map<string, string>();
  /** The first call that each approval's id was given for. */
  readonly #approved = new Map<string, string>();
  readonly #answered = new Set<string>();
  /** Approvals that are held back until something says what they are for. */
  readonly #unnamed = new Set<string | undefined>();
  #starts = 0;

  constructor(
    private readonly request?: ChatRequest,
    readonly prefix = '',
  ) {}

  checkApprovals(): void {
    if (this.#unnamed.size > 0) throw unshownCall();
  }

  read(event: JsonObject): Content[] {
    const type = asString(event.type);
    const id = asString(event.id);
    const { providerMetadata } = event;
    // These mean something only to the route's provider, which wants them back as they came.
    if (type === 'custom' || type === 'reasoning-file')
      return [
        { type: 'custom', id: this.#nextId(), name: `${NAME}.${type}`, data: null, ...echo(event) },
      ];
    const pause = readMastraPause(event);
    if (pause) return this.#pause(pause);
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
    return `${this.prefix}${this.#starts++}`;
  }

  /** Mastra's other calls wait too. */
  #pause(asked: ApprovalRequestContent): Content[] {
    this.#unnamed.delete(asked.callId);
    // A stored message keeps the part after its call has run.
    if (this.#answered.has(asked.callId ?? '')) return [];
    const waiting = [...this.#calls.values()].map((call) => ({ ...call, serverRun: true }));
    return [...waiting, asked];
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
    if (type.startsWith('tool-output') && !event.preliminary) this.#answered.add(callId);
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
        const call =
          earlier ??
          contentsOf(this.request?.messages ?? [], 'tool-call').findLast(
            (each) => each.callId === callId,
          );
        if (!call) this.#unnamed.add(callId);
        if (!call) return [];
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
            name: call.name,
            arguments: call.arguments,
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
