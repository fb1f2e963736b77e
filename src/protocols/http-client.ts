import type {
  ChatClient,
  ChatRequest,
  Connection,
  HeaderRecord,
  RejoinOptions,
  RunRef,
  StreamOptions,
} from '../model/client.js';
import { withContextAsText } from '../model/context-text.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { readEvents } from './events.js';
import { LastingStream } from './lasting-stream.js';
import { checkLimit, MAX_PARTS, MAX_TEXT_LENGTH } from './limits.js';
import { overSocket } from './over-socket.js';
import type { Protocol, Runs } from './protocol.js';
import { keyHeaders, overlay } from './request-body.js';
import { runsFor } from './runs.js';
import { Service, type Answer } from './service.js';
import { isSocketUrl } from './socket.js';
import { checkTextFiles } from '../model/text-files.js';
import { liftThinking } from './think-tags.js';

/**
 * Speaks a protocol over HTTP, or over WebSockets to a `ws:` or `wss:` endpoint. A request is sent
 * again only after the server has refused it.
 * `refreshHeaders` is asked once, after a 401, for headers to replace those of the connection.
 */
export function createHttpClient(
  protocol: Protocol,
  connection: Connection,
  refreshHeaders?: () => Promise<HeaderRecord | undefined>,
): ChatClient {
  const resume = connection.resume ?? protocol.runs?.isResumedByDefault;
  const needsSocket = isSocketUrl(connection.endpoint) && !protocol.usesSockets;
  const carried = needsSocket ? overSocket(protocol, connection) : protocol;
  const runs = runsFor({ ...connection, resume }, carried.runs);
  const client = new HttpClient(carried, connection, runs, !!resume, refreshHeaders);
  return {
    keepsThread: protocol.keepsThread,
    stream: (request, options) => client.exchange(request, options),
    ...(resume && {
      rejoin: (request, options) => client.exchange(request, options, options),
    }),
    ...(runs.stop && { stop: (run, options) => client.stop(run, options) }),
  };
}

class HttpClient {
  constructor(
    private readonly protocol: Protocol,
    private readonly connection: Connection,
    private readonly runs: Runs,
    private readonly resumes: boolean,
    private readonly refreshHeaders: StreamOptions['refreshHeaders'],
  ) {}

  async stop(run: RunRef, options: StreamOptions): Promise<void> {
    const service = this.#serviceFor(options);
    try {
      await this.runs.stop?.(run, service);
    } catch (error) {
      throw service.withoutCredentials(error);
    } finally {
      service.close();
    }
  }

  async *exchange(given: ChatRequest, options: StreamOptions, rejoining?: RejoinOptions) {
    const { protocol, connection, runs, resumes } = this;
    const request = protocol.carriesContext
      ? given
      : { ...given, messages: given.messages.map(withContextAsText) };
    const { signal, onRunId = () => undefined } = options;
    const service = this.#serviceFor(options);
    const { threadId } = request;
    const measure = createMeter();
    let isWhole = false;
    const lasting = (runId = rejoining?.runId) =>
      new LastingStream(
        service,
        protocol,
        runs,
        { isWhole: () => isWhole, onRunId },
        { threadId, runId },
      );

    async function* send(body: JsonObject): AsyncGenerator<JsonObject> {
      if (rejoining) throw new ThreadkeepError('cut-short');
      const routed = await protocol.route?.(body, request, service);
      if (routed?.runId) onRunId(routed.runId);
      const url = routed?.url ?? connection.endpoint;
      const headers = keyHeaders(request, url);
      const posted = service.open('POST', url, { body, headers, ...routed });
      if (!resumes) {
        const { chunks, status } = await posted;
        return yield* readEvents(chunks, protocol, status);
      }
      const stream = lasting(routed?.runId);
      yield* stream.read(await posted.catch((error: unknown) => findBegun(stream, error)));
    }

    try {
      await checkTextFiles(request.messages.at(-1));
      const fields = resumes ? runs.fields : undefined;
      const body = overlay({ ...(await protocol.encode(request)), ...fields }, request.body);
      let events = send(body);
      if (rejoining) {
        const stream = lasting();
        const answer = await (rejoining.isExpected ? stream.reconnect() : stream.connect());
        if (!answer) return;
        yield { contents: [] };
        events = stream.read(answer);
      }
      for await (const update of liftThinking(protocol.decode(events, { request, body, send }))) {
        signal.throwIfAborted();
        measure(update);
        isWhole ||= !!update.finishReason;
        if (resumes && update.finishReason === 'interrupted') onRunId('');
        yield update;
      }
      if (!isWhole) throw new ThreadkeepError('cut-short');
    } catch (error) {
      signal.throwIfAborted();
      // A connection lost after the reply's end has cost nothing but the token counts.
      if (isWhole && hasCode(error, 'cut-short', 'stalled')) return;
      throw service.withoutCredentials(error);
    } finally {
      service.close();
    }
  }

  #serviceFor(options: StreamOptions): Service {
    const { connection, protocol } = this;
    // The page's headers and cookies are meant for the page's own connection, and no other.
    const page = options.connection === connection ? options : undefined;
    const refreshHeaders = this.refreshHeaders ?? page?.refreshHeaders;
    return new Service(
      connection,
      protocol.headers,
      { refreshHeaders, clear: page?.clear },
      options,
    );
  }
}

/** A request whose connection failed may still have arrived. Throws that failure if it has not. */
async function findBegun(stream: LastingStream, failure: unknown): Promise<Answer> {
  const mayHaveArrived = hasCode(failure, 'network', 'stalled');
  // A socket that was lost after it had opened has surely taken the request.
  const finding = hasCode(failure, 'cut-short') ? stream.reconnect() : undefined;
  const answer = await (mayHaveArrived ? stream.connect() : finding)?.catch(() => undefined);
  if (!answer) throw failure;
  return answer;
}

/** Refuses a reply that grows without end. */
function createMeter(): (update: ChatResponseUpdate) => void {
  const parts = new Set<unknown>();
  let length = 0;
  return ({ contents }) => {
    for (const part of contents) {
      if ('text' in part) length += part.text.length;
      parts.add(
        part.id ?? ('text' in part ? part.type : 'callId' in part ? part.callId : parts.size),
      );
    }
    checkLimit(length, MAX_TEXT_LENGTH, 'characters');
    checkLimit(parts.size, MAX_PARTS, 'parts');
  };
}
