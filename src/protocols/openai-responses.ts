import type { Content } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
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
import { nonEmpty } from './encoding.js';
import { reportedError } from './failures.js';
import { encode, NAME, REMEDIES } from './openai-responses-request.js';
import type { Protocol, Runs } from './protocol.js';
import { withRemedies } from './remedies.js';
import { below, hasEnded } from './runs.js';
import { filesOf, withToolFiles } from './tool-files.js';
import { asNumber, asObject, asObjects, asString, parseJson, stringify } from './wire.js';

/** Only a response that was made in the background can be rejoined or cancelled. */
const runs: Runs = {
  fields: { background: true, store: true },
  identify: ({ response, sequence_number }) => ({
    runId: asString(asObject(response).id),
    lastEventId: asNumber(sequence_number)?.toString(),
  }),
  locate({ runId, lastEventId }, { endpoint }) {
    if (!runId) return undefined;
    const url = below(endpoint, runId);
    url.searchParams.set('stream', 'true');
    if (lastEventId) url.searchParams.set('starting_after', lastEventId);
    return { url };
  },
  // No event says that a response has been cancelled.
  address: ({ runId }, { endpoint }) => (runId ? below(endpoint, runId) : undefined),
  async stop({ runId }, service) {
    if (runId === undefined)
      throw new ThreadkeepError('not-stopped', 'The response had not yet given its id.');
    if (!runId) return;
    const url = below(service.endpoint, runId);
    await service.call('POST', below(url.href, 'cancel'), {}).catch(async (error: unknown) => {
      // One that has just finished is refused, but so is the request by a proxy that cannot cancel.
      if (!hasEnded(await service.call('GET', url).catch(() => undefined))) throw error;
    });
  },
};

/** OpenAI's Responses API. */
export const openaiResponses: Protocol = {
  encode: (request) => encode(withToolFiles(request)),
  decode: withRemedies(decode, REMEDIES),
  toEvents: (response) => (response.output ? [{ type: 'response.completed', response }] : []),
  runs,
};

async function* decode(events: AsyncIterable<JsonObject>): AsyncGenerator<ChatResponseUpdate> {
  // Items overlap and gateways rewrite their ids, so a part is named by its item's position.
  const streamed = new Set<string>();
  const finished = new Set<string>();
  const unfinishedCalls = new Set<string>();
  const arriving = new ArrivingCalls();
  const drafts = new Map<string, DraftCall>();
  /** The texts so far of each message, which its annotations count in. */
  const said = new Map<string, Map<unknown, string>>();
  let hasCalls = false;

  function finish(item: JsonObject, id: string) {
    finished.add(id);
    hasCalls ||= item.type === 'function_call';
    const contents = decodeItem(item, id, streamed.has(id));
    if (contents.some((part) => 'incomplete' in part && !part.serverRun)) unfinishedCalls.add(id);
    else unfinishedCalls.delete(id);
    return updatesOf(contents);
  }

  for await (const event of events) {
    const id = `${asNumber(event.output_index) ?? asString(event.item_id ?? asObject(event.item).id)}`;
    const item = asObject(event.item);
    const response = asObject(event.response);
    switch (asString(event.type).replace('response.', '')) {
      case 'output_text.delta':
      case 'refusal.delta': {
        streamed.add(id);
        const texts = said.get(id) ?? new Map<unknown, string>();
        const earlier = texts.get(event.content_index) ?? '';
        said.set(id, texts.set(event.content_index, earlier + asString(event.delta)));
        yield* updatesOf(prose('text', id, event.delta));
        break;
      }
      case 'function_call_arguments.delta':
      case 'mcp_call_arguments.delta':
        if (drafts.has(id)) yield* updatesOf(arriving.add(drafts.get(id)!, event.delta));
        break;
      case 'reasoning_summary_text.delta':
      case 'reasoning_text.delta':
        streamed.add(id);
        yield* updatesOf(
          prose('reasoning', sectionId(id, asNumber(event.summary_index)), event.delta),
        );
        break;
      case 'output_text.annotation.added': {
        const texts = [...(said.get(id)?.values() ?? [])];
        const index = asNumber(event.content_index) ?? 0;
        yield* updatesOf(annotate([asObject(event.annotation)], id, texts, index));
        break;
      }
      case 'output_item.added':
        if (item.type === 'function_call') unfinishedCalls.add(id);
        if (!isCall(item)) break;
        drafts.set(id, draftOf(item));
        yield { contents: [arriving.begin(draftOf(item))] };
        break;
      case 'output_item.done':
        yield* finish(item, id);
        break;
      case 'end':
        yield { contents: [], finishReason: 'interrupted' };
        return;
      case 'failed':
        throw reportedError(asObject(response.error));
      case 'completed':
      case 'incomplete': {
        if (finished.size === 0) {
          for (const [index, output] of asObjects(response.output).entries())
            yield* finish(output, `${index}`);
        }
        const cause = asObject(response.incomplete_details).reason;
        const isCut = cause || event.type === 'response.incomplete';
        const counts = asObject(response.usage);
        // The service would refuse every follow-up to a call that can never be answered.
        const canContinue = response.store !== false && unfinishedCalls.size === 0;
        const conversationId = canContinue && asString(response.id);
        yield {
          contents: [],
          ...usageOf(counts.input_tokens, counts.output_tokens, counts.total_tokens),
          ...(conversationId && { conversationId }),
          finishReason:
            cause === 'content_filter'
              ? 'content-filter'
              : isCut
                ? 'length'
                : hasCalls
                  ? 'tool-calls'
                  : 'stop',
        };
        return;
      }
    }
  }
}

