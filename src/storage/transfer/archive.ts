import * as v from 'valibot';
import type { Content } from '../../model/content.js';
import { ThreadkeepError } from '../../model/errors.js';
import type { ChatMessage } from '../../model/message.js';
import type { Turn } from '../../model/turn.js';
import { withoutOffer } from '../../transcript/allowances.js';
import { pack } from '../codec.js';
import type { WholeThread } from '../repository/saving.js';
import { PackedTurnSchema, parse, ThreadSchema } from '../schemas.js';
import { readJson } from './json-file.js';
import { describeUnchecked, type Skips } from './skips.js';
import type { ZipFile } from './zip-reader.js';
import { ZipWriter } from './zip-writer.js';

export const MANIFEST = 'threadkeep.json';
const ARCHIVE_VERSION = 1;

const integer = v.pipe(v.number(), v.integer(), v.minValue(0));
const VersionSchema = v.object({ format: v.literal('threadkeep'), version: integer });
const ManifestSchema = v.object({ threads: integer });
const ArchivedThreadSchema = v.object({
  ...ThreadSchema.entries,
  sessionState: v.optional(v.string()),
  turns: v.array(PackedTurnSchema),
});

type PackedMessage = v.InferOutput<typeof PackedTurnSchema>['input'][number];

// Files go by number, so that no id or title ever becomes a path.
const threadPath = (thread: number) => `threads/${thread}.json`;
const filePath = (thread: number, turn: number, file: number) => `files/${thread}/${turn}-${file}`;

export async function writeArchive(threads: AsyncIterable<WholeThread>): Promise<BlobPart[]> {
  const zip = new ZipWriter();
  const addJson = (name: string, value: unknown) =>
    zip.add(name, new Blob([JSON.stringify(value)]), { compress: true });
  let count = 0;
  for await (const thread of threads) {
    const turns = (thread.turns ?? []).map(pack);
    await addJson(threadPath(count), { ...thread, turns: turns.map(({ data }) => data) });
    for (const [turn, { files = [] }] of turns.entries()) {
      for (const [file, blob] of files.entries()) {
        await zip.add(filePath(count, turn, file), blob, { compress: false });
      }
    }
    count++;
  }
  await addJson(MANIFEST, { format: 'threadkeep', version: ARCHIVE_VERSION, threads: count });
  return zip.end();
}

/** @param folder Where the manifest is, since unpacking and zipping again adds a folder. */
export async function readArchive(
  files: ReadonlyMap<string, ZipFile>,
  folder: string,
  skips: Skips,
): Promise<WholeThread[]> {
  const read = (path: string) => {
    const file = files.get(folder + path);
    if (!file) throw new ThreadkeepError('invalid', `The archive lacks ${path}.`);
    return file();
  };
  const manifest = await readJson(await read(MANIFEST), MANIFEST);
  const { version } = parse(VersionSchema, manifest, MANIFEST);
  if (version > ARCHIVE_VERSION) {
    const detail = `The archive has version ${version}, and this release reads ${ARCHIVE_VERSION}.`;
    throw new ThreadkeepError('newer-format', detail);
  }
  const count = parse(ManifestSchema, manifest, MANIFEST).threads;
  // Each missing thread could be skipped, so a manifest must not be able to name them without end.
  if (count > files.size)
    throw new ThreadkeepError('invalid', `The archive lacks ${threadPath(count - 1)}.`);
  const threads: WholeThread[] = [];
  for (let number = 0; number < count; number++) {
    const path = threadPath(number);
    let json: unknown;
    const readThread = async () => {
      json = await readJson(await read(path), path);
      const thread = parse(ArchivedThreadSchema, json, path);
      const turns: Turn[] = [];
      for (const [index, turn] of thread.turns.entries()) {
        const readFile = (file: number) => read(filePath(number, index, file));
        const input = await withFiles(turn.input, readFile);
        turns.push({ ...turn, input, output: await withFiles(turn.output, readFile) });
      }
      threads.push({ ...thread, turns });
    };
    await skips.attempt(() => describeUnchecked(json), readThread);
  }
  return threads;
}

/** Reads a file for each part that names it, so that repeats count against the budget too. */
async function withFiles(packed: PackedMessage[], readFile: (file: number) => Promise<Blob>) {
  const messages: ChatMessage[] = [];
  for (const message of packed) {
    const contents: Content[] = [];
    for (const part of message.contents) {
      if (part.type !== 'data') {
        // Anybody may have written the archive, and only the visitor can allow a tool.
        contents.push(withoutOffer(part));
        continue;
      }
      const { file, mediaType: type, ...rest } = part;
      contents.push({ ...rest, blob: new Blob([await readFile(file)], { type }) });
    }
    messages.push({ ...message, contents });
  }
  return messages;
}
