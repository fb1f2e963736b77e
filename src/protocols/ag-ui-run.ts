import type { ChatRequest } from '../model/client.js';
import { contentsOf, type Content, type CustomContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import { createId } from '../model/ids.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { NAME, toRequest } from './ag-ui-interrupts.js';
import { Steps } from './ag-ui-work.js';
import {
  announceCall,
  ArrivingCalls,
  finishCall,
  prose,
  unshownCall,
  type DraftCall,
} from './decoding.js';
import { applyPatch } from './json-patch.js';
import { readMastraInterrupt } from './mastra.js';
import { isPageCall, isTanStack } from './tanstack.js';
import { partFiles } from './tool-files.js';
import { asObject, asObjects, asString } from './wire.js';

/** The parts of one reply. */
export class Run {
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

  constructor(private readonly request: ChatRequest) {}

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
      const earlier =
        this.#activities.get(id) ??
        contentsOf(this.request.messages, 'custom').findLast((part) => part.id === id);
      if (earlier ? event.replace === false : !event.content) return [];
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
    const interrupts = asObjects(outcome.interrupts).filter((each) => !isPageCall(each));
    const offered = this.request.tools.map(({ name }) => name);
    // The agent's other calls wait with the one that it asks about.
    for (const { callId, name } of interrupts.length > 0 ? this.#calls.values() : [])
      if (!offered.includes(name)) this.#markServerRun(callId);
    const approvals = interrupts.flatMap((interrupt) => this.#ask(interrupt));
    const calls = [...this.#calls.values()].map((call) =>
      this.#unended.has(call.callId) && !call.json ? announceCall(call) : finishCall(call),
    );
    const awaitsPage = approvals.length > 0 || calls.some(({ serverRun }) => !serverRun);
    return {
      contents: [...calls, ...approvals],
      finishReason:
        outcome.type === 'cancelled' ? 'interrupted' : awaitsPage ? 'tool-calls' : 'stop',
    };
  }

  #ask(interrupt: JsonObject): Content[] {
    const { toolCallId, message, metadata } = interrupt;
    const call =
      this.#markServerRun(asString(toolCallId))[0] ??
      contentsOf(this.request.messages, 'tool-call').findLast(
        ({ callId }) => callId === toolCallId,
      );
    if (toolCallId && !call && !message && !metadata) throw unshownCall();
    const asked = toRequest(interrupt, call);
    const { callId, name, arguments: input } = asked;
    // Mastra shows no call for a tool that suspends, and the model has to hear if it is declined.
    if (call || !callId || !readMastraInterrupt(interrupt)) return [asked];
    return [{ type: 'tool-call', callId, name, arguments: input, serverRun: true }, asked];
  }

  #addText(id: string, delta: unknown): Content[] {
    if (!delta || this.#ignored.has(id)) return [];
    if (!this.#owner) this.#texts.set(id, (this.#texts.get(id) ?? '') + asString(delta));
    return prose('text', id, delta);
  }

  #addToCall(type: string, event: JsonObject): Content[] {
    const { toolCallId, toolCallName, parentMessageId, delta } = event;
    const echo = defined({ parentMessageId, isTanStack: isTanStack(event) || undefined });
    const callId = (this.#current.call = asString(toolCallId) || this.#current.call);
    const earlier = this.#calls.get(callId);
    if (!earlier && !toolCallName) return [];
    const call = earlier ?? {
      callId,
      name: asString(toolCallName),
      json: '',
      ...(this.#owner && { subagentId: this.#owner }),
      ...((parentMessageId || echo.isTanStack) && { echo: { [NAME]: echo } }),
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
