// Carries out what a page asks over the wire. Nothing in it is trusted but who the user is.
import type { Opening } from '../../agent/commands.js';
import { readSnapshot } from '../../agent/snapshot.js';
import { putStateEdit } from '../../agent/state-edit.js';
import { checkCircumstances, circumstancesOf } from '../../model/circumstances.js';
import { contentsOf, type Content, type ContentOf } from '../../model/content.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import type { ChatMessage } from '../../model/message.js';
import { forModel } from '../../model/split-result.js';
import { commandPlace, type CommandResponse, type WireCommand } from '../../remote/run-wire.js';
import { fromWirePayload, toWirePayload, type WirePayload } from '../../remote/wire.js';
import { pack, type Body } from '../../storage/codec.js';
import { BodySchema, parse } from '../../storage/schemas.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { lengthOfParts } from '../limits/length.js';
import { checkLength } from '../limits/refusals.js';
import { asVisitors } from '../origin/hearsay.js';
import { PAGE_TOOLS } from './activity.js';
import { claimCall, settleCall } from './page-calls.js';
import type { ServedThread } from './served-thread.js';

/** The characters that a page's tools may put before the model: in their descriptions, in one result, or in its state. */
const MAX_PAGE_TEXT = 2_000_000;

const SEALED = 'The thread server has no key for it, so it cannot run there.';

export async function carryOutForPage(
  served: ServedThread,
  command: WireCommand,
): Promise<CommandResponse> {
  const { store, thread } = served;
  const resume = (turnId: string) =>
    served.execute({ type: 'resume', anchor: { turnId, since: Infinity } });
  switch (command.type) {
    case 'send':
      return send(served, command);
    case 'stop': {
      const anchor = command.anchor && { ...command.anchor, since: 0 };
      return { isDone: await served.execute({ type: 'stop', anchor }) };
    }
    case 'answer': {
      const { type, ...answer } = await readPart(store, command.payload, 'approval-response');
      return {
        isDone: await served.execute({ ...answer, type: 'answer', turnId: command.turnId }),
      };
    }
    case 'state': {
      const { state, value } = await open(store, command.payload);
      checkLength('A page’s state', JSON.stringify(state ?? null).length, MAX_PAGE_TEXT);
      const edit = { state, ...(value === true && { value }) };
      await putStateEdit(store, { turnId: command.turnId ?? '', edit });
      return { isDone: true };
    }
    case 'claim':
      return served.runs.cover(async () => {
        const { call, question } = (await claimCall(thread, command)) ?? {};
        if (!call) return { isDone: false };
        // The runner waits for the result, and goes on without it if the claim lapses.
        await resume(command.turnId);
        const output = [{ role: 'assistant', contents: [call] }] as const;
        const input = question && [question];
        return { isDone: true, payload: await toWirePayload(pack({ input, output })) };
      });
    case 'result': {
      const { echo, ...given } = await readPart(store, command.payload, 'tool-result');
      const files = contentsOf((await open(store, command.payload)).input ?? [], 'data');
      // The tool has run, so the model is told why it gets no result.
      const isTooLong = lengthOfParts([forModel(given), ...files]) > MAX_PAGE_TEXT;
      const result = isTooLong
        ? {
            ...given,
            result: `The tool ran, but its result had over ${MAX_PAGE_TEXT} characters.`,
            isError: true,
          }
        : given;
      return served.runs.cover(async () => ({
        isDone:
          (await settleCall(thread, command, result, isTooLong ? [] : files)) &&
          (await resume(command.turnId)),
      }));
    }
  }
}

async function send(served: ServedThread, command: Extract<WireCommand, { type: 'send' }>) {
  const { store } = served;
  const { turnId, parentId, replacesId, regenerate, tools } = command;
  if (command.redacts && !store.codec.redacts) {
    const detail =
      'This page masks what it stores, and the thread server would not. Give its repository a redactor.';
    throw new ThreadkeepError('unsupported', detail);
  }
  const given = await open(store, command.payload);
  const [replaced] = await store.readBranch(replacesId ?? null, 1);
  if (replacesId !== undefined && replaced?.parentId !== parentId)
    throw new ThreadkeepError('deleted');
  const input = regenerate ? (replaced?.input ?? []) : (given.input ?? []).map(asQuestion);
  if (!input.some(({ contents }) => contents.length > 0)) {
    throw new ThreadkeepError('invalid', 'There is no question.');
  }
  checkLength('A page’s tools', JSON.stringify(tools).length, MAX_PAGE_TEXT);
  const known = (await store.readRecord(PAGE_TOOLS))?.value ?? [];
  if (JSON.stringify(known) !== JSON.stringify(tools)) {
    await store.putRecord(PAGE_TOOLS, { value: tools }, { local: true });
  }
  const opening: Opening = { turnId, parentId, replacesId, regenerate, input };
  await served.execute({ type: 'send', opening });
  const { open: begun, epoch } = await readSnapshot(store, { leafId: null });
  return { isDone: true, ...(begun?.id === turnId && { opened: { at: begun.at, epoch } }) };
}

function asQuestion(message: ChatMessage): ChatMessage {
  const { role, id, contents, metadata } = message;
  checkCircumstances(message);
  const kept = contents.flatMap(asVisitors);
  if (role !== 'user' || kept.length < contents.length) {
    throw new ThreadkeepError('invalid', 'A visitor can send only their own words and files.');
  }
  return { role, id, contents: kept, ...(metadata && { metadata }), ...circumstancesOf(message) };
}

async function readPart<T extends Content['type']>(
  store: ThreadStore,
  payload: WirePayload,
  type: T,
): Promise<ContentOf<T>> {
  const [part] = contentsOf((await open(store, payload)).input ?? [], type);
  if (!part) throw new ThreadkeepError('invalid', `The payload has no ${type} part.`);
  return part;
}

async function open(store: ThreadStore, payload: WirePayload): Promise<Body> {
  try {
    await store.readWritableRow();
    // What comes sealed must be stored sealed.
    if (payload.keyId !== undefined && !store.codec.encrypts) throw new ThreadkeepError('locked');
    const body = await store.codec.decode(
      fromWirePayload(payload),
      commandPlace(store.ref.threadId),
    );
    return parse(BodySchema, body, 'A payload');
  } catch (error) {
    throw hasCode(error, 'locked', 'corrupt') ? new ThreadkeepError('locked', SEALED) : error;
  }
}
