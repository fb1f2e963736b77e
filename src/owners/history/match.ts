import { askedIn, messagesIn, saidIn, type CachedExchange, type Exchange } from './exchanges.js';

/** A reply this long is not another's by chance. */
const TELLING_LENGTH = 20;

type Likeness = (ours: CachedExchange, theirs: Exchange) => boolean;

/** Either side may have kept more of a reply than the other. */
function isSameReply(ours: Exchange, theirs: Exchange): boolean {
  const [one, other] = [saidIn(ours), saidIn(theirs)];
  return one !== '' && other !== '' && (one.startsWith(other) || other.startsWith(one));
}

const isSameQuestion: Likeness = (ours, theirs) =>
  !!ours.question && !!theirs.question && askedIn(ours) === askedIn(theirs);

/**
 * Words alone do not show that a question which failed here has been answered there: the visitor
 * may have said the same on another device. A backend that was only slow does have the question.
 */
const isSameAttempt: Likeness = (ours, theirs) => {
  const { finishReason, error } = ours.turns[0]!;
  const hasOnlyWork = ours.reply.length > 0 && saidIn(ours) === '';
  const hasFailed = finishReason === 'error' && error?.code !== 'stalled' && !hasOnlyWork;
  return isSameQuestion(ours, theirs) && !(hasFailed && theirs.reply.length > 0);
};

/** Ways to know our own exchange under the backend's ids, the surest first. */
const LIKENESSES: readonly Likeness[] = [
  // A backend may add to a question, such as what it has looked up.
  (ours, theirs) =>
    !ours.question === !theirs.question &&
    askedIn(theirs).includes(askedIn(ours)) &&
    isSameReply(ours, theirs),
  (ours, theirs) => ours.reply.length > 0 && isSameAttempt(ours, theirs),
  isSameAttempt,
  (ours, theirs) =>
    saidIn(ours).length >= TELLING_LENGTH && saidIn(theirs).startsWith(saidIn(ours)),
  // A reply that was rejoined before its question had been loaded.
  (ours, theirs) => !ours.question && isSameReply(ours, theirs),
];

/**
 * For each cached exchange, its position among the backend's, if it is there.
 *
 * @param isTaken Whether one of the backend's is known to be something else.
 * @param hasOwnId Whether one of ours would be there under its id, so that words prove nothing.
 */
export function matchExchanges(
  cached: readonly CachedExchange[],
  remote: readonly Exchange[],
  isTaken: (exchange: Exchange) => boolean,
  hasOwnId: (exchange: CachedExchange) => boolean,
): (number | undefined)[] {
  const free = new Set([...remote.keys()].filter((index) => !isTaken(remote[index]!)));
  const positions = new Map(
    remote.flatMap((exchange, index) => messagesIn(exchange).map(({ id }) => [id, index] as const)),
  );
  const claim = (index: number | undefined) =>
    index !== undefined && free.delete(index) ? index : undefined;
  // Questions first: some backends give every reply the same id while it streams.
  const byQuestion = cached.map(({ question }) => question && claim(positions.get(question.id)));
  const matches = cached.map(
    ({ reply }, index) =>
      byQuestion[index] ??
      claim(
        reply.map(({ id }) => positions.get(id)).find((at) => at !== undefined && free.has(at)),
      ),
  );

  const unconfirmed = [...cached.entries()].filter(([, { isConfirmed }]) => !isConfirmed);
  const questions = [...remote.keys()].filter((index) => remote[index]?.question);
  for (const isLike of LIKENESSES) {
    for (const [index, ours] of unconfirmed.filter(([index]) => matches[index] === undefined)) {
      if (hasOwnId(ours)) continue;
      const before = matches.slice(0, index).findLast((at) => at !== undefined);
      const after = matches.slice(index).find((at) => at !== undefined) ?? Infinity;
      const found = [...free].filter(
        (at) => at > (before ?? -1) && at < after && isLike(ours, remote[at]!),
      );
      // With nothing to go by, the same words far back were said on another occasion.
      const recent = questions.at(-unconfirmed.length) ?? 0;
      const fallback = isLike === LIKENESSES[0] ? found.at(-1) : undefined;
      matches[index] = claim(
        before === undefined ? (found.find((at) => at >= recent) ?? fallback) : found[0],
      );
    }
  }
  return matches;
}
