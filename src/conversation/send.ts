// Opens a turn on the branch in view: by the agent, through the queue, or by the host's hand.
import type { Opening } from '../agent/commands.js';
import type { WrittenTurn } from '../agent/written-turn.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { ChatMessage } from '../model/message.js';
import type { Turn } from '../model/turn.js';
import { forkFrom } from '../storage/branches.js';
import { toWriting } from './draft.js';
import type { SendDetail } from './events.js';
import type { View } from './facts.js';
import { withMoment, type Moment } from './moment.js';
import type { OpenThread } from './open-thread.js';
import { leafIdOf, mustWait, openingAt } from './opening.js';
import { checkWritable } from './settings.js';

export interface Submission extends Partial<Pick<Opening, 'turnId' | 'source'>> {
  readonly trigger: SendDetail['trigger'];
  readonly input: readonly ChatMessage[];
  /** When the visitor sent it. A question that is answered anew has its own already. */
  readonly moment?: Moment | undefined;
  /** The turn that the new one is another version of. */
  readonly replaces?: Turn | undefined;
}

/** It is wrapped since a turn that the host is to answer opens only in the next command. */
export interface Submitted {
  readonly isSent: boolean | Promise<boolean>;
}

/** @param offer Tells the host of the message. It gives the outcome if the host takes the send over. */
export async function submit(
  thread: OpenThread,
  { trigger, input: written, moment, replaces, source, turnId = createId() }: Submission,
  offer: (detail: SendDetail) => Submitted | undefined,
): Promise<Submitted> {
  const { link, workspace, viewer, threadId } = thread;
  checkWritable(workspace.settings);
  if (written.length === 0) return { isSent: false };
  const isLastAgain = trigger === 'retry' && replaces?.id === leafIdOf(viewer.view);
  if (replaces && !isLastAgain) await link.require('branch');
  await clearTheWay(thread);
  workspace.checkUser();
  const { view } = viewer;
  const regenerate = trigger === 'retry';
  const waits = mustWait(view, !replaces, !workspace.settings.client);
  const input = moment ? written.map((each) => withMoment(thread, each, moment, waits)) : written;
  const message = input.at(-1)!;
  const opening = { ...openingAt(view, turnId, input, replaces), source, regenerate };
  const signal = thread.offers.make(view, opening);
  const takenOver = offer({ threadId, turnId, message, signal, trigger });
  if (takenOver) return takenOver;

  const enqueue = (placed: Opening) =>
    link.execute(threadId, { type: 'enqueue', opening: placed, anchor: view.snapshot?.anchor });
  const send = (placed: Opening) =>
    link.send(threadId, placed, signal).catch((error: unknown) => {
      // Another tab's message has just come first.
      if (hasCode(error, 'busy') && view.state.canQueue && !replaces) return enqueue(placed);
      throw error;
    });
  return { isSent: await openTurn(thread, opening, waits ? enqueue : send) };
}

/** Opens a turn for the host to write, in the place of the send that it took over, if any. */
export async function openForHost(thread: OpenThread, message: ChatMessage): Promise<WrittenTurn> {
  const { link, threadId, viewer, offers } = thread;
  await clearTheWay(thread);
  const { view } = viewer;
  if (view.live.turn) {
    // The message left the composer when the host took its send over, and is stored nowhere.
    if (offers.isLatest(message)) thread.drafts.composer.add(toWriting(message.contents));
    throw new ThreadkeepError('busy');
  }
  const leaf = view.snapshot?.leaf;
  const replaces = leaf?.input.at(-1)?.id === message.id ? leaf : undefined;
  const opening = offers.standingIn(view) ?? openingAt(view, createId(), [], replaces);
  return openTurn(
    thread,
    { ...opening, input: [message] },
    (placed) =>
      new Promise((onOpen, onError) => {
        link.execute(threadId, { type: 'write', opening: placed, onOpen }).catch(onError);
      }),
  );
}

export async function finishForHost({ link, viewer }: OpenThread, ending: Promise<void>) {
  await viewer.after(ending, ({ live }) => !live.turn);
  // An owner that answers reads itself has then been told of the turn too.
  await link.chosen?.source?.();
}

/** Gets rid of what only seems to stand in a message's way: a failed disk, or a run that has died. */
async function clearTheWay(thread: OpenThread): Promise<void> {
  const { link, threadId, viewer } = thread;
  const { unreadable, live } = viewer.view;
  try {
    if (unreadable) throw new ThreadkeepError(unreadable.code, unreadable.detail);
    if (live.turn) await viewer.after(link.execute(threadId, { type: 'recover' }));
  } catch (error) {
    await thread.goOnInMemory(error);
  }
}

/** Has `begin` store an opening, and resolves once the view shows it. */
async function openTurn<T>(
  thread: OpenThread,
  opening: Opening,
  begin: (opening: Opening) => Promise<T>,
): Promise<T> {
  const { viewer } = thread;
  const isNext = opening.replacesId === undefined;
  const attempt = async () => {
    const leafId = leafIdOf(viewer.view);
    // Every tab at the end of this branch follows this note, and so does this tab after a reload.
    if (leafId && !isNext) await thread.store.putBookmark(forkFrom(leafId), opening.turnId);
    return begin(isNext ? { ...opening, parentId: leafId } : opening);
  };
  const begun = attempt().catch(async (error: unknown) => {
    // Moving to memory would cut off the reply under way, whose own end does that if need be.
    if (viewer.view.live.turn) throw error;
    await thread.goOnInMemory(error);
    return attempt();
  });
  const isShown = ({ snapshot }: View) => snapshot?.open?.id === opening.turnId;
  const result = await viewer.after(begun, isShown);
  // The turn is open, so nothing that follows may make the send look refused.
  if (isNext && viewer.view.state.hasNewer) await Promise.allSettled([viewer.move('latest')]);
  return result;
}
