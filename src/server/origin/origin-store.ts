import type { Turn } from '../../model/turn.js';
import type { EncodeOptions } from '../../storage/codec.js';
import type { TurnEntry } from '../../storage/entries.js';
import { ThreadStore } from '../../storage/thread-store.js';
import { originOf, withOrigin, type ServerTurn } from './origin.js';

/** Writes turns as the server's own, and reads every turn whole, with its origin. */
export class OriginStore extends ThreadStore {
  override async turnEntry(epoch: number, turn: Turn, options?: EncodeOptions) {
    return withOrigin(await super.turnEntry(epoch, turn, options), 'server');
  }

  override async decodeTurn(entry: TurnEntry): Promise<ServerTurn> {
    // A sealed payload may hold any field, so only the envelope is believed.
    const { origin: claimed, ...turn }: ServerTurn = await super.decodeTurn(entry);
    const origin = originOf(entry);
    return origin ? { ...turn, origin } : turn;
  }
}
