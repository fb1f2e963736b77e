import { ThreadkeepError } from './errors.js';
import type { ChatMessage } from './message.js';
import { isTextFile } from './file-kinds.js';

/** Other encodings are not guessed at, since a wrong guess changes words without a sign. */
export function isUtf8(bytes: ArrayBuffer): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** Refuses a new message with a text file that would reach the model garbled. */
export async function checkTextFiles(message: ChatMessage | undefined): Promise<void> {
  for (const part of message?.contents ?? []) {
    if (part.type !== 'data') continue;
    const { blob, name = 'file' } = part;
    if (isTextFile({ type: blob.type, name }) && !isUtf8(await blob.arrayBuffer())) {
      throw new ThreadkeepError('refused', `Save ${name} as UTF-8, then attach it again.`);
    }
  }
}
