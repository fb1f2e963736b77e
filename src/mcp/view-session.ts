import {
  AppBridge,
  PostMessageTransport,
  type McpUiHostContext,
} from '@modelcontextprotocol/ext-apps/app-bridge';
import type { ToolView } from '../elements/transcript/tool-view.js';
import { asObject } from '../protocols/wire.js';
import type { Entry } from './catalogue.js';
import { fromStored } from './results.js';
import { createSandbox } from './sandbox.js';
import { HOST_INFO } from './server-link.js';
import type { ConnectedServer } from './server.js';
import { capabilitiesOf, serveView, type Unsent, type ViewIdentity } from './view-requests.js';
import { viewResourceOf } from './view-resource.js';

/** How long the sandbox and its view together may take to start. */
const START_MS = 20_000;
/** In CSS pixels. A taller view scrolls. */
const MAX_HEIGHT = 800;

export interface ViewState {
  readonly phase: 'loading' | 'ready' | 'failed';
  readonly height?: number;
  readonly hasBorder?: boolean;
  readonly lacksDevices?: boolean;
  /** Its latest message was allowed and not sent, with the error if there was one. */
  readonly unsent?: Unsent | undefined;
  /** Why it failed. Untrusted text. */
  readonly detail?: string;
}

/** Where a view is shown. */
export interface ViewPlace extends Pick<ViewIdentity, 'confirm'> {
  readonly container: HTMLElement;
  /** The theme and the language, as they are now. */
  looks(): McpUiHostContext;
  onChange(): void;
}

/** One run of a view: its frame, and the bridge to it. */
export class ViewSession {
  #state: ViewState = { phase: 'loading' };
  readonly #place: ViewPlace;
  readonly #entry: Entry;
  readonly #bridge: AppBridge;
  readonly #lifetime = new AbortController();
  #call: ToolView;
  #hasSentOutcome = false;

  constructor(server: ConnectedServer, entry: Entry, call: ToolView, place: ViewPlace) {
    this.#place = place;
    this.#entry = entry;
    this.#call = call;
    // With a client, the bridge would pass on every call unchecked.
    this.#bridge = new AppBridge(null, HOST_INFO, capabilitiesOf(server), {
      hostContext: this.#hostContext(),
    });
    const { signal } = this.#lifetime;
    const { confirm } = place;
    const onSend = (unsent: Unsent | undefined) => this.#change({ unsent });
    const view = { callId: call.callId, title: entry.title, signal, confirm, onSend };
    serveView(this.#bridge, server, view);
    this.#start(server).catch((error: unknown) => this.#fail(error));
  }

  get state(): ViewState {
    return this.#state;
  }

  /** Tells the view what has become of its call, and how the page looks. */
  update(call: ToolView): void {
    this.#call = call;
    if (this.#state.phase === 'ready') this.#inform().catch((error: unknown) => this.#fail(error));
  }

  end(): void {
    this.#lifetime.abort();
    void this.#bridge.close();
  }

  async #start({ link, options }: ConnectedServer): Promise<void> {
    const bridge = this.#bridge;
    const { signal } = this.#lifetime;
    const { title, viewUri = '' } = this.#entry;
    const { html, policy, hasBorder, granted, lacksDevices } = await viewResourceOf(
      viewUri,
      await link.readResource(viewUri, signal),
      () => link.listResources(signal),
    );
    signal.throwIfAborted();
    bridge.getCapabilities().sandbox = granted;
    // A frame with no origin is matched only by `*`.
    const allow = granted.permissions?.clipboardWrite ? 'clipboard-write *' : '';
    const frame = this.#place.container.appendChild(createSandbox(title, allow, options.sandbox));
    const { contentWindow } = frame;
    let cause = 'The sandbox did not start. A page with a CSP needs the `sandbox` option.';
    const timer = setTimeout(() => this.#fail(new Error(cause)), START_MS);
    signal.addEventListener('abort', () => (clearTimeout(timer), frame.remove()));
    if (!contentWindow) throw new Error('The view is not in a document.');

    bridge.onsandboxready = () => {
      cause = 'The view did not start.';
      // The sandbox page is the kit's own, and takes a finished policy in place of `csp`.
      const params = { html, policy, title, allow };
      void bridge.sendSandboxResourceReady(params);
    };
    bridge.oninitialized = () => {
      clearTimeout(timer);
      this.#hasSentOutcome = false;
      this.#change({ phase: 'ready', hasBorder, lacksDevices });
      bridge
        .sendToolInput({ arguments: asObject(this.#call.arguments) })
        .then(() => this.#inform())
        .catch((error: unknown) => this.#fail(error));
    };
    bridge.onsizechange = ({ height }) => {
      if (height) this.#change({ height: Math.min(Math.max(Math.ceil(height), 0), MAX_HEIGHT) });
    };
    await bridge.connect(new PostMessageTransport(contentWindow, contentWindow));
  }

  #hostContext(): McpUiHostContext {
    return {
      ...this.#place.looks(),
      toolInfo: { tool: this.#entry.tool },
      platform: 'web',
      displayMode: 'inline',
      availableDisplayModes: ['inline'],
      containerDimensions: { maxHeight: MAX_HEIGHT },
      timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    };
  }

  async #inform(): Promise<void> {
    const { state, result } = this.#call;
    this.#bridge.setHostContext(this.#hostContext());
    if (this.#hasSentOutcome || !['done', 'error', 'cancelled'].includes(state)) return;
    this.#hasSentOutcome = true;
    await (state === 'cancelled'
      ? this.#bridge.sendToolCancelled({})
      : this.#bridge.sendToolResult(fromStored(result, state === 'error')));
  }

  #fail(error: unknown): void {
    if (this.#lifetime.signal.aborted) return;
    this.end();
    this.#change({ phase: 'failed', detail: error instanceof Error ? error.message : '' });
  }

  #change(change: Partial<ViewState>): void {
    this.#state = { ...this.#state, ...change };
    this.#place.onChange();
  }
}
