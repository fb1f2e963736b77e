import { backoff } from '../../model/backoff.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import {
  commandPlace,
  CommandResponseSchema,
  type CommandRequest,
  type CommandResponse,
  type WireCommand,
} from '../../remote/run-wire.js';
import { toWirePayload, type WirePayload } from '../../remote/wire.js';
import type { Body } from '../../storage/codec.js';
import { parse } from '../../storage/schemas.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import type { Syncing } from '../syncing.js';

/** A command is safe to repeat, and the next attempt may reach another instance. */
const RETRIES = 2;
const BACKOFF = { first: 400, longest: 800 };

/** Takes a page's commands to the server that it syncs with. */
export class ServerLine {
  constructor(private readonly syncing: Syncing) {}

  /** Sealed as the thread is, and unmasked, since the model is to get the original. */
  async seal({ codec, ref }: ThreadStore, body: Body): Promise<WirePayload> {
    return toWirePayload(await codec.encode(body, commandPlace(ref.threadId), { masked: true }));
  }

  async send({ ref }: ThreadStore, command: WireCommand): Promise<CommandResponse> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#send(ref.threadId, command);
      } catch (error) {
        if (!hasCode(error, 'network') || attempt === RETRIES) throw error;
        await new Promise((resolve) => setTimeout(resolve, backoff(attempt, BACKOFF)));
      }
    }
  }

  /** Sync shows why that fails. */
  async pull(): Promise<void> {
    await (await this.#connect().catch(() => undefined))?.sync.pull();
  }

  async #send(threadId: string, command: WireCommand): Promise<CommandResponse> {
    const { sync, adapter, signal } = await this.#connect();
    // The server has to have the turn that a question follows, and to know of any deletion.
    if (command.type === 'send') await sync.push();
    const request: CommandRequest = {
      account: await sync.account(),
      agentId: this.syncing.workspace.agentId,
      threadId,
      command,
    };
    const answer = await adapter.call(request, signal).catch((error: unknown) => {
      // The chat has left the page, and the command may or may not have arrived.
      throw signal.aborted ? new ThreadkeepError('network') : error;
    });
    return parse(CommandResponseSchema, answer, 'The thread server’s answer');
  }

  async #connect() {
    const connection = await this.syncing.connection;
    if (connection?.adapter) return { ...connection, adapter: connection.adapter };
    const { remote, remoteAdapter } = this.syncing.workspace.settings;
    if (remote && !remoteAdapter) throw new ThreadkeepError('network');
    throw new ThreadkeepError(
      'no-endpoint',
      '`runs="server"` needs `remote`, and no `remoteAdapter`.',
    );
  }
}
