const WORD_MS = 45;
const WORDS = /(?<=\s)(?=\S)/;
/** How many words' time some kinds of part take. */
const BEATS = { custom: 12, 'tool-result': 8 };

/** Waits, or rejects as soon as `signal` aborts. */
export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      signal.removeEventListener('abort', abort);
      resolve();
    }, milliseconds);
    signal.addEventListener('abort', abort, { once: true });
  });
}

/** Gives a part as a model would: text and a call's `content` word by word, and anything else after a beat. */
export async function* paced(part, signal) {
  if (part.text === undefined) {
    let content = '';
    for (const word of part.arguments?.content?.split(WORDS) ?? []) {
      await pause(WORD_MS, signal);
      content += word;
      yield { ...part, incomplete: true, arguments: { ...part.arguments, content } };
    }
    await pause((BEATS[part.type] ?? 1) * WORD_MS, signal);
    yield part;
    return;
  }
  for (const text of part.text.split(WORDS)) {
    await pause(WORD_MS, signal);
    yield { ...part, text };
  }
}
