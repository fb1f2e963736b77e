import { filesIn, type FileContent } from '../model/content.js';
import { isCutShort, type Turn } from '../model/turn.js';

export const asks = (turn: Turn) => turn.input.some(({ role }) => role === 'user');

/** A web server in front of the model refuses with a page of its own. */
const REFUSING_PAGE = /HTTP 4(00|13)/;
/** Some local servers answer with a 5xx when they cannot take a kind of file. */
const LACKING = /not supported|unsupported|unknown part/i;
const ABOUT_FILES_OR_SIZE =
  /\b(image|file|pdf|document|audio|media|url|download|context|too l|HTTP 413)/i;

export const isRefused = ({ error, output }: Turn) =>
  output.length === 0 &&
  (error?.code === 'refused' ||
    error?.code === 'too-large' ||
    (error?.code === 'server-error' && LACKING.test(error.detail ?? '')) ||
    (error?.code === 'bad-response' && REFUSING_PAGE.test(error.detail ?? '')));

/**
 * The files that later requests leave out, by the id of the turn whose refusal they may have
 * caused. It depends only on the branch, oldest first, so every tab and device finds the same.
 *
 * A service seldom says which file it means. So a refusal is put down to every file that no answer
 * has followed yet. Files that have had an answer are blamed only when there is no such file, and
 * the refusal speaks of files or of size, or is the second in a row.
 */
export function refusedFiles(branch: readonly Turn[]): Map<string, FileContent[]> {
  const refused = new Map<string, FileContent[]>();
  const answered: FileContent[] = [];
  const unanswered: FileContent[] = [];
  let followsRefusal = false;
  for (const turn of branch) {
    unanswered.push(...filesIn([...turn.input, ...turn.output]));
    if (isRefused(turn)) {
      const { code, detail = '' } = turn.error!;
      const blamesAll =
        unanswered.length === 0 &&
        (followsRefusal || code === 'too-large' || ABOUT_FILES_OR_SIZE.test(detail));
      refused.set(turn.id, (blamesAll ? answered : unanswered).splice(0));
      followsRefusal = true;
    } else if (turn.output.length > 0 || !isCutShort(turn)) {
      answered.push(...unanswered.splice(0));
      followsRefusal = false;
    }
  }
  return refused;
}
