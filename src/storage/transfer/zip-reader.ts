// This entry of zip.js has no worker and no WebAssembly, which a page's policy could refuse.
import { BlobReader, ZipReader, type FileEntry } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { ThreadkeepError } from '../../model/errors.js';
import { checkFileCount, checkFileSize, type Budget } from './limits.js';

/** A file in a zip. It cannot unpack to more than `size`, and its checksum is checked. */
export interface ZipEntry {
  readonly size: number;
  unpack(): Promise<Blob>;
}

/** Reads a file of a zip. Each call is charged to the budget. */
export type ZipFile = () => Promise<Blob>;

const OPTIONS = {
  checkCrc32: true,
  useWebWorkers: false,
  // In older exports a file's two headers differ in a flag, and no name becomes a path on a disk.
  strictness: 'tolerant',
} as const;

/** zip.js reads a zip's directory in one piece, however long the zip says that it is. */
class BoundedReader extends BlobReader {
  override readUint8Array(start: number, length: number) {
    checkFileSize('The zip’s directory', Math.min(length, this.size - start));
    return super.readUint8Array(start, length);
  }
}

export async function isZip(file: Blob): Promise<boolean> {
  return (await file.slice(0, 2).text()) === 'PK';
}

/** Lists a zip's files by path, without reading them. */
export async function listZip(
  zip: Blob,
  name: string,
  pace: () => Promise<void>,
): Promise<Map<string, ZipEntry>> {
  const entries = new Map<string, ZipEntry>();
  const reader = new ZipReader(new BoundedReader(zip), OPTIONS);
  let count = 0;
  try {
    for await (const entry of reader.getEntriesGenerator()) {
      await pace();
      if (entry.directory) continue;
      if (entry.encrypted) throw new ThreadkeepError('invalid', `${name} has a password.`);
      checkFileCount(++count);
      const path = entry.filename.replaceAll('\\', '/');
      entries.set(path, {
        size: Math.max(entry.uncompressedSize, entry.compressedSize),
        unpack: () => unpack(entry, pace).catch(damaged(path)),
      });
    }
  } catch (error) {
    damaged(name)(error);
  }
  return entries;
}

/** Holds each file to the limit on its size, and all of them to `budget`. */
export function withinLimits(
  entries: ReadonlyMap<string, ZipEntry>,
  budget: Budget,
): Map<string, ZipFile> {
  const read = async (path: string, entry: ZipEntry) => {
    checkFileSize(path, entry.size);
    budget.spend(entry.size);
    return entry.unpack();
  };
  return new Map([...entries].map(([path, entry]) => [path, () => read(path, entry)]));
}

async function unpack(entry: FileEntry, pace: () => Promise<void>): Promise<Blob> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const write = (part: Uint8Array<ArrayBuffer>) => {
    parts.push(part);
    return pace();
  };
  await entry.getData(new WritableStream({ write }));
  return new Blob(parts);
}

function damaged(subject: string) {
  return (cause: unknown): never => {
    if (cause instanceof ThreadkeepError) throw cause;
    throw new ThreadkeepError('invalid', `${subject} is damaged or cut short.`, { cause });
  };
}
