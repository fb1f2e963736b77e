import { Draft, type Content, type SavedWriting } from '../../core.js';
import { createId } from '../../model/ids.js';
import { followEdit, unsentText, type TracedText } from '../../model/sent-text.js';
import type { FormMessageInput } from '../form-message-input/form-message-input.js';
import { SealedShelf } from './sealed-shelf.js';

/** What the composer held at one moment. The server can say whether it has had that `id`. */
interface Message {
  readonly id: string;
  readonly text: string;
  readonly fileNames: readonly string[];
}

interface Stored {
  readonly typed: Message;
  readonly posted: Message | undefined;
  /** Where the posted words stand in what is typed. */
  readonly traced?: TracedText | undefined;
}

type IsSent = (id: string) => Promise<boolean>;

/** The picker holds a file's bytes, and the draft only its name. */
const named = (name: string): Content => ({ type: 'custom', name, data: null });
const parts = new WeakMap<File, Content>();
const partOf = (file: File) => parts.get(file) ?? parts.set(file, named(file.name)).get(file)!;

function toMessage({ revision, text, files }: Omit<SavedWriting, 'name'>): Message {
  return { id: revision, text, fileNames: files.flatMap((f) => ('name' in f && f.name) || []) };
}

/** What is left of it, by the server's word. A new page cannot put files back, so it has none. */
async function unsentOf({ typed, posted, traced }: Stored, isSent: IsSent) {
  // Even what this tab never posted may have been sent, by a duplicate of the tab.
  const [isTypedSent, isPostedSent] = await Promise.all([
    isSent(typed.id),
    posted && posted.id !== typed.id && isSent(posted.id),
  ]);
  const sent = isTypedSent ? typed : isPostedSent ? posted : undefined;
  traced ??= followEdit(posted ? [{ text: posted.text, sentAs: posted.id }] : [], typed.text);
  const open = sent ? undefined : posted;
  return {
    text: isTypedSent ? '' : sent ? unsentText(traced) : typed.text,
    files: [],
    revision: sent || typed.fileNames.length > 0 ? createId() : typed.id,
    offer: open && { text: open.text, files: open.fileNames.map(named), revision: open.id, traced },
    leftFiles: typed.fileNames.filter((name) => !sent?.fileNames.includes(name)),
  };
}

/** Joins the composer to its draft, once what the tab's last page left is back in it. */
export async function keepText(input: FormMessageInput, key: string | undefined, isSent: IsSent) {
  let found: { typed: string; leftFiles: readonly string[] } | undefined;
  const shelf = new SealedShelf<Stored>('form', key, {
    write: ({ offer, ...typed }) => ({
      typed: toMessage(typed),
      posted: offer && toMessage(offer),
      traced: offer?.traced ?? [],
    }),
    async read(stored) {
      const unsent = await unsentOf(stored, isSent);
      found = { typed: stored.typed.text, leftFiles: unsent.leftFiles };
      return unsent;
    },
  });
  const draft = new Draft({ shelf: Promise.resolve(shelf) });
  await draft.flush();
  const field = input.querySelector('textarea');
  // The server's own draft is older than this one. What was typed just now is newer.
  const early = field?.value === field?.defaultValue ? '' : input.value;
  if (found) {
    input.value = [draft.text, !found.typed.startsWith(early) && early].filter(Boolean).join('\n');
  }
  const picker = input.querySelector<HTMLInputElement>('[type=file]');
  const chosen = () => [...(picker?.files ?? [])];
  const save = () => {
    draft.set(input.value, chosen().map(partOf));
    void draft.flush();
  };
  /** Takes the posted message out of the composer. */
  const accept = () => {
    if (!draft.offerId) return;
    save();
    draft.accept();
    input.value = draft.text;
    const kept = new DataTransfer();
    for (const file of chosen()) if (draft.files.includes(partOf(file))) kept.items.add(file);
    if (picker) picker.files = kept.files;
    save();
  };
  return { draft, save, accept, leftFiles: found?.leftFiles ?? [] };
}

export type FormText = Awaited<ReturnType<typeof keepText>>;
