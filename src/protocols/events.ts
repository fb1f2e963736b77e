import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { ThreadkeepError } from '../model/errors.js';
import { isObject, type JsonObject } from '../model/json.js';
import { isErrorEvent, reportedError, webPageError } from './failures.js';
import { checkLimit, MAX_EVENT_LENGTH } from './limits.js';
import type { Protocol } from './protocol.js';
import { asObjects, parseJson } from './wire.js';

const DONE = { type: 'done' };

/**
 * The events in a body. Content types are often wrong, so its first character tells its form.
 *
 * @param onId Hears the `id:` field of each event, just before that event is given.
 */
export async function* readEvents(
  chunks: AsyncIterable<string>,
  protocol: Protocol,
  status: number,
  onId?: (id: string | undefined) => void,
): AsyncGenerator<JsonObject, void> {
  const messages: EventSourceMessage[] = [];
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent: (message) => messages.push(message),
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') checkEventLength(Infinity);
    },
  });
  let opening = '';
  let json = '';
  let isStream = false;

  function* drain(isLast: boolean) {
    for (const { event: name, data, id } of messages.splice(0)) {
      isStream = true;
      onId?.(id);
      if (data.trim() === '[DONE]') {
        yield DONE;
        return true;
      }
      const event = parseJson(data);
      if (name === 'error') throw reportedError(isObject(event) ? event : { error: event ?? data });
      const named = event !== undefined && protocol.toEvent?.(name, event);
      if (named) yield named;
      else if (isObject(event)) yield checked(event);
      // Going on past a damaged event would leave a silent hole in the text or in a call.
      else if (data[0] === '{' && !isLast) throw badResponse('Part of it was garbled.');
    }
    return false;
  }

  const isJson = () => opening[0] === '{' || opening[0] === '[';
  for await (const chunk of chunks) {
    if (opening.length < 8) opening = (opening + chunk).trimStart().slice(0, 8);
    if (opening[0] === '<') throw webPageError(status);
    if (isJson()) {
      json += chunk;
      checkEventLength(json.length);
    } else {
      parser.feed(chunk);
      if (yield* drain(false)) return;
    }
  }

  if (isJson()) {
    const reply = parseJson(json);
    if (reply === undefined) throw badResponse('Its JSON was incomplete or garbled.');
    const events = isObject(reply)
      ? (protocol.toEvents?.(checked(reply)) ?? [reply])
      : asObjects(reply);
    if (events.length === 0) throw badResponse('Its JSON belongs to another protocol.');
    for (const event of events) yield checked(event);
    yield DONE;
  } else {
    parser.feed('\n\n');
    yield* drain(true);
    const beganAsStream = ['data:', 'event:', 'id:', 'retry:', ':'].some(
      (field) => opening.startsWith(field) || field.startsWith(opening),
    );
    if (!isStream && !beganAsStream) throw badResponse('It was neither events nor JSON.');
  }
}

function checked(event: JsonObject): JsonObject {
  if (isErrorEvent(event)) throw reportedError(event);
  return event;
}

const checkEventLength = (length: number) =>
  checkLimit(length, MAX_EVENT_LENGTH, 'characters in one event');

const badResponse = (detail: string) => new ThreadkeepError('bad-response', detail);
