// What a page and a thread server say to each other beside sync: commands, and the live channel.
import * as v from 'valibot';
import { IdSchema, JsonObjectSchema, JsonSchema } from '../storage/schemas.js';
import { count, list, PayloadSchema, token } from './wire.js';

const MAX_PAGE_TOOLS = 128;
const MAX_DESCRIPTION_LENGTH = 10_000;

/** It becomes part of the names of records, which are erased by prefix. */
const TurnId = v.pipe(IdSchema, v.excludes('/'));

const Anchor = v.optional(v.object({ turnId: IdSchema }));

const ToolSchema = v.object({
  name: IdSchema,
  title: v.optional(v.pipe(v.string(), v.maxLength(MAX_DESCRIPTION_LENGTH))),
  description: v.optional(v.pipe(v.string(), v.maxLength(MAX_DESCRIPTION_LENGTH))),
  parameters: v.optional(JsonObjectSchema),
  needsApproval: v.optional(v.boolean()),
  responseSchema: v.optional(JsonObjectSchema),
});

const ofCall = { turnId: TurnId, callId: IdSchema, claimId: token };

/** Content comes as a payload, so that a sealed thread's is never sent in the clear. */
const CommandSchema = v.variant('type', [
  v.object({
    type: v.literal('send'),
    turnId: TurnId,
    parentId: v.nullable(IdSchema),
    replacesId: v.optional(IdSchema),
    regenerate: v.optional(v.boolean()),
    payload: PayloadSchema,
    tools: list(ToolSchema, MAX_PAGE_TOOLS),
    /** The page masks what it stores, and so must the server. */
    redacts: v.optional(v.boolean()),
  }),
  v.object({ type: v.literal('answer'), turnId: TurnId, payload: PayloadSchema }),
  /** What the page has changed in the shared state since a turn, or before the first. */
  v.object({ type: v.literal('state'), turnId: v.nullable(TurnId), payload: PayloadSchema }),
  v.object({ type: v.literal('stop'), anchor: Anchor }),
  /** Asks to be the one page that runs a call, or to go on being it. */
  v.object({ type: v.literal('claim'), ...ofCall }),
  v.object({ type: v.literal('result'), ...ofCall, payload: PayloadSchema }),
]);

export const CommandRequestSchema = v.object({
  account: token,
  agentId: IdSchema,
  threadId: IdSchema,
  command: CommandSchema,
});

export const CommandResponseSchema = v.object({
  isDone: v.boolean(),
  /** After `send`: the turn's time and epoch, if it is still open. */
  opened: v.optional(v.object({ at: count, epoch: count })),
  /** After `claim`: the call as the model wrote it. */
  payload: v.optional(PayloadSchema),
});

export const WatchRequestSchema = v.object({
  account: token,
  watch: v.object({
    /** Also tell of the runs of this agent. */
    agentId: v.optional(IdSchema),
    /** Say how things stand, and close. For a page whose proxy holds a stream back. */
    once: v.optional(v.boolean()),
  }),
});

const threadId = IdSchema;

export const LiveEventSchema = v.variant('type', [
  /** Comes first. A `thread` event follows for each of `threadIds`, and no other is at work. */
  v.object({ type: v.literal('hello'), threadIds: v.array(threadId) }),
  /** There may be entries to pull. */
  v.object({ type: v.literal('changed') }),
  /** All that is not yet a turn in a thread. It replaces what was said before. */
  v.object({
    type: v.literal('thread'),
    threadId,
    epoch: count,
    /** The turns that have ended since the last such event. */
    ended: v.array(IdSchema),
    /** The messages that have been added from outside a run since then. */
    appended: v.array(v.string()),
    open: v.optional(
      v.object({
        id: IdSchema,
        parentId: v.nullable(IdSchema),
        at: count,
        /** The number of the next update. Missing if the reply was read from its journal. */
        seq: v.optional(count),
        /** Has `input` only the first time that a watcher hears of the turn. */
        payload: PayloadSchema,
      }),
    ),
    work: v.array(v.object({ name: token, payload: PayloadSchema })),
    /** The server's store is failing, so some of this is only in its memory. */
    isUnsaved: v.optional(v.boolean()),
  }),
  v.object({
    type: v.literal('updates'),
    threadId,
    turnId: IdSchema,
    seq: count,
    updates: v.array(JsonSchema),
  }),
  v.object({ type: v.literal('waiting'), threadId, turnId: IdSchema, until: v.number() }),
  v.object({ type: v.literal('progress'), threadId, callId: v.string(), text: v.string() }),
]);

export type CommandRequest = v.InferOutput<typeof CommandRequestSchema>;
export type WireCommand = CommandRequest['command'];
export type CommandResponse = v.InferOutput<typeof CommandResponseSchema>;
export type LiveEvent = v.InferOutput<typeof LiveEventSchema>;
export type ThreadEvent = Extract<LiveEvent, { type: 'thread' }>;

/** What a command's payload is sealed to. */
export const commandPlace = (threadId: string) => JSON.stringify([threadId, 'command', null]);

/** A page's claim on a call lapses after this long, unless the page renews it. */
export const CLAIM_MS = 30_000;
/** How often a quiet channel says something, so that proxies keep it and pages trust it. */
export const HEARTBEAT_MS = 20_000;
/** While a reply is under way, a channel sends this comment this often, so that its loss shows soon. */
export const PULSE = { comment: 'pulse', ms: 1000 };

/** Whether a thread's turn is open or its tools have begun, by the names of its work. */
export const isUnderWay = (open: unknown, work: readonly { readonly name: string }[]) =>
  Boolean(open) || work.some(({ name }) => name.includes('/call/'));
