// A scripted stand-in for a model. The server and the static demo's worker both run it.
import { ThreadkeepError } from 'threadkeep/core';
import { paced, pause } from './pace.js';
import { Fault, play } from './scenes.js';

const CHARACTERS_PER_TOKEN = 4;
const MAX_REMEMBERED_FAULTS = 1000;

/** The questions that have had their scripted fault, so that the next try succeeds. */
const faulted = new Set();

const partsOf = (messages, type) =>
  messages.flatMap(({ contents }) => contents.filter((part) => part.type === type));

const textOf = (messages) =>
  partsOf(messages, 'text')
    .map(({ text }) => text)
    .join(' ');

const tokensIn = (text) => Math.ceil(text.length / CHARACTERS_PER_TOKEN);

function readCue({ messages, tools, regenerate }) {
  const index = messages.findLastIndex(({ role }) => role === 'user');
  const question = messages.slice(index, index + 1);
  const text = textOf(question);
  const results = partsOf(messages.slice(index + 1), 'tool-result');
  return {
    text,
    files: partsOf(question, 'data'),
    toolNames: tools.map(({ name }) => name),
    results: results.map(({ result }) => result),
    hasFailedCall: results.some(({ isError }) => isError),
    isFirstTry() {
      const key = question[0].id ?? `${index} ${text.slice(0, 100)}`;
      if (faulted.delete(key) || regenerate) return false;
      if (faulted.size >= MAX_REMEMBERED_FAULTS) faulted.clear();
      faulted.add(key);
      return true;
    },
  };
}

/** Yields the updates of one model call, or throws a `Fault`. Token counts are estimates. */
export async function* answer(request, signal) {
  let finishReason = 'stop';
  let written = '';
  for (const line of play(readCue(request))) {
    const part = typeof line === 'string' ? { type: 'text', text: line } : line;
    for await (const piece of paced(part, signal)) yield { contents: [piece] };
    if (part.type === 'tool-call' && !part.serverRun) finishReason = 'tool-calls';
    written += part.text ?? JSON.stringify(part);
  }
  const inputTokens = tokensIn(textOf(request.messages));
  const outputTokens = tokensIn(written);
  const usage = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
  yield { contents: [], finishReason, usage };
}

/** The agent as a `ChatClient`, for where there is no HTTP between it and the chat. */
export const scriptedClient = {
  async *stream(request, { signal, onWait }) {
    try {
      yield* answer(request, signal);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      if (!error.retryAfter) throw new ThreadkeepError(error.code, error.message);
      onWait(error.retryAfter * 1000);
      await pause(error.retryAfter * 1000, signal);
      yield* answer(request, signal);
    }
  },
};
