import { placeOf } from '../../agent/admission.js';
import type { TurnPlan } from '../../agent/commands.js';
import { completeInput } from '../../agent/input.js';
import { buildRequest } from '../../agent/request.js';
import { readSnapshot } from '../../agent/snapshot.js';
import type { ChatRequest } from '../../model/client.js';
import { plainCopy } from '../../storage/codec.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import type { Review } from '../owner.js';

/** Builds a run's request in the page, for the host to shape. Gives nothing if the host vetoes it. */
export async function withReviewedRequest(
  store: ThreadStore,
  plan: TurnPlan,
  review: Review,
): Promise<TurnPlan | undefined> {
  const snapshot = await readSnapshot(store, placeOf(plan));
  const opening = { ...plan, ...(await completeInput(store, snapshot, plan)) };
  const built = await buildRequest(store, opening, plan.settings);
  // The host may change its parts in place, and later requests are built from the same ones.
  const proposed = { ...built, messages: structuredClone(built.messages) };
  const verdict = await review(proposed, opening.input);
  if (verdict === false) return undefined;
  const { messages: input, ...rest } = verdict ?? proposed;
  const { input: messages, ...copy } = plainCopy({ ...rest, input });
  return { ...plan, request: { ...copy, messages } satisfies ChatRequest };
}
