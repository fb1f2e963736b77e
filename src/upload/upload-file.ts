import { untilAborted } from '../model/abort.js';
import type { Content, DataContent, UriContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import { ThreadkeepError, toErrorInfo } from '../model/errors.js';
import { origins } from '../model/origins.js';
import type { Upload, UploadContext } from '../model/upload.js';
import { absolute } from '../conversation/page.js';

/** Has the host store a file. Gives its URL, or nothing once `signal` aborts. Rejects as `upload`. */
export async function uploadFile(
  upload: Upload,
  { blob, name = 'file' }: DataContent,
  signal: AbortSignal,
  onFraction: (fraction: number) => void = () => undefined,
): Promise<string | undefined> {
  const onProgress: UploadContext['onProgress'] = (given) => {
    const fraction = typeof given === 'number' ? given : given?.loaded / given?.total;
    if (Number.isFinite(fraction)) onFraction(Math.min(Math.max(fraction, 0), 1));
  };
  try {
    const file = new File([blob], name, { type: blob.type });
    const stored = await untilAborted(
      Promise.resolve(upload(file, { signal, onProgress })),
      signal,
    );
    return signal.aborted ? undefined : checkedUrl(stored?.url);
  } catch (cause) {
    throw new ThreadkeepError('upload', toErrorInfo(cause).detail, { cause });
  }
}

/** Absolute, since it is a provider or another device that fetches it. */
function checkedUrl(url: unknown): string {
  if (typeof url !== 'string' || !url.trim()) throw new Error('`upload` has to give `{ url }`.');
  const { protocol, href } = absolute(url);
  if (protocol === 'blob:') throw new Error('A blob: URL lasts no longer than its page.');
  return href;
}

/** The part that stands for a file once it is at `url`. */
function toLink(file: DataContent, url: string): UriContent {
  const { id, name, blob } = file;
  const link = defined<UriContent>({
    type: 'uri',
    id,
    url,
    mediaType: blob.type || undefined,
    name,
  });
  origins.set(link, file);
  return link;
}

/** Gives a function that swaps a file for its link, if it has a URL, and leaves any other part. */
export function linking(urlOf: (file: DataContent) => string | undefined) {
  return (part: Content): Content => {
    const url = part.type === 'data' && urlOf(part);
    return url ? toLink(part, url) : part;
  };
}
