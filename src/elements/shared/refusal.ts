import type { OpenConversation } from '../../core.js';
import { toErrorInfo, type ErrorInfo } from '../../model/errors.js';
import { describeError } from '../localize/describe-error.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { Locale } from '../localize/locale.js';

/** Why a send was not taken. One that the host vetoed has no error. */
export interface Refusal {
  readonly error?: ErrorInfo;
}

/** Gives nothing if the message was taken. */
export async function refusalOf(
  conversation: OpenConversation,
  sending: Promise<boolean>,
): Promise<Refusal | undefined> {
  try {
    return (await sending) ? undefined : {};
  } catch (cause) {
    const error = toErrorInfo(cause);
    // The reply that was in the way has ended already.
    return error.code === 'busy' && conversation.state.status !== 'streaming' ? {} : { error };
  }
}

/** That another reply is being written stops being true when that reply ends. */
export function isOutdated(refusal: Refusal | undefined, conversation?: OpenConversation): boolean {
  return refusal?.error?.code === 'busy' && conversation?.state.status !== 'streaming';
}

export function describeRefusal({ error }: Refusal, locale: Locale): string {
  return error ? describeError(error, locale) : locale.words(CHAT_STRINGS).notSent;
}