/** The texts of a message are one part, but an annotation counts within its own. */
function annotate(notes: JsonObject[], id: string, texts: string[], index: number): Content[] {
  const base = texts.slice(0, index).join('').length;
  return notes.flatMap((note) => annotation(note, id, texts[index], base));
}

const sectionId = (id: string, section = 0) => (section ? `${id}.${section}` : id);

const isCall = ({ type }: JsonObject) => asString(type).endsWith('_call');

function draftOf(item: JsonObject) {
  const { type, action, queries, code } = item;
  const serverRun = type !== 'function_call';
  return {
    callId: asString(item.call_id ?? item.id),
    name: asString(item.name) || (serverRun ? asString(type).replace(/_call$/, '') : ''),
    json: stringify(
      item.arguments ?? (serverRun ? JSON.stringify(action ?? { queries, code }) : ''),
    ),
    ...(serverRun && { serverRun }),
  };
}

function decodeItem(item: JsonObject, id: string, wasStreamed: boolean): Content[] {
  const { type, phase, server_label, approval_request_id, encrypted_content } = item;
  const content = asObjects(item.content);
  const unseen = (parts: JsonObject[]) =>
    wasStreamed ? [] : parts.map((part) => part.text ?? part.refusal);
  if (type === 'message') {
    const texts = content.map((part) => asString(part.text ?? part.refusal));
    return [
      ...prose(
        'text',
        id,
        unseen(content).map(asString).join(''),
        phase ? { [NAME]: { phase } } : undefined,
      ),
      ...content.flatMap(({ annotations }, index) =>
        annotate(asObjects(annotations), id, texts, index),
      ),
    ];
  }
  if (type === 'reasoning') {
    const sections = unseen(nonEmpty(asObjects(item.summary)) ?? content);
    return [
      ...sections.flatMap((text, index) => prose('reasoning', sectionId(id, index), text)),
      ...prose(
        'reasoning',
        id,
        '',
        encrypted_content ? { [NAME]: { id: item.id, encrypted_content } } : undefined,
      ),
    ];
  }
  if (type === 'mcp_approval_request') {
    const input = parseJson(asString(item.arguments)) ?? {};
    return [
      {
        type: 'approval-request',
        approvalId: asString(item.id),
        name: asString(item.name),
        arguments: input,
        echo: { [NAME]: { server_label } },
      },
    ];
  }
  if (!isCall(item)) return [];
  const draft = draftOf(item);
  if (!draft.serverRun)
    return [item.status === 'incomplete' ? announceCall(draft) : finishCall(draft)];
  const image = type === 'image_generation_call' && asString(item.result);
  const isError = !!item.error || item.status === 'failed';
  return [
    finishCall({
      ...draft,
      ...(type === 'mcp_call' && { echo: { [NAME]: { server_label, approval_request_id } } }),
    }),
    {
      type: 'tool-result',
      callId: draft.callId,
      result: item.error ?? item.output ?? item.outputs ?? item.results ?? item.status ?? null,
      ...(isError && { isError }),
    },
    ...filesOf(draft.callId, item.outputs),
    ...(image
      ? modelFile(`data:image/${asString(item.output_format) || 'png'};base64,${image}`)
      : []),
  ];
}
