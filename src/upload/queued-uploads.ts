// The files of a message that was written offline are uploaded when it leaves the queue.
import type { Opening } from '../agent/commands.js';
import { withLease } from '../guard/with-lease.js';
import { contentsOf } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { Upload } from '../model/upload.js';
import { RECORDS } from '../storage/records.js';
import type { Workspace } from '../conversation/workspace.js';
import type { Owner } from '../owners/owner.js';
import { linking, uploadFile } from './upload-file.js';

/** The URLs of messages that have yet to start, by turn id, so that another try uploads only the rest. */
const uploaded = new Map<string, string[]>();

/** An owner that is given links in place of the files that a message still has when it is sent. */
export function uploading(inner: Owner, workspace: Workspace): Owner {
  return {
    ...inner,
    execute(command, signal) {
      const { upload } = workspace.settings;
      if (command.type !== 'send' || !upload) return inner.execute(command, signal);
      const { threadId, opening } = command;
      const send = (linked: Opening) => inner.execute({ ...command, opening: linked }, signal);
      return opening.regenerate || contentsOf(opening.input, 'data').length === 0
        ? send(opening)
        : sendUploaded({ workspace, upload, threadId, opening, send }, signal);
    },
  };
}

interface Sending {
  readonly workspace: Workspace;
  readonly upload: Upload;
  readonly threadId: string;
  readonly opening: Opening;
  readonly send: (linked: Opening) => Promise<boolean>;
}

async function sendUploaded(
  { workspace, upload, threadId, opening, send }: Sending,
  cancelled?: AbortSignal,
): Promise<boolean> {
  const store = workspace.storeOf(threadId);
  const { turnId, source = '' } = opening;
  const files = contentsOf(opening.input, 'data');
  const urls = uploaded.get(turnId) ?? [];
  const gone = new AbortController();
  const checkQueue = async () => {
    if (source.startsWith(RECORDS.outbox) && !(await store.readRecord(source))) gone.abort();
  };
  // Every tab sends the queue, and only one is to upload.
  const lease = await workspace.guard.acquire(
    workspace.userId,
    `threadkeep:upload:${turnId}`,
    turnId,
  );
  if (!lease) throw new ThreadkeepError('busy');
  return withLease(lease, async () => {
    const signal = AbortSignal.any([gone.signal, lease.signal, ...(cancelled ? [cancelled] : [])]);
    // Storage that fails says so when the turn is opened.
    const stopListening = store.listen(() => void checkQueue().catch(() => undefined));
    try {
      await checkQueue();
      for (const file of files.slice(urls.length)) {
        workspace.checkUser();
        const url = signal.aborted ? undefined : await uploadFile(upload, file, signal);
        if (cancelled?.aborted) return false;
        // It has been withdrawn, or another tab has sent it.
        if (!url) throw new ThreadkeepError('busy');
        urls.push(url);
        uploaded.set(turnId, urls);
      }
    } finally {
      stopListening();
    }
    const link = linking((file) => urls[files.indexOf(file)]);
    const input = opening.input.map((each) => ({ ...each, contents: each.contents.map(link) }));
    const isStarted = await send({ ...opening, input });
    uploaded.delete(turnId);
    return isStarted;
  });
}
