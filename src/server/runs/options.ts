import type { AgentSettings } from '../../agent/commands.js';
import type { Extensions } from '../../agent/engine.js';
import type { Circumstances } from '../../model/circumstances.js';
import type { Connection, HeaderSource, Tool } from '../../model/client.js';
import type { MaybePromise } from '../../model/json.js';
import type { ChatMessage } from '../../model/message.js';
import type { Logger } from '../../model/policy.js';
import type { Turn } from '../../model/turn.js';
import type { SiteRepository } from '../../storage/repository/site-repository.js';

/** The agent that answers, as a boundary's attributes describe it. `endpoint` is absolute. */
export interface ServerAgent
  extends
    Partial<Pick<Connection, 'endpoint' | 'protocol' | 'maxRetries' | 'stallTimeout'>>,
    Pick<
      AgentSettings,
      'model' | 'instructions' | 'body' | 'stateful' | 'historyBudget' | 'maxSteps'
    > {
  /** The `agent-id` that it answers, and so which of the repository's policies apply. */
  readonly id?: string;
  readonly headers?: HeaderSource;
  /** The models that a visitor may choose by `options.model`, besides `model`. */
  readonly models?: readonly string[];
}

/**
 * Gives nothing to refuse. It is asked for each turn, and not always within a request. If it throws
 * a `ThreadkeepError` of the code `quota`, the model is not asked and the visitor reads the detail.
 * If it gives no `models`, its `model` is used whatever the options say.
 *
 * @param asked What the visitor's page sent with the question, unchecked. Empty outside a turn.
 */
export type ChooseAgent = (
  userId: string,
  threadId: string,
  agentId: string,
  asked: Pick<Circumstances, 'context' | 'options'>,
) => MaybePromise<ServerAgent | undefined>;

/** What every call of `onMessage` and `onTurnEnd` has. */
interface Delivery {
  /** Made by the server, and the same each time that this is delivered. */
  readonly id: string;
  readonly userId: string;
  readonly threadId: string;
}

export interface EndedTurn extends Delivery {
  /** As it is stored. If its thread has been deleted, it has its `usage` and no messages. */
  readonly turn: Turn;
}

export interface VisitorMessage extends Delivery {
  readonly message: ChatMessage;
  /** The agent does not answer it. */
  readonly isPaused: boolean;
}

export interface RunOptions extends Extensions {
  /** One of Threadkeep's own, such as a `FileChatThreadRepository`. */
  readonly repository: SiteRepository;
  /** What answers on this server. */
  readonly agent?: ServerAgent | ChooseAgent;
  /** Run on the server. A function gives the tools that act for one user. */
  readonly tools?: readonly Tool[] | ((userId: string) => readonly Tool[]);
  /** Is given each run, for a platform that would otherwise freeze once it has responded. */
  readonly waitUntil?: (run: Promise<void>) => void;
  /** Hears each message that a visitor sends, once it is stored, at least once. */
  readonly onMessage?: (message: VisitorMessage) => unknown;
  /** Hears each turn that this server has run, however it ended, at least once. */
  readonly onTurnEnd?: (ended: EndedTurn) => unknown;
  readonly logger?: Logger;
}
