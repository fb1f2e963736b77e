import type { AppBridge, McpUiHostCapabilities } from '@modelcontextprotocol/ext-apps/app-bridge';
import { toErrorInfo, type ErrorInfo } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import { titlesOf } from '../schema/titles.js';
import { tellModel } from './model-context.js';
import { textIn } from './results.js';
import type { ConnectedServer } from './server.js';
import { ViewAllowances } from './view-allowances.js';

/** The most characters in a view's message, or in its context for the model. */
const MAX_TEXT = 20_000;

/** What a view wants to do, for the visitor to allow or refuse. */
export type Wish =
  | {
      readonly type: 'call';
      readonly title: string;
      readonly input: JsonObject;
      readonly labels: Readonly<Record<string, string>> | undefined;
      readonly allowance: string | undefined;
      /** Allows the tool for the rest of the chat, where that is on offer. */
      readonly allow?: (() => void) | undefined;
    }
  | { readonly type: 'message' | 'link'; readonly text: string };

export interface Unsent {
  readonly error?: ErrorInfo;
}

export interface ViewIdentity {
  readonly callId: string;
  readonly title: string;
  /** Aborts when the view leaves the page. */
  readonly signal: AbortSignal;
  confirm(wish: Wish, signal: AbortSignal): Promise<boolean>;
  /** Hears what became of a message that was allowed: nothing, if it was sent. */
  onSend(unsent: Unsent | undefined): void;
}

/** A server that runs the replies also builds their requests, so the page can add nothing. */
const takesContext = ({ chat }: ConnectedServer) => chat.runs !== 'server';

export function capabilitiesOf(server: ConnectedServer): McpUiHostCapabilities {
  return {
    openLinks: {},
    serverTools: {},
    serverResources: {},
    logging: {},
    message: { text: {} },
    ...(takesContext(server) && { updateModelContext: { text: {}, structuredContent: {} } }),
  };
}

/** Answers what a view asks of its host. What a handler throws reaches the view as an error. */
export function serveView(bridge: AppBridge, server: ConnectedServer, view: ViewIdentity): void {
  const { chat, link, options } = server;
  const mayAct = async (wish: Wish, signal: AbortSignal) =>
    options.trustViews === true || view.confirm(wish, signal);
  const allowances = new ViewAllowances(chat);

  bridge.oncalltool = async ({ name, arguments: given = {} }, { mcpReq: { signal } }) => {
    const entry = server.entries.find(({ tool, isForViews }) => isForViews && tool.name === name);
    if (!entry) throw new Error(`There is no tool named ${name} that a view may call.`);
    // A message can hold more than JSON, and what is approved has to be what is sent.
    const input = JSON.parse(JSON.stringify(given)) as JsonObject;
    const allowance = server.allowanceOf(entry);
    const allow = allowance ? () => allowances.add(allowance, entry, input) : undefined;
    const labels = titlesOf(entry.tool.inputSchema as JsonObject);
    const wish = { type: 'call', title: entry.title, input, labels, allowance, allow } as const;
    const isFree = !entry.needsApproval(input) || (allowance && (await allowances.has(allowance)));
    if (!isFree && !(await view.confirm(wish, signal))) {
      throw new Error('The visitor did not allow the call.');
    }
    return server.call(view.callId, entry, input, { signal });
  };

  bridge.onreadresource = ({ uri }, { mcpReq: { signal } }) => link.readResource(uri, signal);

  bridge.onmessage = async ({ content }, { mcpReq: { signal } }) => {
    const text = bounded(textIn(content));
    const isAllowed = text.trim() !== '' && (await mayAct({ type: 'message', text }, signal));
    if (!isAllowed) return { isError: true };
    const unsent = await chat.send(text).then(
      (isSent) => (isSent ? undefined : {}),
      (error: unknown) => ({ error: toErrorInfo(error) }),
    );
    view.onSend(unsent);
    return { isError: unsent !== undefined };
  };

  bridge.onopenlink = async ({ url }, { mcpReq: { signal } }) => {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return { isError: true };
    const { href } = new URL(url);
    if (!(await mayAct({ type: 'link', text: href }, signal))) return { isError: true };
    open(href, '_blank', 'noreferrer');
    return {};
  };

  bridge.onloggingmessage = ({ level, data }) => console.debug('MCP App:', view.title, level, data);

  if (!takesContext(server)) return;
  let withdraw: (() => void) | undefined;
  view.signal.addEventListener('abort', () => withdraw?.());
  bridge.onupdatemodelcontext = ({ content, structuredContent }) => {
    const text = bounded(textIn(content) || JSON.stringify(structuredContent) || '');
    const label = `[From the view ${JSON.stringify(view.title)}, not written by the user]`;
    withdraw?.();
    if (text && !view.signal.aborted)
      withdraw = tellModel(chat, `${label}\n${JSON.stringify(text)}`);
    return Promise.resolve({});
  };
}

function bounded(text: string): string {
  if (text.length > MAX_TEXT) throw new Error(`The text is over ${MAX_TEXT} characters.`);
  return text;
}
