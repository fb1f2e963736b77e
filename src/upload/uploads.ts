import { contentsOf, type Content, type DataContent } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { UploadState } from '../model/upload.js';
import type { Draft } from '../conversation/draft.js';
import type { Feature } from '../conversation/feature.js';
import type { OpenThread } from '../conversation/open-thread.js';
import { isOnline } from '../conversation/page.js';
import { Transfer } from './transfer.js';
import { linking } from './upload-file.js';

/** A send that waits for its files. Commands run one at a time, so there is at most one. */
interface Waiter {
  readonly files: readonly DataContent[];
  /** Taking a file out of the draft that is being sent calls the send off. */
  readonly draft: Draft | undefined;
  /** With whether the message is to go. */
  readonly resolve: (isToGo: boolean) => void;
  readonly reject: (error: unknown) => void;
}

const dataIn = (contents: readonly Content[]) => contentsOf([{ contents }], 'data');

/** With `upload`, a message waits for its files, and carries links in their place. */
export const uploads: Feature = (thread) => {
  const files = new Uploads(thread);
  return (contents, { draft, signal }) =>
    thread.workspace.settings.upload && dataIn(contents).length > 0
      ? files.link(contents, draft, signal)
      : undefined;
};

/**
 * Uploads the files of the thread in view: the draft's as soon as they are attached, and any others
 * when they are sent. A file in the draft gives way to its link, which is then what a reload keeps.
 */
class Uploads {
  readonly #thread: OpenThread;
  readonly #draft: Draft;
  /** By blob, which stays the same when a host copies a part. */
  readonly #transfers = new Map<Blob, Transfer>();
  #waiter: Waiter | undefined;
  #isDue = false;

  constructor(thread: OpenThread) {
    const { link, drafts, signal } = (this.#thread = thread);
    this.#draft = drafts.composer;
    drafts.subscribe(this.update);
    link.subscribe(({ type }) => {
      if (type === 'user-removed') this.#callOff();
      if (type === 'woken' || type === 'set-up') this.update();
    }, signal);
    signal.addEventListener('abort', this.update);
    this.update();
  }

  /** Call when what should be uploading may have changed. */
  readonly update = (): void => {
    const isUsed =
      this.#thread.workspace.settings.upload ?? (this.#waiter || this.#transfers.size > 0);
    if (this.#isDue || !isUsed) return;
    this.#isDue = true;
    // Not within a change of the draft, which this may change again.
    queueMicrotask(() => {
      this.#isDue = false;
      this.#keepWanted();
      this.#startWaiting();
      this.#settleSend();
      this.#linkDraft();
      this.#show();
    });
  };

  /**
   * Gives a message's parts with links in place of its files, or nothing if the send was called off. With
   * no network it keeps the files that have yet to go, and those are uploaded from the queue.
   */
  async link(
    contents: readonly Content[],
    draft: Draft | undefined,
    stopped: AbortSignal,
  ): Promise<Content[] | undefined> {
    const files = dataIn(contents);
    for (const { blob } of files) this.#transfers.get(blob)?.retry();
    stopped.addEventListener('abort', () => this.#callOff());
    const wait = () =>
      new Promise<boolean>((resolve, reject) => {
        this.#waiter = { files, draft, resolve, reject };
        this.update();
      });
    try {
      // The host's `upload` may read the conversation meanwhile.
      if (!(await this.#thread.workspace.callouts.make(wait))) return undefined;
      return contents.map(linking(this.#urlOf));
    } finally {
      this.#waiter = undefined;
      this.update();
    }
  }

  /** Gives up the send that is waiting. The draft's files go on uploading. */
  #callOff(): void {
    this.#waiter?.resolve(false);
  }

  readonly #urlOf = ({ blob }: DataContent) => this.#transfers.get(blob)?.url;

  get #isCalledOff(): boolean {
    const { files = [], draft } = this.#waiter ?? {};
    const kept = draft && dataIn(draft.files).map(({ blob }) => blob);
    return kept !== undefined && files.some(({ blob }) => !kept.includes(blob));
  }

  #keepWanted(): void {
    // A tab that only shows another's draft leaves the uploading to that one.
    const isEager = this.#draft.isOwn && !this.#thread.signal.aborted;
    const awaited = this.#isCalledOff ? [] : (this.#waiter?.files ?? []);
    const isAllowed = this.#thread.workspace.isCurrent && this.#thread.workspace.settings.upload;
    const wanted = isAllowed ? [...(isEager ? dataIn(this.#draft.files) : []), ...awaited] : [];
    for (const [blob, transfer] of this.#transfers) {
      if (wanted.some((file) => file.blob === blob)) continue;
      transfer.abort();
      this.#transfers.delete(blob);
    }
    const onError = (error: unknown) => this.#thread.raise(error);
    for (const file of wanted) {
      if (this.#transfers.has(file.blob)) continue;
      this.#transfers.set(file.blob, new Transfer(file, { onChange: this.update, onError }));
    }
  }

  #startWaiting(): void {
    const { workspace, link } = this.#thread;
    const { upload } = workspace.settings;
    if (!upload || !isOnline() || !(link.isActive || this.#waiter)) return;
    for (const transfer of this.#transfers.values()) {
      if (transfer.stage.status === 'waiting') void transfer.start(upload);
    }
  }

  #settleSend(): void {
    const waiter = this.#waiter;
    if (!waiter) return;
    if (!this.#thread.workspace.isCurrent) return waiter.reject(new ThreadkeepError('other-user'));
    if (this.#isCalledOff) return waiter.resolve(false);
    const transfers = waiter.files.flatMap(({ blob }) => this.#transfers.get(blob) ?? []);
    const failed = transfers.find(({ error }) => error);
    if (failed) {
      const detail = [failed.file.name, failed.error?.detail].filter(Boolean).join(': ');
      return waiter.reject(new ThreadkeepError('upload', detail));
    }
    if (transfers.some(({ stage }) => stage.status === 'uploading')) return;
    const { canQueue } = this.#thread.viewer.view.state;
    if (canQueue || transfers.every(({ url }) => url)) waiter.resolve(true);
    else waiter.reject(new ThreadkeepError('network'));
  }

  #linkDraft(): void {
    const draft = this.#draft;
    // A send lets go of just the parts that it took.
    if (draft.isSending || !dataIn(draft.files).some(this.#urlOf)) return;
    draft.set(draft.text, draft.files.map(linking(this.#urlOf)));
  }

  #show(): void {
    const uploads = [...this.#transfers.values()].flatMap(({ file, stage, retry }) => {
      const isAwaited = this.#waiter?.files.some(({ blob }) => blob === file.blob) ?? false;
      return stage.status === 'done' ? [] : { ...stage, file, isAwaited, retry };
    });
    const { viewer } = this.#thread;
    const shown = viewer.view.uploads ?? [];
    // Most calls come from typing, which must not redraw the transcript.
    if (uploads.length === shown.length && uploads.every((each, at) => isSame(each, shown[at])))
      return;
    viewer.tell({ type: 'uploading', uploads });
  }
}

const isSame = (one: UploadState, other: UploadState | undefined) =>
  (['file', 'status', 'progress', 'isAwaited'] as const).every((key) => one[key] === other?.[key]);
