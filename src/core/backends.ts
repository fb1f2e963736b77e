// What the page and core entries both export for a backend that keeps its own threads. The
// converters bring most of the protocols with them, so they load when one is first called.
import type * as All from '../converters/all.js';
import type { CloudflareHistoryOptions } from '../converters/cloudflare-history.js';
import type { LangGraphHistoryOptions } from '../converters/langgraph-history.js';
import type { ChatHistory } from '../model/history.js';
import type { ChatMessage } from '../model/message.js';
import { importOnFirstUse } from '../model/on-first-use.js';

export type { PendingInterrupts } from '../converters/interrupts.js';
export type { CloudflareHistoryOptions, LangGraphHistoryOptions };

type Converters = typeof All;

const load = importOnFirstUse(() => import('../converters/all.js'));

/** Reads AG-UI's `Message`s. Give `{ interrupts }` for the approvals that are pending. */
export async function fromAgUi(
  ...given: Parameters<Converters['fromAgUi']>
): Promise<ChatMessage[]> {
  return (await load()).fromAgUi(...given);
}

/** Reads Anthropic's messages. */
export async function fromAnthropic(
  ...given: Parameters<Converters['fromAnthropic']>
): Promise<ChatMessage[]> {
  return (await load()).fromAnthropic(...given);
}

/** Reads OpenAI's Chat Completions messages. */
export async function fromChatCompletions(
  ...given: Parameters<Converters['fromChatCompletions']>
): Promise<ChatMessage[]> {
  return (await load()).fromChatCompletions(...given);
}

/**
 * Reads LangChain's messages: instances, `toDict`, `toJSON`, or a LangGraph server's. Give
 * `{ interrupts }` for the approvals that are pending.
 */
export async function fromLangChain(
  ...given: Parameters<Converters['fromLangChain']>
): Promise<ChatMessage[]> {
  return (await load()).fromLangChain(...given);
}

/**
 * Reads the AI SDK's `UIMessage`s, from version 5 on. Like every converter, it keeps a row's `id`
 * and `metadata`, and rejects as `invalid` for a row that it cannot read. A row with no id gets one
 * from its place and content, which will not do for a thread that is loaded in pages.
 */
export async function fromUIMessages(
  ...given: Parameters<Converters['fromUIMessages']>
): Promise<ChatMessage[]> {
  return (await load()).fromUIMessages(...given);
}

/**
 * The threads of a LangGraph server, as a `history` that can rename and delete. A title is `title`
 * in the thread's metadata, or else its first question. An id that is no UUID is mapped to one, and
 * kept there as `threadkeep_id`.
 */
export function langGraphHistory(options: LangGraphHistoryOptions): ChatHistory {
  return loadedLate(async () => (await load()).langGraphHistory(options));
}

/** The messages of Cloudflare's chat agents, as a `history`. The browser keeps the list of threads. */
export function cloudflareHistory(options: CloudflareHistoryOptions): ChatHistory {
  return loadedLate(async () => (await load()).cloudflareHistory(options));
}

function loadedLate(history: () => Promise<ChatHistory>): ChatHistory {
  return {
    list: async (...given) => (await history()).list(...given),
    load: async (...given) => (await history()).load(...given),
    rename: async (...given) => (await history()).rename!(...given),
    delete: async (...given) => (await history()).delete!(...given),
  };
}
