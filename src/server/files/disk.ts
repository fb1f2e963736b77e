import * as fs from 'node:fs';
import { mkdir, open, readdir, type FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';

const FILES_AT_ONCE = 32;

// A sync may open a file for each entry, and a bare descriptor costs a third less than a handle.
const descriptor = {
  open: promisify(fs.open),
  read: promisify(fs.read),
  close: promisify(fs.close),
};

/** Where a line lies in its file, in bytes. */
export interface Span {
  readonly offset: number;
  readonly length: number;
}

/** Files to work on together: far cheaper than one by one, and few enough to be open at once. */
export function* inGroups<T>(files: readonly T[]): Generator<T[]> {
  for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
    yield files.slice(start, start + FILES_AT_ONCE);
  }
}

/** For `catch`: gives `undefined` for a file that is not there. */
export function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

/**
 * Every operation looks at several files that are in use, whose facts the kernel has at hand. To
 * pass each look to another thread and back took a third of the CPU time of a run.
 */
export const statAtOnce = (path: string) => fs.statSync(path, { throwIfNoEntry: false });

export async function listDirectory(path: string): Promise<string[]> {
  return (await readdir(path).catch(ifMissing)) ?? [];
}

export async function withFile<T>(
  path: string,
  flags: string | number,
  work: (file: FileHandle) => Promise<T>,
): Promise<T> {
  const file = await open(path, flags, 0o600);
  try {
    return await work(file);
  } finally {
    await file.close();
  }
}

export async function readSpans(path: string, spans: readonly Span[]): Promise<Buffer[]> {
  const file = await descriptor.open(path, 'r');
  const reads = await Promise.allSettled(
    spans.map(async ({ offset, length }) =>
      descriptor.read(file, Buffer.alloc(length), 0, length, offset),
    ),
  );
  await descriptor.close(file);
  return reads.map((read) => {
    if (read.status === 'rejected') throw read.reason;
    return read.value.buffer;
  });
}

/** Makes `data` all that follows the first `offset` bytes of a file, which need not exist. */
export function writeFrom(
  path: string,
  offset: number,
  data: string | Uint8Array,
  flush = true,
): Promise<void> {
  const flags = fs.constants.O_WRONLY | fs.constants.O_CREAT | fs.constants.O_APPEND;
  return withFile(path, flags, async (file) => {
    await file.truncate(offset);
    await file.appendFile(data);
    if (flush) await file.datasync();
  });
}

/** Makes the names in a directory durable. Windows has no such call. */
export async function flushDirectory(path: string): Promise<void> {
  if (process.platform !== 'win32') await withFile(path, 'r', (directory) => directory.sync());
}

export async function makeDirectory(path: string): Promise<void> {
  const first = await mkdir(path, { recursive: true, mode: 0o700 });
  if (first === undefined) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) {
    await flushDirectory(dirname(made));
  }
}
