import type { Content, CustomContent } from '../model/content.js';
import { createId } from '../model/ids.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { toRequest } from './ag-ui-interrupts.js';
import { encode, NAME } from './ag-ui-request.js';
import { Steps } from './ag-ui-work.js';
import {
  announceCall,
  ArrivingCalls,
  finishCall,
  prose,
  updatesOf,
  usageOf,
  type DraftCall,
} from './decoding.js';
import { reportedError } from './failures.js';
import { applyPatch } from './json-patch.js';
import type { Exchange, Protocol } from './protocol.js';
import { partFiles } from './tool-files.js';
import { asNumber, asObject, asObjects, asString } from './wire.js';

/** The Agent–User Interaction protocol. */
export const agUi: Protocol = {
  carriesContext: true,
  headers: { accept: 'text/event-stream' },
  encode,
  decode,
  toEvents: ({ messages, state, ...run }) =>
    messages
      ? [
          { type: 'MESSAGES_SNAPSHOT', messages },
          { type: 'STATE_SNAPSHOT', snapshot: state },
          { ...run, type: 'RUN_FINISHED' },
        ]
      : [],
};

async function* decode(
  events: AsyncIterable<JsonObject>,
  { request, body }: Exchange,
): AsyncGenerator<ChatResponseUpdate> {
  const run = new Run();
  let { state } = request;
  let conversationId = '';
  if (state !== undefined) yield { contents: [], state };
  for await (const event of events) {
    switch (event.type) {
      case 'RUN_STARTED':
        conversationId = asString(event.threadId);
        if (conversationId) yield { contents: [], conversationId };
        break;
      case 'STATE_SNAPSHOT':
      case 'STATE_DELTA':
        state = event.delta ? applyPatch(state ?? {}, event.delta) : (event.snapshot ?? state);
        if (state !== undefined) yield { contents: [], state };
        break;
      case 'MESSAGES_SNAPSHOT': {
        const sent = asObjects(body.messages);
        const messages = newMessages(asObjects(event.messages), sent);
        const isBareResume = sent.every(({ role }) => role === 'system');
        yield run.reconcile(isBareResume ? run.ownMessages(messages) : messages);
        break;
      }
      case 'RUN_ERROR':
        throw reportedError(event);
      case 'RUN_FINISHED':
        conversationId ||= asString(event.threadId);
        yield { ...run.finish(event), ...(conversationId && { conversationId }) };
        return;
      default:
        yield* updatesOf(run.read(event));
    }
  }
}

/** The messages of a snapshot that come after all that the request held. */
function newMessages(snapshot: JsonObject[], sent: JsonObject[]): JsonObject[] {
  const keyOf = ({ id, toolCallId }: JsonObject) => toolCallId ?? id;
  const known = new Set(sent.map(keyOf));
  return snapshot.slice(
    snapshot.findLastIndex((message) => message.role === 'user' || known.has(keyOf(message))) + 1,
  );
}

/** The parts of one run. */
class Run {
  readonly #calls = new Map<string, DraftCall>();
  /** Calls that were started in full form, and so must be ended in full form. */
  readonly #unended = new Set<string>();
  readonly #activities = new Map<string, CustomContent>();
  readonly #texts = new Map<string, string>();
  /** Messages in a role other than the assistant's, such as the question played back. */
  readonly #ignored = new Set<string>();
  readonly #arriving = new ArrivingCalls();
  readonly #steps = new Steps();
  /** The sub-agent that began each message and call, since later events need not name it. */
  readonly #owners = new Map<string, string>();
  /** What a chunk with no id continues, for the agent and for each sub-agent. */
  readonly #lanes = new Map<string, { text: string; reasoning: string; call: string }>();
  /** The sub-agent whose event is being read, if any. */
  #owner = '';

