import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { statAtOnce, type Span } from './disk.js';
import type { FileTransaction } from './transaction.js';

const LINE_FEED = 10;

/** A file of one JSON value a line. It is read once, and after that only as far as it grows. */
export abstract class LineFile {
  readonly name: string;
  /** How many lines it has. */
  lines = 0;
  /** The bytes that count. A torn last line lies beyond them, and the next line replaces it. */
  size = 0;
  /** The lines that could not be read, counted from 1. */
  readonly malformed: number[] = [];
  torn = false;
  #stamp: string | undefined;
  #lineIsOpen = false;

  constructor(readonly path: string) {
    this.name = basename(path);
  }

  /** Takes in one line. Throws if it is not what the file should hold. */
  protected abstract take(value: unknown, span: Span): void;

  /** Whether the file is still as it was last read. */
  isCurrent(): boolean {
    return this.#stamp === this.#readStamp();
  }

  /**
   * Reads the lines that follow those already read.
   *
   * @param appended What has just been written there, which then need not be read back.
   */
  async readOn(appended?: Buffer): Promise<void> {
    const stamp = this.#readStamp();
    let parts: Buffer[] = [];
    const chunks = appended
      ? [appended]
      : stamp
        ? createReadStream(this.path, { start: this.size })
        : [];
    for await (let chunk of chunks as AsyncIterable<Buffer>) {
      for (let end; (end = chunk.indexOf(LINE_FEED) + 1); chunk = chunk.subarray(end)) {
        const line = Buffer.concat([...parts, chunk.subarray(0, end)]);
        parts = [];
        if (!this.#takeLine(line)) this.malformed.push(this.lines + 1);
        this.lines++;
        this.size += line.length;
      }
      parts.push(chunk);
    }
    const rest = Buffer.concat(parts);
    this.torn = !this.#takeLine(rest);
    this.#lineIsOpen = !this.torn && rest.length > 0;
    if (this.#lineIsOpen) this.size += rest.length;
    this.#stamp = stamp;
  }

  /** Gives the bytes that the transaction will add. */
  append(transaction: FileTransaction, lines: readonly string[]): Buffer {
    const text = (this.#lineIsOpen ? '\n' : '') + joinLines(lines);
    transaction.append(this.name, this.size, text);
    return Buffer.from(text);
  }

  rewrite(transaction: FileTransaction, lines: readonly string[]): void {
    if (lines.length > 0) transaction.replace(this.name, joinLines(lines));
    else if (this.#stamp) transaction.remove(this.name);
  }

  #takeLine(bytes: Buffer): boolean {
    const text = textOfLine(bytes);
    try {
      if (text) this.take(JSON.parse(text), { offset: this.size, length: bytes.length });
      return true;
    } catch {
      return false;
    }
  }

  #readStamp(): string {
    const found = statAtOnce(this.path);
    return found ? `${found.ino}:${found.size}:${found.mtimeMs}` : '';
  }
}

/** Trimming also drops a byte order mark and a carriage return. */
export function textOfLine(bytes: Buffer): string {
  return bytes.toString().trim();
}

function joinLines(lines: readonly string[]): string {
  return `${lines.join('\n')}\n`;
}
