import { RESTORING } from '../conversation/restoring.js';
import {
  isSameKey,
  keyOf,
  namedThreadId,
  type Key,
  type Settings,
} from '../conversation/settings.js';
import type { Conversation, ConversationState } from '../conversation/types.js';
import type { Content } from '../model/content.js';

/** All that a component shows of a conversation, at one instant. */
export interface Snapshot {
  /** Of the options that opened the conversation. */
  readonly place: Key;
  /** The `threadId` option that the session had last acted on. */
  readonly followedId: string | undefined;
  readonly threadId: string;
  readonly state: ConversationState;
  readonly text: string;
  readonly files: readonly Content[];
}

const NO_FILES = [] as const;

/** Gives `before` again if nothing that a component shows has changed. */
export function snapshotOf(
  { threadId, state, draft }: Conversation,
  opened: Pick<Snapshot, 'place' | 'followedId'>,
  before?: Snapshot,
) {
  const snapshot: Snapshot = { ...opened, threadId, state, text: draft.text, files: draft.files };
  return before && isSameKey(Object.values(snapshot), Object.values(before)) ? before : snapshot;
}

/**
 * What to show for these options. They run ahead of the conversation for a moment, in which one
 * user's messages must not be drawn under the next one's name.
 */
export function shownFor(options: Settings, latest: Snapshot | undefined): Snapshot {
  const [place, followedId] = [keyOf(options, 'reopen'), namedThreadId(options)];
  const staysInView = [undefined, latest?.followedId, latest?.threadId].includes(followedId);
  if (latest && staysInView && isSameKey(place, latest.place)) return latest;
  return {
    place,
    followedId,
    threadId: followedId ?? '',
    state: RESTORING,
    text: '',
    files: NO_FILES,
  };
}
