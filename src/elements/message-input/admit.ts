import type { DataContent } from '../../model/content.js';
import { canCarry, isTextFile } from '../../model/file-kinds.js';
import { isUtf8 } from '../../model/text-files.js';
import { REFUSAL_STRINGS } from '../localize/english/refusals.js';
import { formatSize } from '../localize/format-size.js';
import { fill, type Locale } from '../localize/locale.js';
import { isPicture } from '../shared/object-url.js';
import { DEFAULT_MAX_FILE_SIZE } from './limits.js';

interface FileRules {
  /** Null once its attribute has been removed, as is `maxFileSize`. */
  readonly accept: string | null;
  readonly maxFileSize: number | null;
  /** The names of those that are folders, which a `File` does not tell. */
  readonly folders?: readonly string[];
  /** Stands in for the browser's decoder. */
  readonly isWholePicture?: (bytes: ArrayBuffer) => boolean;
}

/** What systems call a file whose ending they do not know. */
const UNKNOWN_TYPES = ['', 'application/octet-stream'];

/** As a file input reads its `accept`, which it does not apply to pasted or dropped files. */
function isAccepted({ name, type }: File, accept: string): boolean {
  const patterns = accept.toLowerCase().match(/[^\s,]+/g);
  const matches = (pattern: string) => {
    if (pattern.startsWith('.')) return name.toLowerCase().endsWith(pattern);
    if (pattern.endsWith('/*')) return pattern === '*/*' || type.startsWith(pattern.slice(0, -1));
    return type === pattern;
  };
  return patterns?.some(matches) ?? true;
}

const isPlainText = (bytes: ArrayBuffer) => !new Uint8Array(bytes).includes(0) && isUtf8(bytes);

const canDecode = (picture: Blob) =>
  createImageBitmap(picture).then(
    (bitmap) => (bitmap.close(), true),
    () => false,
  );

/**
 * Makes files parts of a message, or says why not.
 *
 * @param protocol None where the host's own code answers, which may take any file in any encoding.
 */
export async function admit(
  files: readonly File[],
  rules: FileRules,
  protocol: string | undefined,
  locale: Locale,
) {
  const words = locale.words(REFUSAL_STRINGS);
  const accept = rules.accept ?? '';
  const maxFileSize = rules.maxFileSize || DEFAULT_MAX_FILE_SIZE;
  const admitOne = async (file: File): Promise<DataContent | string> => {
    const { name } = file;
    if (rules.folders?.includes(name)) return fill(words.fileIsFolder, { name });
    if (!isAccepted(file, accept)) return fill(words.fileNotAccepted, { name });
    if (file.size > maxFileSize) {
      return fill(words.fileTooLarge, { name, limit: formatSize(maxFileSize, locale) });
    }
    // A copy, since a File stops being readable if it changes on disk.
    const bytes = await file.arrayBuffer().catch(() => undefined);
    if (!bytes) return fill(words.fileUnreadable, { name });
    if (bytes.byteLength === 0) return fill(words.fileEmpty, { name });
    let { type } = file;
    if (protocol && !canCarry(protocol, file)) {
      const isText = UNKNOWN_TYPES.includes(type) && isPlainText(bytes);
      if (!isText) return fill(words.fileNotCarried, { name });
      type = 'text/plain';
    }
    if (protocol && isTextFile(file) && !isUtf8(bytes)) return fill(words.fileNotUtf8, { name });
    const blob = new Blob([bytes], { type });
    if (isPicture(blob) && !(rules.isWholePicture?.(bytes) ?? (await canDecode(blob)))) {
      return fill(words.pictureDamaged, { name });
    }
    return { type: 'data', name, blob };
  };
  const outcomes = [];
  // One at a time, as a decoded photo takes some 50 MB.
  for (const file of files) outcomes.push(await admitOne(file));
  return {
    taken: outcomes.filter((outcome) => typeof outcome !== 'string'),
    refusals: outcomes.filter((outcome) => typeof outcome === 'string'),
  };
}
