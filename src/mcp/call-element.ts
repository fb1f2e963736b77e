import type { McpUiHostContext } from '@modelcontextprotocol/ext-apps/app-bridge';
import { html, LitElement, nothing } from 'lit';
import { styleMap } from 'lit/directives/style-map.js';
import { describeError } from '../elements/localize/describe-error.js';
import { CHAT_STRINGS } from '../elements/localize/english/chat.js';
import { MCP_STRINGS } from '../elements/localize/english/mcp.js';
import { LocalizeController } from '../elements/localize/localize-controller.js';
import { themeStyles } from '../elements/shared/theme.styles.js';
import { blockStyles } from '../elements/transcript/blocks.styles.js';
import type { ToolView } from '../elements/transcript/tool-view.js';
import { renderTool } from '../elements/transcript/tools.js';
import { forModel } from '../model/split-result.js';
import { styles } from './call-element.styles.js';
import type { ConnectedServer } from './server.js';
import { ViewSession } from './view-session.js';
import { Wishes } from './wishes.js';

export const CALL_TAG = 'threadkeep-mcp-call';

/** In CSS pixels, for a view that has not said how tall it is. */
const DEFAULT_HEIGHT = 320;

const prefersDark = () => matchMedia('(prefers-color-scheme: dark)');

/** A call of an MCP tool: its card, its view, and whatever either asks of the visitor. */
export class CallElement extends LitElement {
  static override styles = [themeStyles, blockStyles, styles];

  readonly #localize = new LocalizeController(this);
  readonly #wishes = new Wishes(() => this.requestUpdate());
  #shown: { readonly server: ConnectedServer; readonly call: ToolView } | undefined;
  #session: ViewSession | undefined;
  #connection: AbortController | undefined;
  /** A long thread may have many views. Each starts when the visitor first comes to it. */
  #hasBeenSeen = false;
  #height = DEFAULT_HEIGHT;
  #wishInView: object | undefined;

  show(server: ConnectedServer, call: ToolView): void {
    this.#shown = { server, call };
    this.requestUpdate();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    const { signal } = (this.#connection = new AbortController());
    const redraw = () => this.requestUpdate();
    const sight = new IntersectionObserver((entries) => {
      this.#hasBeenSeen ||= entries.some(({ isIntersecting }) => isIntersecting);
      redraw();
    });
    sight.observe(this);
    // Pages switch theme by a class, a style or a data attribute on the root.
    const theme = new MutationObserver(redraw);
    theme.observe(document.documentElement, { attributes: true });
    prefersDark().addEventListener('change', redraw, { signal });
    const unsubscribe = this.#shown?.server.subscribe(redraw);
    signal.onabort = () => (sight.disconnect(), theme.disconnect(), unsubscribe?.());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#connection?.abort();
    this.#endView();
  }

  protected override render(): unknown {
    if (!this.#shown) return nothing;
    const { locale } = this.#localize;
    const { phase, height, hasBorder } = this.#session?.state ?? {};
    // A view that could grow or shrink now could move Approve under the visitor's pointer.
    if (!this.#wishes.first) this.#height = height ?? DEFAULT_HEIGHT;
    return html`<div class="threadkeep">
      ${renderTool(asModelSees(this.#shown.call), locale)}
      <div
        class="view ${hasBorder && phase === 'ready' ? 'bordered' : ''}"
        part="view"
        style=${styleMap({ height: phase === 'ready' ? `${this.#height}px` : '0' })}
      ></div>
      <div class="wishes" role="status">${this.#renderNotice()}${this.#wishes.render(locale)}</div>
    </div>`;
  }

  protected override updated(): void {
    if (!this.#shown || !this.isConnected) return;
    if (this.#session) this.#session.update(this.#shown.call);
    else this.#startView(this.#shown.server, this.#shown.call);
    if (this.#wishInView === this.#wishes.first) return;
    this.#wishInView = this.#wishes.first;
    // Only for a visitor who is using the view: it must not be able to drag the page to itself.
    if (this.shadowRoot?.activeElement) {
      this.renderRoot.querySelector('.wishes')?.scrollIntoView({ block: 'nearest' });
    }
  }

  #renderNotice(): unknown {
    const { phase, detail, lacksDevices, unsent } = this.#session?.state ?? {};
    const { locale } = this.#localize;
    const words = locale.words({ ...CHAT_STRINGS, ...MCP_STRINGS });
    const say = (text: string) => html`<div class="notice">${text}</div>`;
    const { server, call } = this.#shown!;
    if (server.isUnreachable && !this.#session) {
      if (call.state === 'done') return say(words.viewUnreachable);
      return ['waiting', 'awaiting-approval'].includes(call.state)
        ? say(words.callUnreachable)
        : nothing;
    }
    if (phase === 'loading') return say(words.viewLoading);
    if (phase !== 'failed') {
      const why = unsent?.error ? describeError(unsent.error, locale) : '';
      return [
        lacksDevices ? say(words.viewLacksDevices) : nothing,
        unsent ? say(`${words.viewUnsent} ${why}`) : nothing,
      ];
    }
    return html`<div class="notice">
      <span>${words.viewFailed} <bdi>${detail}</bdi></span>
      <button class="button" part="button" @click=${() => this.#endView()}>${words.retry}</button>
    </div>`;
  }

  #startView(server: ConnectedServer, call: ToolView): void {
    const entry = server.entries.find(({ name, isForModel }) => isForModel && name === call.name);
    const container = this.renderRoot.querySelector<HTMLElement>('.view');
    // A view is given the arguments, so none starts for a call that may yet be rejected.
    const isAllowed = call.state === 'done' || server.isRunning(call.callId);
    if (!entry?.viewUri || !container || !isAllowed || !this.#hasBeenSeen) return;
    this.#session = new ViewSession(server, entry, call, {
      container,
      confirm: this.#wishes.confirm,
      looks: () => this.#looks(),
      onChange: () => this.requestUpdate(),
    });
    queueMicrotask(() => this.requestUpdate());
  }

  #endView(): void {
    this.#session?.end();
    this.#session = undefined;
    this.requestUpdate();
  }

  #looks(): McpUiHostContext {
    const schemes = getComputedStyle(this).colorScheme;
    const isDark =
      schemes.includes('dark') && (!schemes.includes('light') || prefersDark().matches);
    return { theme: isDark ? 'dark' : 'light', locale: this.#localize.locale.lang };
  }
}

function asModelSees(call: ToolView): ToolView {
  const { callId, result } = call;
  const part = result === undefined ? undefined : forModel({ type: 'tool-result', callId, result });
  return part?.type === 'tool-result' ? { ...call, result: part.result } : call;
}
