import type { BeforeSend, ChatClient, HeaderSource, Tool } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import type { ChatHistory } from '../model/history.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { Author } from '../model/message.js';
import type { IContentProtector, IRedactionService } from '../model/policy.js';
import type { IChatThreadRepository } from '../model/repository.js';
import { DEFAULT_AGENT_ID, DEFAULT_USER_ID, type IConversationThread } from '../model/thread.js';
import type { Upload } from '../model/upload.js';
import type { Owner, OwnerContext } from '../owners/owner.js';
import type { Protocol } from '../protocols/protocol.js';
import type { RemoteAdapter } from '../remote/adapter.js';
import type { Control } from './controls.js';

export type ContextSource = JsonValue | (() => JsonValue | undefined);

/** What a change of a setting does. Each effect includes those after it. */
const EFFECTS = [
  /** The user's threads are opened anew. */
  'reopen',
  /** The owner is chosen anew, and sync starts again. The thread stays open. */
  'choose-owner',
  /** The view is worked out again, and any code that the setting calls for is fetched. */
  'prepare',
] as const;

export type Effect = (typeof EFFECTS)[number];

export interface Setting<Value> {
  /** How its attribute is read, whose name is the setting's with hyphens. Some have none. */
  readonly attribute?: 'text' | 'number' | 'flag' | 'json';
  /** Without it, the latest value is read whenever it is needed. */
  readonly onChange?: Effect;
  /** Gives what has to differ for a value to count as changed. By default, the value itself. */
  compareBy?(this: void, value: Value): unknown;
  /** It goes to the engine with each turn, as one of the agent's settings or of its connection's. */
  readonly goesTo?: 'agent' | 'connection';
}

const setting = <Value>(row: Setting<Value> = {}) => row;

/** For a function or an object that may be made anew at each render. */
const whetherSet = () => true;

/** Every setting. The elements' properties, the hooks' options and the worker's settings are these. */
export const SETTINGS = {
  /** Where requests go. A relative URL is resolved against the page. */
  endpoint: setting<string>({ attribute: 'text', onChange: 'prepare' }),
  /** `openai-chat` (the default), `openai-responses`, `anthropic`, `ag-ui`, `ai-sdk` or `langgraph`. */
  protocol: setting<string>({ attribute: 'text', onChange: 'prepare' }),
  /** The model that requests name. */
  model: setting<string>({ attribute: 'text', goesTo: 'agent' }),
  /** The system prompt. */
  instructions: setting<string>({ attribute: 'text', goesTo: 'agent' }),
  /** When requests carry cookies, as for `fetch`. */
  credentials: setting<RequestCredentials>({ attribute: 'text', goesTo: 'connection' }),
  /** Request headers, or a function that gives them for each request and again after a 401, then with `{ refresh: true }`. */
  headers: setting<HeaderSource>({ attribute: 'json' }),
  /** Fields laid over the top level of each request's body. Its `tools` join the page's. */
  body: setting<JsonObject>({ attribute: 'json', goesTo: 'agent' }),
  /** Facts about the page for the model and for tools: JSON, or a function that gives it. Each message keeps what it was when the visitor sent it. */
  context: setting<ContextSource>({ attribute: 'json' }),
  /** Pickers and switches for the composer. Their values are sent as each message's `options`. */
  controls: setting<readonly Control[]>({
    attribute: 'json',
    onChange: 'prepare',
    compareBy: JSON.stringify,
  }),
  /** Send only what is new, with the conversation id, once the service has given one. */
  stateful: setting<boolean>({ attribute: 'flag', goesTo: 'agent' }),
  /** Characters of earlier conversation that a request may carry. 400,000 by default. */
  historyBudget: setting<number>({ attribute: 'number', goesTo: 'agent' }),
  /** Model calls that one question may lead to through tools. 20 by default. */
  maxSteps: setting<number>({ attribute: 'number', goesTo: 'agent' }),
  /** How often a request refused with a retryable status is tried again. 2 by default. */
  maxRetries: setting<number>({ attribute: 'number', goesTo: 'connection' }),
  /** Milliseconds of silence after which a reply fails. 120,000 by default. */
  stallTimeout: setting<number>({ attribute: 'number', goesTo: 'connection' }),
  /** Rejoin a reply that the backend is still writing: with no value in the protocol's own way, or at this URL, in which `{threadId}` is replaced. */
  resume: setting<string | boolean>({
    attribute: 'text',
    onChange: 'choose-owner',
    compareBy: whetherSet,
  }),
  /** A URL that gets a POST at Stop. `{threadId}` is replaced. */
  stopUrl: setting<string>({ attribute: 'text' }),
  /** The threads that your backend keeps. What the browser stores is then a cache of them. */
  history: setting<ChatHistory>({ onChange: 'choose-owner', compareBy: whetherSet }),
  /** Lays an owner of your own over the one that the other settings choose. */
  owner: setting<(inner: Owner, context: OwnerContext) => Owner>({
    onChange: 'choose-owner',
    compareBy: whetherSet,
  }),
  /** Puts each attached file in your storage and gives `{ url }`, which the message then carries. */
  upload: setting<Upload>({ onChange: 'prepare', compareBy: whetherSet }),
  /** The person who is typing in the thread in view: an author, or just a name. */
  typing: setting<Author | string | null>({
    attribute: 'text',
    onChange: 'prepare',
    compareBy: JSON.stringify,
  }),
  /** Show the conversation with no composer and no control that changes it. Commands that would are refused. */
  readOnly: setting<boolean>({ attribute: 'flag', onChange: 'prepare' }),
  /** Whose threads. `anonymous` by default. A change halts the earlier user's runs. */
  userId: setting<string>({ attribute: 'text', onChange: 'reopen' }),
  /** Stay `restoring` until `user-id` is set. */
  waitForUser: setting<boolean>({ attribute: 'flag' }),
  /** Which agent's threads. `default` by default. */
  agentId: setting<string>({ attribute: 'text', onChange: 'reopen' }),
  /** Each new value opens that thread. Without one, the chat stays where it is, and starts on the agent's current thread or a new one. */
  threadId: setting<string | null>({ attribute: 'text' }),
  /** The service worker's URL, a frame page's (`.html`), or `off`. By default, the worker beside the script. */
  worker: setting<string>({ attribute: 'text', onChange: 'reopen' }),
  /** Built-in masks for what is stored: any of `email phone card secret`. */
  redact: setting<string>({ attribute: 'text', onChange: 'reopen' }),
  /** Encrypt this agent's threads: with `protector`, or else with a key kept on this device. */
  confidential: setting<boolean>({ attribute: 'flag', onChange: 'reopen' }),
  /** The URL of a thread server to sync with. */
  remote: setting<string>({ attribute: 'text', onChange: 'choose-owner' }),
  /** With `server`, replies run on that server, which also chooses the model and the instructions. */
  runs: setting<'server'>({ attribute: 'text', onChange: 'reopen' }),
  /** Headers that authenticate sync, or a function that gives them. Cookies work without. */
  remoteHeaders: setting<HeaderSource>(),
  /** Carries sync in place of HTTP to `remote`. */
  remoteAdapter: setting<RemoteAdapter>({ onChange: 'choose-owner' }),
  /** Functions that the model may call in this page. */
  tools: setting<readonly Tool[]>({
    onChange: 'prepare',
    compareBy: (tools) => JSON.stringify(tools.map(({ name }) => name)),
  }),
  /** Sees each request before it leaves. Return another to change it, or `false` to veto it. */
  beforeSend: setting<BeforeSend>({ onChange: 'prepare', compareBy: whetherSet }),
  /** Answers requests in place of `endpoint`. Runs then stay in the page. */
  client: setting<ChatClient>({ onChange: 'prepare', compareBy: whetherSet }),
  /** More wire protocols, by the name that `protocol` gives. Their runs stay in the page. */
  protocols: setting<Readonly<Record<string, Protocol>>>({
    onChange: 'prepare',
    compareBy: (protocols) => JSON.stringify(Object.keys(protocols)),
  }),
  /** Where threads are kept. By default, IndexedDB under the other settings' policies. */
  repository: setting<IChatThreadRepository>({ onChange: 'reopen' }),
  /** The host's own store for one conversation, in place of IndexedDB. */
  thread: setting<IConversationThread>({ onChange: 'reopen' }),
  /** Masks what is stored, after any `redact` masks. */
  redactor: setting<IRedactionService>({ onChange: 'reopen' }),
  /** Encrypts what is stored. */
  protector: setting<IContentProtector>({ onChange: 'reopen' }),
};

