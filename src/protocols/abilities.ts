// A page loads this at once, so it imports no protocol.
import type { ChatClient } from '../model/client.js';
import type { Protocol } from './protocol.js';

/** What a page has to do for its agent's backend, besides sending it requests. */
export interface Abilities {
  /** A reply outlives its request, so the page has the engine rejoin it. */
  readonly rejoins: boolean;
  /** The page passes Stop on to the engine, which tells the backend if there is a way to. */
  readonly stops: boolean;
  /** Requests say which question they replace. */
  readonly keepsThread: boolean;
}

interface Settings {
  readonly client?: ChatClient | undefined;
  readonly protocol?: string | undefined;
  readonly protocols?: Readonly<Record<string, Protocol>> | undefined;
  readonly endpoint?: string | undefined;
  /** An attribute with no value is an empty text. */
  readonly resume?: boolean | string | undefined;
  readonly stopUrl?: string | undefined;
  readonly history?: object | undefined;
}

interface Traits {
  readonly keepsThread?: boolean;
  readonly runs?: { readonly isAlwaysStopped?: boolean; readonly isResumedByDefault?: boolean };
}

/** A test keeps this in step with the protocols themselves. */
const BUILT_IN: Readonly<Record<string, Traits>> = {
  'openai-chat': {},
  'openai-responses': {},
  anthropic: {},
  'ag-ui': {},
  'ai-sdk': {},
  langgraph: { keepsThread: true, runs: { isAlwaysStopped: true } },
  'cloudflare-agents': {
    keepsThread: true,
    runs: { isAlwaysStopped: true, isResumedByDefault: true },
  },
};

/** The page cannot see a protocol that only its worker has, so it leaves nothing out for one. */
const IN_WORKER: Traits = { keepsThread: true, runs: { isAlwaysStopped: true } };

export function abilitiesOf(settings: Settings): Abilities {
  const { client, protocol = 'openai-chat', protocols, endpoint, resume, stopUrl } = settings;
  const hasHistory = Boolean(settings.history);
  if (client) {
    const keepsThread = hasHistory || Boolean(client.keepsThread);
    return { rejoins: client.rejoin !== undefined, stops: client.stop !== undefined, keepsThread };
  }
  const known = new Map<string, Traits>(Object.entries({ ...BUILT_IN, ...protocols }));
  const { keepsThread = false, runs } = known.get(protocol) ?? IN_WORKER;
  // With no endpoint, `resume` speaks for a client that the worker has.
  const rejoins = resume === '' || Boolean(resume ?? runs?.isResumedByDefault);
  const stops = rejoins || Boolean(endpoint && (stopUrl || runs?.isAlwaysStopped));
  return { rejoins, stops, keepsThread: hasHistory || keepsThread };
}
