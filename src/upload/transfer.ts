import type { DataContent } from '../model/content.js';
import { toErrorInfo, type ErrorInfo } from '../model/errors.js';
import type { Upload, UploadState } from '../model/upload.js';
import { isOnline } from '../conversation/page.js';
import { uploadFile } from './upload-file.js';

interface Listener {
  onChange(): void;
  onError(error: unknown): void;
}

type Stage =
  | Pick<UploadState, 'status' | 'progress' | 'error'>
  | { readonly status: 'done'; readonly url: string };

/** One file's way to the host's storage, over as many attempts as that takes. */
export class Transfer {
  #stage: Stage = { status: 'waiting' };
  #attempt: AbortController | undefined;

  constructor(
    readonly file: DataContent,
    private readonly listener: Listener,
  ) {}

  get stage(): Stage {
    return this.#stage;
  }

  get url(): string | undefined {
    return this.#stage.status === 'done' ? this.#stage.url : undefined;
  }

  get error(): ErrorInfo | undefined {
    return this.#stage.status === 'failed' ? this.#stage.error : undefined;
  }

  /** Has one that failed start again. */
  readonly retry = (): void => {
    if (this.error) this.#reach({ status: 'waiting' });
  };

  async start(upload: Upload): Promise<void> {
    const attempt = (this.#attempt = new AbortController());
    this.#reach({ status: 'uploading' });
    try {
      const url = await uploadFile(upload, this.file, attempt.signal, (fraction) => {
        // Each change is drawn, and a hundred steps are all that can be seen.
        const progress = Math.floor(fraction * 100) / 100;
        const stage = this.#stage;
        const isNews = stage.status === 'uploading' && stage.progress !== progress;
        if (isNews && attempt === this.#attempt) this.#reach({ ...stage, progress });
      });
      if (url) this.#reach({ status: 'done', url });
    } catch (error) {
      if (!isOnline()) return this.#reach({ status: 'waiting' });
      this.#reach({ status: 'failed', error: toErrorInfo(error) });
      this.listener.onError(error);
    }
  }

  abort(): void {
    if (this.#stage.status === 'uploading') this.#attempt?.abort();
  }

  #reach(stage: Stage): void {
    this.#stage = stage;
    this.listener.onChange();
  }
}
