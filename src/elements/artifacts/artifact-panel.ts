import { html, LitElement, nothing, type PropertyDeclarations } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { keyed } from 'lit/directives/keyed.js';
import type { OpenConversation } from '../../core.js';
import { COPIED_MS, copyText, NOT_COPIED_MS } from '../../markdown/clipboard.js';
import { markdown } from '../../markdown/markdown.js';
import { ARTIFACT_STRINGS } from '../localize/english/artifacts.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { LocalizeController } from '../localize/localize-controller.js';
import type { ChatAddition } from '../message-list/additions.js';
import type { Renderer } from '../message-list/renderers.js';
import { ConversationController } from '../shared/conversation-controller.js';
import { define } from '../shared/define.js';
import { CHECK, CLOSE, COPY, iconButton, NEXT, PREVIOUS } from '../shared/icons.js';
import { SessionConsumer } from '../shared/session-context.js';
import { themeStyles } from '../shared/theme.styles.js';
import type { ToolView } from '../transcript/block-types.js';
import { labelsIn, styles as proseStyles } from '../transcript/prose.js';
import { ArtifactCard, kindOf } from './artifact-card.js';
import { styles } from './artifact-panel.styles.js';
import { toShown, type Artifacts } from './artifact.js';
import { downloadArtifact } from './download.js';
import { createSandbox } from './sandbox.js';
import { Selection } from './selection.js';
import { Versions, type Version } from './versions.js';

const DOWNLOAD = 'M12 4v11m-5-5 5 5 5-5M5 20h14';
const SOURCE = 'm8 8-4 4 4 4m8-8 4 4-4 4';

/**
 * Shows one version of an artifact, and has the chat draw a card for each.
 *
 * @internal
 */
export class ArtifactPanel extends LitElement {
  static override styles = [themeStyles, proseStyles, styles];

  static override properties: PropertyDeclarations = {
    artifacts: { attribute: false },
    imageOrigins: { attribute: false },
    isOverlay: { attribute: false },
  };

  artifacts: Artifacts = {};
  imageOrigins = '';
  /** There is no room beside the chat. It then opens only when the visitor asks. */
  isOverlay = false;
  onToggle: (isOpen: boolean) => void = () => undefined;

  readonly #session = new SessionConsumer(this);
  readonly #conversation = new ConversationController(this);
  readonly #localize = new LocalizeController(this);
  #thread: { of: OpenConversation; versions: Versions; selection: Selection } | undefined;
  #cards: { readonly names: string; readonly remove: (() => void) | undefined } | undefined;
  #all: readonly Version[] = [];
  #shown: Version | undefined;
  #showsSource = false;
  #isCopied: boolean | undefined;
  #wasOpen = false;
  #opener: HTMLElement | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#cards?.remove?.();
    this.#cards = undefined;
    this.onToggle((this.#wasOpen = false));
  }

  protected override willUpdate(): void {
    this.#drawCards();
    const conversation = this.#conversation.value;
    this.#shown = undefined;
    if (!conversation || conversation.state.status === 'restoring') return;
    if (this.#thread?.of !== conversation) {
      const versions = new Versions(conversation, () => this.requestUpdate());
      this.#thread = {
        of: conversation,
        versions,
        selection: new Selection(conversation.threadId),
      };
    }
    const { versions, selection } = this.#thread;
    this.#all = versions.all(this.artifacts, { wantsOlder: selection.shown !== undefined });
    const newest = this.#all.at(-1);
    if (newest?.isLatest && conversation.state.status === 'streaming')
      selection.offer(newest.key, !this.isOverlay);
    this.#shown = this.#all.find(({ key }) => key === selection.shown);
  }

