/** A stretch of a field's text. It has `sentAs` while it stands there just as it was sent. */
export interface Stretch {
  readonly text: string;
  readonly sentAs?: string;
}

/**
 * A field's text, with the places of what has been sent from it. Searching for the sent words
 * would not do, since "no" is also found in "I do not know".
 */
export type TracedText = readonly Stretch[];

export const plainText = (traced: TracedText) => traced.map(({ text }) => text).join('');

export const unsentText = (traced: TracedText) => plainText(traced.filter(({ sentAs }) => !sentAs));

/** Puts all that is unsent down to the send of that id. */
export const markSent = (traced: TracedText, id: string): TracedText =>
  traced.map(({ text, sentAs = id }) => ({ text, sentAs }));

/** For a send that failed: its words are unsent again. */
export const unmarkSent = (traced: TracedText, id: string): TracedText =>
  traced.map((stretch) => (stretch.sentAs === id ? { text: stretch.text } : stretch));

/** For a send that was accepted: its words go, where they still stand. */
export const removeSent = (traced: TracedText, id: string): TracedText =>
  traced.filter(({ sentAs }) => sentAs !== id);

/**
 * Follows one edit of the field. A sent stretch keeps its place if the edit lies wholly after it,
 * or wholly before it. One that the edit touched is the visitor's to keep.
 */
export function followEdit(traced: TracedText, text: string): TracedText {
  const last = traced.findLastIndex(
    ({ sentAs }, index) => sentAs && text.startsWith(plainText(traced.slice(0, index + 1))),
  );
  const [head, others] = [traced.slice(0, last + 1), traced.slice(last + 1)];
  const rest = text.slice(plainText(head).length);
  const first = others.findIndex(
    ({ sentAs }, index) => sentAs && rest.endsWith(plainText(others.slice(index))),
  );
  const tail = first < 0 ? [] : others.slice(first);
  const typed = rest.slice(0, rest.length - plainText(tail).length);
  return [...head, ...(typed ? [{ text: typed }] : []), ...tail];
}
