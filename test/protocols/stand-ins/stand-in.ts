// A stand-in is `{ answer(body, plan), stopped?() }`. It checks a request against its provider's
// rules, and gives the events of a reply.
// A plan says what the model does: `{ thinking: string[], text, calls: [{ name, input }] }`.
//
// The rules that a provider documents:
// - Anthropic: https://platform.claude.com/docs/en/build-with-claude/preserved-thinking and
//   https://platform.claude.com/docs/en/agents-and-tools/tool-use/handle-tool-calls
// - DeepSeek: https://api-docs.deepseek.com/guides/thinking_mode
// - Gemini: https://ai.google.dev/gemini-api/docs/thought-signatures
// - AG-UI: `RunAgentInputSchema`, for the shape only. The AI SDK's own functions are run for real.
//
// The others come from what users of other clients have reported, on GitHub:
// - OpenAI's pairs of calls, results and reasoning: openai/codex#8119, vercel/ai#8811
// - Anthropic's pictures and half emoji: n8n-io/n8n#12955, anthropics/claude-code#56064
// - The value that skips Gemini's signature: jeremychone/rust-genai#115
// - Z.ai's finish reasons: mozilla-ai/any-llm#1204
// - Perplexity's sources: BerriAI/litellm#13777
// - A closing think tag alone: Cerebras/cerebras-cloud-sdk-python#10
// - Refusals of `reasoning_content`: agentjido/req_llm#772
// - Refusals of `null` content: lmstudio-ai/lmstudio-bug-tracker#261
//
// `THREADKEEP_EFFORT=50` has conversations.test.ts hold 50 times as many conversations with them.
import { sse } from '../support.js';

/** The backend runs this tool unasked. */
export const SERVER_TOOL = 'lookup';
/** The backend runs this one once the visitor has approved. Every other tool is the page's. */
export const GUARDED_TOOL = 'pay';

export const isPageCall = ({ name }) => name !== SERVER_TOOL && name !== GUARDED_TOOL;

export function demand(condition, message) {
  if (!condition) throw new Error(message);
}

export const isDistinct = (items) => new Set(items).size === items.length;

/** Gives a function that makes ids such as `call_1`. */
export function createIds() {
  let count = 0;
  return (prefix) => `${prefix}_${++count}`;
}

const SIGNATURES = {
  'image/png': '\x89PNG',
  'image/jpeg': '\xff\xd8\xff',
  'image/gif': 'GIF8',
  'image/webp': 'RIFF',
};

export const isImage = (type, base64) =>
  type in SIGNATURES && atob(base64).startsWith(SIGNATURES[type]);

export const isWebUrl = (url) => /^https?:\/\//.test(url);

export const isImageUrl = (url) =>
  isWebUrl(url) || isImage(...url.slice('data:'.length).split(';base64,'));

export const isPdfUrl = (url) => url.startsWith('data:application/pdf;base64,');

/** A `fetch` that a stand-in answers. It adds each request, and any refusal, to `log`. */
export const fetchFrom = (standIn, nextPlan, log) => async (url, init) => {
  const entry = { body: JSON.parse(init.body), refusal: undefined };
  log.push(entry);
  try {
    JSON.parse(init.body, (key, value) => {
      demand(typeof value !== 'string' || value.isWellFormed(), 'no low surrogate in string');
      return value;
    });
    const events = await standIn.answer(entry.body, nextPlan());
    return new Response(sse(...events), { headers: { 'content-type': 'text/event-stream' } });
  } catch (error) {
    entry.refusal = error.message;
    const refusal = { type: 'invalid_request_error', message: error.message };
    return Response.json({ type: 'error', error: refusal }, { status: 400 });
  }
};