  protected override updated(): void {
    const isOpen = this.#shown !== undefined;
    if (isOpen !== this.#wasOpen) this.onToggle((this.#wasOpen = isOpen));
  }

  protected override render(): unknown {
    const shown = this.#shown;
    if (!shown) return nothing;
    const words = this.#localize.locale.words({ ...CHAT_STRINGS, ...ARTIFACT_STRINGS });
    const title = shown.title || kindOf(shown, words);
    const toggleSource = () => ((this.#showsSource = !this.#showsSource), this.requestUpdate());
    return html`<section
      class="threadkeep ${this.isOverlay ? 'over' : ''}"
      part="artifact"
      aria-labelledby="title"
      tabindex="-1"
      @keydown=${this.#onKeyDown}
    >
      <div class="header" part="artifact-header">
        <h2 id="title"><bdi>${title}</bdi></h2>
        <small role="status">${this.#isCutShort(shown) ? words.artifactUnfinished : nothing}</small>
        ${this.#renderVersions(shown, words)}
        ${
          shown.type === 'html'
            ? iconButton(SOURCE, words.artifactSource, toggleSource, { pressed: this.#showsSource })
            : nothing
        }
        <small role="status">${this.#isCopied === false ? words.notCopied : ''}</small>
        ${this.#isCopied ? iconButton(CHECK, words.copied, this.#copy) : iconButton(COPY, words.copy, this.#copy)}
        ${iconButton(DOWNLOAD, words.artifactDownload, () => downloadArtifact(shown, title))}
        ${iconButton(CLOSE, words.artifactClose, this.#close)}
      </div>
      ${keyed(shown.key, this.#renderBody(shown, title))}
    </section>`;
  }

  #renderVersions(shown: Version, words: typeof CHAT_STRINGS) {
    const versions = this.#all.filter(({ id }) => id === shown.id);
    if (versions.length < 2) return nothing;
    const index = versions.indexOf(shown);
    const step = (to: Version | undefined, path: string, label: string) =>
      iconButton(path, label, () => this.#show(to), { name: 'step', disabled: !to });
    const { lang } = this.#localize.locale;
    const place = [index + 1, versions.length].map((n) => n.toLocaleString(lang)).join('/');
    return html`${step(versions[index - 1], PREVIOUS, words.previousVersion)}
      <small part="version" role="status">${place}</small>
      ${step(versions[index + 1], NEXT, words.nextVersion)}`;
  }

  #isCutShort({ call }: Version): boolean {
    const { turn, open } = this.#conversation.value?.state.turns.at(-1) ?? {};
    const isArriving = open && turn?.output.some(({ contents }) => contents.includes(call));
    return Boolean(call.incomplete) && !isArriving;
  }

  #renderBody(shown: Version, title: string): unknown {
    const { type, language, content, call } = shown;
    const isWritten = !call.incomplete;
    const renderText = () => {
      const options = {
        streaming: !isWritten && !this.#isCutShort(shown),
        imageOrigins: this.imageOrigins.split(/\s+/).filter(Boolean),
        labels: labelsIn(this.#localize.locale),
      };
      const text =
        type === 'markdown' ? content : fenced(content, type === 'html' ? type : language);
      return html`<div class="body" tabindex="0" role="group" aria-labelledby="title">
        <div class="markdown" part="artifact-text">${markdown(text, options)}</div>
      </div>`;
    };
    // Half a page would start again at every word.
    if (type !== 'html' || !isWritten || this.#showsSource) return renderText();
    return guard([content], () => createSandbox(content, title) ?? renderText());
  }

  /** Only a change of the tools' names is news to the chat, so a parent may make the table anew. */
  #drawCards(): void {
    const names = Object.keys(this.artifacts);
    const session = this.#session.boundary?.session;
    if (!this.isConnected || !session || this.#cards?.names === names.join()) return;
    const tools = Object.fromEntries(names.map((name) => [name, this.#renderCard]));
    const addition: ChatAddition = { renderers: { tools } };
    this.#cards?.remove?.();
    this.#cards = { names: names.join(), remove: session.use(addition) };
  }

  readonly #renderCard: Renderer<ToolView> = (call) =>
    html`<threadkeep-artifact-card
      .artifact=${toShown(this.artifacts, call)}
      .state=${call.state}
      @click=${({ currentTarget }: Event) => this.#open(call, currentTarget as HTMLElement)}
    ></threadkeep-artifact-card>`;

  async #open(call: ToolView, opener: HTMLElement): Promise<void> {
    const written = JSON.stringify(call.arguments);
    const same = this.#all.filter((version) => version.call.callId === call.callId);
    this.#show(same.find((each) => JSON.stringify(each.call.arguments) === written) ?? same.at(-1));
    this.#opener = opener;
    await this.updateComplete;
    this.renderRoot.querySelector('section')?.focus();
  }

  #show(version: Version | undefined): void {
    this.#thread?.selection.show(version?.key);
    this.requestUpdate();
  }

  readonly #close = async (): Promise<void> => {
    const chat = this.#session.boundary;
    this.#show(undefined);
    // The chat is inert under an overlay until it too has updated.
    await this.updateComplete;
    await chat?.updateComplete;
    const composer = chat?.shadowRoot?.querySelector<HTMLElement>('message-input');
    (this.#opener?.isConnected ? this.#opener : composer)?.focus();
  };

  readonly #copy = async (): Promise<void> => {
    const show = (isCopied?: boolean) => ((this.#isCopied = isCopied), this.requestUpdate());
    show(await copyText(this.#shown?.content ?? ''));
    setTimeout(() => show(), this.#isCopied ? COPIED_MS : NOT_COPIED_MS);
  };

  readonly #onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    void this.#close();
  };
}

/** Code as Markdown. The fence is left open, so that the text only ever grows at its end. */
function fenced(code: string, language: string): string {
  let fence = '~'.repeat(12);
  while (code.includes(fence)) fence += fence;
  return `${fence}${language}\n${code}`;
}

export function defineArtifacts(): void {
  define('threadkeep-artifact-card', ArtifactCard);
  define('threadkeep-artifact-panel', ArtifactPanel);
}