type Table = typeof SETTINGS;

export type SettingName = keyof Table;

export type Settings = {
  [Name in keyof Table]?: (Table[Name] extends Setting<infer Value> ? Value : never) | undefined;
};

/** The table as a list. */
export const ROWS = Object.entries(SETTINGS) as [SettingName, Setting<unknown>][];

/** Settings that say whose threads to open. */
export type UserSettings = Settings & { readonly userId: string; readonly agentId: string };

/** Gives nothing while the host has yet to say who the user is. */
export function withUser(settings: Settings): UserSettings | undefined {
  const { userId, agentId, waitForUser } = settings;
  if (waitForUser && !userId) return undefined;
  return { ...settings, userId: userId || DEFAULT_USER_ID, agentId: agentId || DEFAULT_AGENT_ID };
}

/** The thread that the host names, if it does. */
export function namedThreadId({ thread, threadId }: Settings): string | undefined {
  return thread?.threadId ?? (threadId || undefined);
}

export function checkWritable({ readOnly }: Settings): void {
  if (readOnly) throw new ThreadkeepError('read-only');
}

export type Key = readonly unknown[];

/** Differs between two moments' settings if, and only if, the change has this effect. */
export function keyOf(given: Settings, effect: Effect): Key {
  const settings = withUser(given);
  if (!settings) return [];
  const effects: readonly unknown[] = EFFECTS.slice(0, EFFECTS.indexOf(effect) + 1);
  return ROWS.filter(([, { onChange }]) => effects.includes(onChange)).map(
    ([name, { compareBy }]) => {
      const value = settings[name] ?? false;
      return value !== false && compareBy ? compareBy(value) : value;
    },
  );
}

export function isSameKey(one: Key, other: Key | undefined): boolean {
  return one.length === other?.length && one.every((value, at) => Object.is(value, other[at]));
}

/** The settings that go to one part of the engine as they are. */
export function settingsFor(part: 'agent' | 'connection', settings: Settings): Settings {
  const rows = ROWS.filter(([, { goesTo }]) => goesTo === part);
  return Object.fromEntries(rows.map(([name]) => [name, settings[name]]));
}
