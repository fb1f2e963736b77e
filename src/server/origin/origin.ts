// A server notes in each turn's envelope who wrote it. Sync, in every release, drops the fields of
// an envelope that it does not know, so no device can set this one.
import type { ChatThread } from '../../model/repository.js';
import type { Turn } from '../../model/turn.js';
import type { Entry } from '../../storage/entries.js';

/** `server` is this server's runs and its `appendMessages`. `device` is whatever came by sync. */
export type Origin = 'server' | 'device';

export interface ServerTurn extends Turn {
  /** Missing if nobody can tell: the turn was imported, saved, or stored by an earlier release. */
  readonly origin?: Origin;
}

/** A thread as a server's repository gives it. */
export interface ServerChatThread extends ChatThread {
  readonly turns: readonly ServerTurn[];
}

type Noted = Entry & { readonly origin?: Origin };

export const originOf = (entry: Noted): Origin | undefined => entry.origin;

export const withOrigin = <T extends Entry>(entry: T, origin: Origin): T => ({ ...entry, origin });

export function withoutOrigin({ origin, ...entry }: Noted): Entry {
  return entry;
}
