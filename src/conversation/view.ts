import type { ThreadSnapshot } from '../agent/snapshot.js';
import type { ErrorInfo } from '../model/errors.js';
import type { NoticeBody } from '../storage/notices.js';
import { hearLive, restoreLive } from '../storage/live-turn.js';
import type { Facts, Setup, View } from './facts.js';
import { present } from './present.js';
import { RESTORING } from './restoring.js';
import type { ConversationState } from './types.js';

export type ViewEvent =
  /** `heardId` is the open turn that was known when the reading began. */
  | {
      readonly type: 'read';
      readonly snapshot: ThreadSnapshot;
      readonly heardId?: string;
      readonly awayFrom?: string | undefined;
      readonly newestId?: string | undefined;
    }
  | { readonly type: 'navigated'; readonly awayFrom: string | undefined }
  | { readonly type: 'heard'; readonly notice: NoticeBody }
  | { readonly type: 'set-up'; readonly setup: Setup }
  | { readonly type: 'unreadable' | 'refused' | 'faulted'; readonly error: ErrorInfo }
  | { readonly type: 'pulled'; readonly error?: ErrorInfo }
  /** The visitor has given a command, so what was said of the last one is out of date. */
  | { readonly type: 'commanded' }
  /** The runner is about to try again. */
  | { readonly type: 'resumed' }
  /** Notices may have been missed, and the runner is about to try again. */
  | { readonly type: 'woken' }
  | { readonly type: 'lost' }
  | { readonly type: 'uploading'; readonly uploads: ConversationState['uploads'] }
  | { readonly type: 'revealed'; readonly revealed: Facts['revealed'] };

export const FIRST_VIEW: View = {
  setup: {},
  live: {},
  progress: RESTORING.work.progress,
  state: RESTORING,
};

/** The one way in which a view changes. Gives the same view if the event changes nothing. */
export function reduceView(view: View, event: ViewEvent): View {
  const change = changeFor(view, event);
  if (!change) return view;
  const facts = { ...view, ...change };
  const state = present(facts, view);
  // That another reply is being written stops being true when that reply ends.
  if (facts.refusal?.code !== 'busy' || state.status === 'streaming') return { ...facts, state };
  const cleared = { ...facts, refusal: undefined };
  return { ...cleared, state: present(cleared, view) };
}

function changeFor(view: View, event: ViewEvent): Partial<Facts> | undefined {
  switch (event.type) {
    case 'read': {
      const { snapshot, heardId, awayFrom, newestId } = event;
      return { ...afterReading(view, snapshot, heardId), awayFrom, newestId };
    }
    case 'navigated':
      return event.awayFrom === view.awayFrom ? undefined : { awayFrom: event.awayFrom };
    case 'heard':
      return afterHearing(view, event.notice);
    case 'set-up':
      if (JSON.stringify(event.setup) === JSON.stringify(view.setup)) return undefined;
      // The open turn of a thread that has moved to memory has been left behind.
      return {
        setup: event.setup,
        ...(event.setup.inMemoryFor !== view.setup.inMemoryFor && { live: {} }),
      };
    case 'unreadable':
      return { unreadable: event.error };
    case 'refused':
      return { refusal: event.error };
    case 'faulted':
      return { fault: event.error };
    case 'pulled':
      return (event.error ?? view.stale) && { stale: event.error };
    case 'commanded':
      return view.refusal || view.isLost ? { refusal: undefined, isLost: false } : undefined;
    case 'resumed':
      return view.fault && { fault: undefined };
    case 'woken':
      return {
        live: { turn: view.live.turn },
        fault: undefined,
        ...(view.refusal?.code === 'network' && { refusal: undefined }),
      };
    case 'lost':
      return { isLost: true };
    case 'uploading':
      return { uploads: event.uploads };
    case 'revealed':
      return { revealed: event.revealed };
  }
}

function afterReading(view: View, snapshot: ThreadSnapshot, heardId?: string): Partial<Facts> {
  // A turn first heard of during the reading is newer than what was read.
  const isNewer = view.live.turn?.id !== heardId && !isCommitted(snapshot, view.live.turn?.id);
  const live = isNewer ? view.live : restoreLive(view.live, snapshot.open);
  const before = view.snapshot?.row;
  // A turn that runs in this browser is stored before it is heard of, so it too shows that the
  // thread was there. A server's turn may be heard of before its thread has come by sync.
  const wasThere =
    (before && !before.buried) || (heardId !== undefined && view.setup.mode !== 'server');
  // What went wrong stops being news once the thread has moved on, whichever tab moved it.
  const hasMovedOn = view.snapshot && snapshot.anchor?.since !== view.snapshot.anchor?.since;
  return {
    ...(hasMovedOn && { fault: undefined }),
    ...(hasMovedOn && view.refusal?.code !== 'busy' && { refusal: undefined }),
    ...(wasThere && !snapshot.row && { isLost: true }),
    ...{ snapshot, live, unreadable: undefined },
  };
}

function afterHearing(view: View, notice: NoticeBody): Partial<Facts> | undefined {
  if (notice.type === 'progress') {
    return { progress: new Map(view.progress).set(notice.callId, notice.text) };
  }
  if ('turn' in notice && isCommitted(view.snapshot, notice.turn.id)) return undefined;
  const live = hearLive(view.live, notice);
  if (live === view.live) return undefined;
  return notice.type === 'ended'
    ? { live, fault: undefined, progress: FIRST_VIEW.progress }
    : { live };
}

function isCommitted(snapshot: ThreadSnapshot | undefined, turnId = ''): boolean {
  const { turns = [], newer = [] } = snapshot ?? {};
  return turns.some(({ turn }) => turn.id === turnId) || newer.includes(turnId);
}
