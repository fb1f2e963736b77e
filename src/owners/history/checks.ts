// What a host's `history` gives is checked whole before any of it is stored.
import * as v from 'valibot';
import { withContextFromText } from '../../model/context-text.js';
import { ThreadkeepError } from '../../model/errors.js';
import { UNNAMED } from '../../model/ids.js';
import type { ChatMessage } from '../../model/message.js';
import { IdSchema, JsonSchema, MessageSchema, parse, TimeSchema } from '../../storage/schemas.js';
import { RemarkSchema, type Remark, type Remarks } from './remarks.js';

export type Cursor = string | number;

export interface ListedThread {
  readonly id: string;
  readonly title?: string | undefined;
  readonly updatedAt?: number | undefined;
  readonly snippet?: string | undefined;
}

/** Databases give numbers for ids, and `null` for what is missing. */
const Id = v.pipe(v.union([v.string(), v.number()]), v.transform(String), IdSchema);

const orMissing = <S extends v.GenericSchema>(schema: S) =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );

const CursorSchema = v.pipe(
  v.nullish(v.union([v.string(), v.number()])),
  v.transform((cursor) => (cursor === '' ? undefined : (cursor ?? undefined))),
);

const Time = v.pipe(
  v.union([v.number(), v.string(), v.date()]),
  v.transform((time) => new Date(time).getTime()),
  TimeSchema,
);

const Thread = v.object({
  id: Id,
  title: v.optional(orMissing(v.string())),
  updatedAt: v.optional(orMissing(Time)),
  snippet: v.optional(orMissing(v.string())),
});

const Message = v.object({
  ...MessageSchema.entries,
  id: Id,
  author: v.optional(orMissing(MessageSchema.entries.author)),
  metadata: v.optional(orMissing(MessageSchema.entries.metadata)),
});

const Remarked = v.object({ ...RemarkSchema.entries, id: Id });

const items = v.array(v.unknown());

export function checkThreads(page: unknown, subject = 'history.list') {
  const Page = v.object({ threads: items, cursor: v.optional(CursorSchema) });
  const { threads, cursor } = parse(Page, page, `What ${subject} gave`);
  return { threads: checkEach<ListedThread>(threads, Thread, 'Thread'), cursor };
}

export async function checkMessages(page: unknown) {
  const Page = v.object({
    messages: v.unknown(),
    cursor: v.optional(CursorSchema),
    state: v.optional(JsonSchema),
  });
  const subject = 'What history.load gave';
  const { messages, cursor, state } = parse(Page, page, subject);
  const given = parse(items, await messages, `${subject}, at messages`);
  const checked = checkEach<ChatMessage & { id: string }>(given, Message, 'Message');
  // Such an id holds a place in the page, and places shift as the thread grows.
  const unnamed = checked.findIndex(({ id }) => id.startsWith(UNNAMED));
  if (cursor !== undefined && unnamed >= 0) {
    const detail = `Message ${unnamed + 1} of the page has no id, which a thread in pages needs.`;
    throw new ThreadkeepError('invalid', detail);
  }
  const remarked = checkEach<Remark & { id: string }>(given, Remarked, 'Message');
  const remarks: Remarks = new Map(remarked.map((remark) => [remark.id, remark]));
  return { messages: checked.map(withContextFromText), cursor, state, remarks };
}

export function checkCreated(created: unknown): string {
  return parse(v.object({ id: Id }), created, 'What history.create gave').id;
}

function checkEach<T extends { readonly id: string }>(
  given: readonly unknown[],
  schema: v.GenericSchema<unknown, T>,
  noun: string,
): T[] {
  const ids = new Set<string>();
  return given.map((item, index) => {
    const named = v.safeParse(v.object({ id: Id }), item);
    const subject = named.success
      ? `${noun} “${named.output.id}”`
      : `${noun} ${index + 1} of the page`;
    const checked = parse(schema, item, subject);
    if (ids.has(checked.id)) throw new ThreadkeepError('invalid', `${subject} comes twice.`);
    ids.add(checked.id);
    return checked;
  });
}

/** So many pages in a row may hold nothing new, as when a backend filters its rows after paging. */
const MAX_IDLE_PAGES = 10;

/** Follows the cursors from the newest page to the oldest, and refuses those that lead nowhere. */
export class Walk {
  readonly #cursors = new Set<Cursor>();
  readonly #ids = new Set<string>();
  #cursor: Cursor | undefined;
  #idlePages = 0;

  /** Missing before the first page and after the last. */
  get cursor(): Cursor | undefined {
    return this.#cursor;
  }

  get size(): number {
    return this.#ids.size;
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  /** Gives the items that no earlier page had. Pages overlap when rows are added between them. */
  check<T extends { readonly id: string }>(page: readonly T[], cursor: Cursor | undefined): T[] {
    const fresh = page.filter(({ id }) => !this.#ids.has(id));
    const isIdle = fresh.length === 0 && this.#idlePages >= MAX_IDLE_PAGES;
    if (cursor !== undefined && (isIdle || this.#cursors.has(cursor))) {
      throw new ThreadkeepError('invalid', `The cursor “${cursor}” never leads to a last page.`);
    }
    return fresh;
  }

  /** Call once what `check` gave has been stored. */
  advance(fresh: readonly { readonly id: string }[], cursor: Cursor | undefined): void {
    for (const { id } of fresh) this.#ids.add(id);
    if (cursor !== undefined) this.#cursors.add(cursor);
    this.#cursor = cursor;
    this.#idlePages = fresh.length === 0 ? this.#idlePages + 1 : 0;
  }
}