  get #current() {
    const lane = this.#lanes.get(this.#owner) ?? {
      text: createId(),
      reasoning: createId(),
      call: '',
    };
    this.#lanes.set(this.#owner, lane);
    return lane;
  }

  read(event: JsonObject): Content[] {
    const type = asString(event.type);
    if (/^(STEP|SUBAGENT)_/.test(type)) return this.#steps.read(event);
    const key = asString(event.toolCallId ?? event.messageId ?? event.entityId);
    const isOpening = type.endsWith('_START');
    const goesOn = !key && type.endsWith('_CHUNK') && !this.#lanes.has('');
    const known = goesOn ? this.#owner : isOpening ? '' : this.#owners.get(key);
    return this.#as(asString(event.subagentRunId) || known, key, () => this.#readOwn(event));
  }

  /** Reads something as the work of a sub-agent, or without one as the agent's own. */
  #as(owner = '', key: string, read: () => Content[]): Content[] {
    this.#owner = owner;
    if (key) this.#owners.set(key, owner);
    if (!owner) return read();
    // Sub-agents may number their messages alike.
    return read().map((part) => ({
      ...part,
      ...(part.id && { id: `${owner}/${part.id}` }),
      subagentId: owner,
    }));
  }

  #readOwn(event: JsonObject): Content[] {
    const type = asString(event.type);
    const id = asString(event.messageId);
    // With no id it is not sent back: an agent this old refuses messages in the `reasoning` role.
    if (type === 'THINKING_TEXT_MESSAGE_CONTENT')
      return [{ type: 'reasoning', text: asString(event.delta) }];
    if (type.startsWith('REASONING_MESSAGE_')) {
      this.#current.reasoning = id || this.#current.reasoning;
      return prose('reasoning', this.#current.reasoning, event.delta);
    }
    if (type.startsWith('TEXT_MESSAGE_')) {
      this.#current.text = id || this.#current.text;
      if (event.role && event.role !== 'assistant') this.#ignored.add(this.#current.text);
      return this.#addText(this.#current.text, event.delta);
    }
    if (type === 'TOOL_CALL_RESULT') return this.#addResult(id, event);
    if (type.startsWith('TOOL_CALL_')) return this.#addToCall(type, event);
    if (type.startsWith('ACTIVITY_')) {
      const earlier = this.#activities.get(id);
      if (earlier && event.replace === false) return [];
      const data = event.content ?? applyPatch(earlier?.data ?? {}, event.patch);
      const part = { type: 'custom', id, name: asString(event.activityType), data } as const;
      this.#activities.set(id, part);
      return [part];
    }
    if (type === 'CUSTOM')
      return [{ type: 'custom', name: asString(event.name), data: event.value ?? null }];
    if (type === 'REASONING_ENCRYPTED_VALUE') {
      const entity = asString(event.entityId);
      const echo = { encryptedValue: asString(event.encryptedValue) };
      if (event.subtype !== 'tool-call')
        return prose(this.#texts.has(entity) ? 'text' : 'reasoning', entity, '', { [NAME]: echo });
      const call = this.#calls.get(entity);
      if (call)
        this.#calls.set(entity, {
          ...call,
          echo: { [NAME]: { ...asObject(call.echo?.[NAME]), ...echo } },
        });
    }
    return [];
  }

  /** Where a request held no message to mark the run's start, the first one streamed does. */
  ownMessages(messages: JsonObject[]): JsonObject[] {
    const start = messages.findIndex(
      ({ id, toolCalls }) =>
        this.#texts.has(asString(id)) ||
        asObjects(toolCalls).some((call) => this.#calls.has(asString(call.id))),
    );
    // If none was streamed, that leaves the last.
    return start < 0 && this.#texts.size > 0 ? [] : messages.slice(start);
  }

  /** Adds what only the snapshot holds. Its text replaces the streamed text if they differ. */
  reconcile(messages: JsonObject[]): ChatResponseUpdate {
    const said = messages
      .map(({ id, role, content, subagentRunId }) =>
        role === 'assistant' && !subagentRunId && !this.#owners.get(asString(id))
          ? asString(content)
          : '',
      )
      .join('');
    const isRevised = !!said && said !== [...this.#texts.values()].join('');
    const retract = isRevised ? [...this.#texts.keys()] : [];
    if (isRevised) this.#texts.clear();
    const read = (message: JsonObject, id: string, isNew: boolean) => {
      if (message.role === 'tool') return this.#addResult(id, message);
      if (message.role !== 'assistant') return [];
      return [
        ...(isNew ? this.#addText(id, message.content) : []),
        ...asObjects(message.toolCalls).flatMap((call) => {
          const { name, arguments: delta } = asObject(call.function);
          const chunk = { toolCallId: call.id, toolCallName: name, parentMessageId: id, delta };
          return this.#calls.has(asString(call.id))
            ? []
            : this.#addToCall('TOOL_CALL_CHUNK', chunk);
        }),
      ];
    };
    const contents = messages.flatMap((message) => {
      const id = asString(message.id) || createId();
      const owner =
        asString(message.subagentRunId) || this.#owners.get(asString(message.toolCallId) || id);
      const isNew = owner ? !this.#owners.has(id) : isRevised;
      return this.#as(owner, id, () => read(message, id, isNew));
    });
    return { contents, ...(retract.length > 0 && { retract }) };
  }

  finish(event: JsonObject): ChatResponseUpdate {
    const outcome = asObject(event.outcome);
    const approvals = asObjects(outcome.interrupts).map((interrupt): Content => {
      const [call] = this.#markServerRun(asString(interrupt.toolCallId));
      return toRequest(interrupt, call);
    });
    const calls = [...this.#calls.values()].map((call) =>
      this.#unended.has(call.callId) && !call.json ? announceCall(call) : finishCall(call),
    );
    const counts = asObjects(event.usage);
    const sum = (field: string) =>
      counts.reduce((total, count) => total + (asNumber(count[field]) ?? 0), 0);
    const awaitsPage = approvals.length > 0 || calls.some(({ serverRun }) => !serverRun);
    return {
      contents: [...calls, ...approvals],
      ...(counts.length > 0 && usageOf(sum('inputTokens'), sum('outputTokens'))),
      finishReason:
        outcome.type === 'cancelled' ? 'interrupted' : awaitsPage ? 'tool-calls' : 'stop',
    };
  }

  #addText(id: string, delta: unknown): Content[] {
    if (!delta || this.#ignored.has(id)) return [];
    if (!this.#owner) this.#texts.set(id, (this.#texts.get(id) ?? '') + asString(delta));
    return prose('text', id, delta);
  }

  #addToCall(
    type: string,
    { toolCallId, toolCallName, parentMessageId, delta }: JsonObject,
  ): Content[] {
    const callId = (this.#current.call = asString(toolCallId) || this.#current.call);
    const earlier = this.#calls.get(callId);
    if (!earlier && !toolCallName) return [];
    const call = earlier ?? {
      callId,
      name: asString(toolCallName),
      json: '',
      ...(this.#owner && { subagentId: this.#owner }),
      ...(parentMessageId ? { echo: { [NAME]: { parentMessageId } } } : {}),
    };
    call.json += asString(delta);
    this.#calls.set(callId, call);
    if (type === 'TOOL_CALL_START') this.#unended.add(callId);
    if (type !== 'TOOL_CALL_END')
      return earlier ? this.#arriving.add(call, delta) : [this.#arriving.begin(call)];
    this.#unended.delete(callId);
    return [finishCall(call)];
  }

  #addResult(id: string, { toolCallId, content = null, error }: JsonObject): Content[] {
    const callId = asString(toolCallId);
    const [result, files] = partFiles(callId, content);
    return [
      ...this.#markServerRun(callId),
      {
        type: 'tool-result',
        callId,
        result: error || result,
        ...(id && { id }),
        ...(error ? { isError: true } : {}),
      },
      ...files,
    ];
  }

  #markServerRun(callId: string) {
    const call = this.#calls.get(callId);
    if (!call) return [];
    const marked = { ...call, serverRun: true };
    this.#calls.set(callId, marked);
    return [finishCall(marked)];
  }
}
