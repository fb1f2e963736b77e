import { textOf, type Content } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { MaybePromise } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import type { Draft, Taken } from './draft.js';
import type { SendDetail } from './events.js';
import type { PrepareMessage } from './feature.js';
import { toQuestion } from './host-input.js';
import type { HostWriter, Writable } from './host-writer.js';
import { loadThreadCode } from './load-thread-code.js';
import { readMoment, type Moment } from './moment.js';
import type { OpenThread } from './open-thread.js';
import type { Submitted } from './send.js';
import { checkWritable } from './settings.js';
import type { ThreadCommands } from './thread-commands.js';
import type { SendOptions } from './types.js';
import type { WorkspaceHost } from './workspace.js';

export type Message = string | readonly Content[];

interface SenderParts {
  readonly commands: ThreadCommands;
  readonly host: Omit<WorkspaceHost, 'userId'>;
  readonly writer: HostWriter;
  readonly isStreaming: () => boolean;
}

interface Sending {
  readonly moment: MaybePromise<Moment>;
  readonly draft: Draft | undefined;
  readonly taken: Taken | undefined;
  readonly replacesId: string | undefined;
}

/** Takes a message from its draft to its turn, past the features and the host, who may take it over. */
export class Sender {
  readonly #parts: SenderParts;
  #preparers: readonly PrepareMessage[] = [];
  #preparing: AbortController | undefined;

  constructor(parts: SenderParts) {
    this.#parts = parts;
  }

  /** How the host opens and ends a turn whose reply it writes. */
  readonly writable: Writable = {
    open: (input) => {
      const { commands } = this.#parts;
      return commands.queue.add(async () => {
        const [message] = await input;
        return commands.onFreshView((thread, code) => code.openForHost(thread, message!));
      });
    },
    finish: (ending) => {
      const { commands } = this.#parts;
      const finished = commands.whenOpen((thread, code) => code.finishForHost(thread, ending));
      void commands.queue.add(() => finished.catch(() => undefined));
      return finished;
    },
  };

  prepareWith(preparers: readonly PrepareMessage[]): void {
    this.#preparers = preparers;
  }

  /** Calls off a send that is being prepared, as by the host's `upload`. */
  abort(): void {
    this.#preparing?.abort();
  }

  async ask(
    message: Message | Draft,
    given: SendOptions = {},
    replacesId?: string,
  ): Promise<boolean> {
    const { commands, host } = this.#parts;
    checkWritable(host.settings());
    const draft = typeof message === 'object' && 'take' in message ? message : undefined;
    const taken = draft?.take();
    if (draft && !taken) return false;
    let isSent = false;
    try {
      const contents = taken?.contents ?? (message as Message);
      const asked = toQuestion(taken && draft?.files.length === 0 ? textOf([taken]) : contents);
      const parts = typeof contents === 'string' ? [] : contents;
      const sending = { draft, taken, replacesId, moment: readMoment(host.settings(), given) };
      const command = () => this.#prepareAndSubmit(asked, parts, sending);
      const submitted = await commands.queue.add(command);
      return (isSent = await submitted.isSent);
    } finally {
      taken?.settle(isSent);
    }
  }

  /** For a command whose turn in the queue has come. */
  async regenerate(thread: OpenThread, turnId: string): Promise<void> {
    const { readTurn, submit } = await loadThreadCode();
    const replaces = await readTurn(thread, turnId);
    const input = replaces?.input ?? [];
    const { isSent } = await submit(thread, { trigger: 'retry', input, replaces }, this.#offer);
    Promise.resolve(isSent).catch((error: unknown) => thread.refuse(error));
  }

  async #prepareAndSubmit(
    asked: MaybePromise<readonly ChatMessage[]>,
    parts: readonly Content[],
    { draft, taken, replacesId, moment: reading }: Sending,
  ): Promise<Submitted> {
    const { commands } = this.#parts;
    const [question, moment, source] = await Promise.all([
      asked,
      reading,
      taken?.source,
      commands.opened,
    ]);
    const { signal } = (this.#preparing = new AbortController());
    let input = question;
    for (const prepare of this.#preparers) {
      const preparing = prepare(parts, { draft, signal });
      if (!preparing) continue;
      commands.queue.holdUp();
      parts = (await preparing) ?? [];
      input = await toQuestion(parts);
    }
    return commands.onFreshView(async (thread, { readTurn, submit }) => {
      const replaces = await readTurn(thread, replacesId);
      const trigger = replaces ? 'edit' : 'send';
      const turnId = taken?.revision;
      return submit(thread, { trigger, input, replaces, source, turnId, moment }, this.#offer);
    });
  }

  readonly #offer = (detail: SendDetail): Submitted | undefined => {
    const { commands, host, writer, isStreaming } = this.#parts;
    const { message } = detail;
    // A host that is still writing one reply could not take this send over.
    if (writer.openingIn(this.writable) && isStreaming()) throw new ThreadkeepError('busy');
    // What a listener asks for is part of this send, and so comes before any later command.
    return commands.queue.within(() => {
      const isAllowed = host.emit('send', detail);
      if (isAllowed && !host.writesReplies) return undefined;
      const opens = isAllowed && !writer.hasOpened(message);
      return { isSent: !opens || writer.open(this.writable, message).then(() => true) };
    });
  };
}
