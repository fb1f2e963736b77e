/** Turns read at a time, and the most that a reader holds. */
export const PAGE = 15;
export const WINDOW_CAPACITY = 90;

/** `stay` keeps the window, and follows the branch's end if the window reaches it. */
export type WindowMove = 'stay' | 'older' | 'newer' | 'latest' | 'around';

interface Window {
  readonly move: WindowMove;
  readonly shown?: readonly { readonly id: string }[];
  readonly newer?: readonly string[];
}

/**
 * Which part of a branch a reader is to hold next, as arguments for `slice`. A `from` below zero
 * asks for so many turns before the first of `path`.
 *
 * @param path The ids on the branch, from the first that is known to its end.
 * @param focus The position in `path` of the turn that `around` is about.
 */
export function placeWindow(
  path: readonly string[],
  { move, shown = [], newer = [] }: Window,
  focus: number,
): { from: number; to: number } {
  const kept = shown.filter(({ id }, index) => id === path[index]).length;
  const endingAt = (to: number) => ({ from: Math.max(0, to - WINDOW_CAPACITY), to });
  const latest = { from: path.length - PAGE, to: path.length };
  if (move === 'around') return { from: focus + 1 - PAGE, to: focus + 1 + PAGE };
  if (kept === 0) return latest;
  if (move === 'older') return { from: -PAGE, to: kept };
  if (move === 'newer') return endingAt(Math.min(kept + PAGE, path.length));
  const isAway = newer.length > 0 && kept === shown.length;
  if (isAway) return move === 'latest' ? latest : { from: 0, to: kept };
  return path.length - kept > WINDOW_CAPACITY ? latest : endingAt(path.length);
}
