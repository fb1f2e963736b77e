import * as zip from '@zip.js/zip.js/lib/zip-core-custom.js';
import { allowanceFor, Budget, checkFileCount, checkFileSize } from './limits.js';

const DEFLATE = 8;
const STORE = 0;

/** Writes only what an import will accept. */
export class ZipWriter {
  readonly #parts: Uint8Array<ArrayBuffer>[] = [];
  readonly #budget = new Budget();
  readonly #zip = new zip.ZipWriter(
    new WritableStream<Uint8Array<ArrayBuffer>>({ write: (part) => void this.#parts.push(part) }),
    { useWebWorkers: false },
  );
  #count = 0;
  #packed = 0;
  #unpacked = 0;

  async add(name: string, file: Blob, { compress }: { compress: boolean }): Promise<void> {
    checkFileSize(name, file.size);
    this.#budget.spend(file.size);
    checkFileCount(++this.#count);
    this.#unpacked += file.size;
    // A file might shrink to almost nothing, and an import refuses a zip that grows too much.
    const mayShrink = compress && this.#unpacked <= allowanceFor(this.#packed);
    const compressionMethod = mayShrink ? DEFLATE : STORE;
    const entry = await this.#zip.add(name, new zip.BlobReader(file), { compressionMethod });
    this.#packed += entry.compressedSize;
  }

  async end(): Promise<BlobPart[]> {
    await this.#zip.close();
    return this.#parts;
  }
}
