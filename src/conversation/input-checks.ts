// Hosts need not use TypeScript, and a malformed part would be stored for good.
import * as v from 'valibot';
import { checkCircumstances, circumstancesOf, type Circumstances } from '../model/circumstances.js';
import type { Content } from '../model/content.js';
import { createId } from '../model/ids.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import { plainCopy } from '../storage/codec.js';
import { ContentSchema, MessageSchema, parse, UpdateSchema } from '../storage/schemas.js';

/** Copies that are fit to store, each with an id. */
export function checkedMessages(given: readonly ChatMessage[]): readonly ChatMessage[] {
  parse(v.array(MessageSchema), given, 'The messages');
  const input = given.map((message) => ({ ...message, id: message.id ?? createId() }));
  return plainCopy({ input }).input;
}

export function checkedUpdates(update: ChatResponseUpdate): readonly ChatResponseUpdate[] {
  parse(UpdateSchema, update, 'The update');
  return plainCopy({ updates: [update] }).updates;
}

/** A copy that later changes to the host's objects do not reach. */
export function checkedCircumstances(given: Circumstances): Circumstances {
  const circumstances = circumstancesOf(given);
  parse(v.pick(MessageSchema, ['context', 'options']), circumstances, 'The message');
  checkCircumstances(circumstances);
  return JSON.parse(JSON.stringify(circumstances)) as Circumstances;
}

export function checkedContents(contents: readonly Content[]): readonly Content[] {
  parse(v.array(ContentSchema), contents, 'The message');
  return checkedMessages([{ role: 'user', contents }])[0]!.contents;
}
