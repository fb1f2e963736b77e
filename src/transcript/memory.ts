// What the model no longer has, worked out from the notes that turns carry.
import { filesIn, type FileContent } from '../model/content.js';
import type { OmittedFile, Omissions, Turn } from '../model/turn.js';
import { refusedFiles } from './refused-files.js';

/** What a transcript says about the model's memory at one turn. */
export interface MemoryMarks {
  /** The model has neither this turn nor any before it, and has the next. */
  readonly isLastForgotten: boolean;
  /** This turn's own files that the model no longer has. */
  readonly lostFiles: readonly OmittedFile[];
  /** This turn's request was the first to leave out any messages. */
  readonly beginsForgetting: boolean;
  /** The files that this turn's request was the first to leave out. */
  readonly newlyLostFiles: readonly OmittedFile[];
}

/** A turn with no note, such as a person's reply, changes nothing. */
export const latestOmissions = (turns: readonly Turn[]): Omissions | undefined =>
  turns.findLast(({ omitted }) => omitted)?.omitted;

/**
 * The marks of those turns that have any, by id.
 *
 * @param turns Part of a branch, oldest first.
 * @param latest The branch's newest note, which may be that of a turn after these.
 */
export function memoryMarks(
  turns: readonly Turn[],
  latest = latestOmissions(turns),
): Map<string, MemoryMarks> {
  const marks = new Map<string, MemoryMarks>();
  if (!latest) return marks;
  const places = new Map(turns.map(({ id }, index) => [id, index]));
  // The error of the turn that was refused names its files already.
  const refused = new Set([...refusedFiles(turns).values()].flat());
  const told = new Set(
    turns.flatMap((turn) => filesOf(turn, (file) => refused.has(file))).map(keyOf),
  );
  const held = turns.flatMap((turn) => filesOf(turn));
  const lostUnder = ({ throughId = '', files = [] }: Omissions) => {
    const end = places.get(throughId) ?? -1;
    const cut = held.filter(({ turnId }) => places.get(turnId)! <= end);
    return [...cut, ...files].filter((file) => !told.has(keyOf(file)));
  };
  const lost = lostUnder(latest);
  // What was left out before the first of these turns is unknown, unless that begins the thread.
  let before: Omissions | undefined = turns[0]?.parentId === null ? {} : undefined;
  for (const { id, omitted } of turns) {
    const known = new Set(before && omitted && lostUnder(before).map(keyOf));
    const mark = {
      isLastForgotten: id === latest.throughId,
      lostFiles: lost.filter(({ turnId }) => turnId === id),
      beginsForgetting: Boolean(before && !before.throughId && omitted?.throughId),
      newlyLostFiles:
        before && omitted ? lostUnder(omitted).filter((file) => !known.has(keyOf(file))) : [],
    };
    const fileCount = mark.lostFiles.length + mark.newlyLostFiles.length;
    if (mark.isLastForgotten || mark.beginsForgetting || fileCount > 0) marks.set(id, mark);
    before = omitted ?? before ?? {};
  }
  return marks;
}

const filesOf = (
  { id, input, output }: Turn,
  isWanted: (file: FileContent) => boolean = () => true,
): OmittedFile[] =>
  filesIn([...input, ...output])
    .filter(isWanted)
    .map(({ name }) => ({ turnId: id, name }));

const keyOf = ({ turnId, name }: OmittedFile) => JSON.stringify([turnId, name]);
