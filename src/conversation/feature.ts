import type { Content } from '../model/content.js';
import type { Draft } from './draft.js';
import type { OpenThread } from './open-thread.js';

/**
 * Gives a message's parts as they are to be stored, or nothing to call the send off. One that has
 * nothing to do gives no promise, so that the commands after it need not be told to wait.
 *
 * @param signal Aborts when the visitor presses Stop.
 */
export type PrepareMessage = (
  contents: readonly Content[],
  context: { readonly draft: Draft | undefined; readonly signal: AbortSignal },
) => Promise<readonly Content[] | undefined> | undefined;

/** Joins each thread that comes into view, for as long as its `signal` lasts. */
export type Feature = (thread: OpenThread) => PrepareMessage;
