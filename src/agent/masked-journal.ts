import type { Content } from '../model/content.js';
import type { ChatMessage } from '../model/message.js';
import type { MaskedMessage, ReplyMask } from '../storage/codec.js';
import { begins, isProse } from '../storage/policy/mask-prose.js';
import { RECORDS } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';

/** Without a `message`, the records whose names begin with `name` are erased. */
interface Change {
  readonly name: string;
  readonly message?: ChatMessage;
  /** The message holds nothing but text that is masked already. */
  readonly masked?: boolean;
}

/** Numbers of one length, so that names sort as their numbers do. */
export const padded = (number: number) => String(number).padStart(8, '0');

/**
 * The journal of a reply under redaction. Its deltas cannot be stored as they come, since a secret
 * may straddle them. So the reply is masked as a whole, and what has changed in that is stored.
 *
 * A record is named for its place in the reply, and not for its turn to be written: the last word
 * of a text may settle only after the citation that follows it has been stored.
 */
export class MaskedJournal {
  readonly #store: ThreadStore;
  readonly #epoch: number;
  readonly #mask: ReplyMask;
  /** Unknown after a write has failed, since it may still have taken effect. */
  #stored: readonly MaskedMessage[] | undefined = [];

  constructor(store: ThreadStore, epoch: number, mask: ReplyMask) {
    this.#store = store;
    this.#epoch = epoch;
    this.#mask = mask;
  }

  async write(output: readonly ChatMessage[]): Promise<void> {
    const store = this.#store;
    const reply = await this.#mask(output);
    const changes = [...replyChanges(this.#stored ?? [], reply)];
    if (!this.#stored) changes.unshift({ name: RECORDS.journal });
    const writes = await Promise.all(
      changes.map(async ({ name, message, masked }) => {
        if (!message) return store.erasure(name);
        const options = { local: true, unfinished: true, masked };
        return store.recordEntry(this.#epoch, name, { output: [message] }, options);
      }),
    );
    this.#stored = undefined;
    if (writes.length > 0) await store.write(writes, { relaxed: true });
    this.#stored = reply;
  }
}

function* replyChanges(
  before: readonly MaskedMessage[],
  after: readonly MaskedMessage[],
): Generator<Change> {
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const prefix = `${RECORDS.journal}${padded(index)}/`;
    const [stored, message] = [before[index], after[index]];
    const isSame = stored?.role === message?.role && stored?.id === message?.id;
    if (stored && !isSame) yield { name: prefix };
    if (message) yield* messageChanges(prefix, isSame ? stored : undefined, message);
  }
}

function* messageChanges(
  prefix: string,
  stored: MaskedMessage | undefined,
  message: MaskedMessage,
): Generator<Change> {
  const { role, id, author, metadata, contents } = message;
  for (let index = 0; index < Math.max(stored?.contents.length ?? 0, contents.length); index++) {
    const [before, after] = [stored?.contents[index], contents[index]];
    if (before === after) continue;
    for (const { name, part, masked } of partChanges(before, after)) {
      const message = part && { role, id, contents: [part] };
      yield { name: `${prefix}${padded(index)}/${name}`, message, masked };
    }
  }
  // This sorts after the parts, as it must: a message begins only with its first part.
  if (author !== stored?.author || metadata !== stored?.metadata) {
    yield { name: `${prefix}fields`, message: { ...message, contents: [] } };
  }
}

/** A part is one record. Prose is stored there empty, and its text follows in pieces. */
function* partChanges(
  before: Content | undefined,
  after: Content | undefined,
): Generator<{ name: string; part?: Content; masked?: boolean }> {
  const stored = before && isProse(before) ? before : undefined;
  if (!after || !isProse(after)) {
    if (stored || !after) yield { name: '' };
    if (after) yield { name: 'part', part: after };
    return;
  }
  const { type, id, text, echo, subagentId } = after;
  const continues = stored?.type === type && stored.id === id && begins(text, stored.text);
  if (stored && !continues) yield { name: '' };
  if (!continues || JSON.stringify(echo) !== JSON.stringify(stored.echo)) {
    yield { name: 'part', part: { ...after, text: '' } };
  }
  const offset = continues ? stored.text.length : 0;
  if (offset < text.length) {
    const part = { type, id, subagentId, text: text.slice(offset) };
    yield { name: `text/${padded(offset)}`, part, masked: true };
  }
}
