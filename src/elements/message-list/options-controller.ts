import type { ReactiveController } from 'lit';
import type { OpenConversation, TurnView } from '../../core.js';
import { COPIED_MS, copyText, NOT_COPIED_MS } from '../../markdown/clipboard.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { Locale } from '../localize/locale.js';
import type { Timeline, TranscriptControls, TranscriptOptions } from '../transcript/options.js';
import { announce } from './announcer.js';
import { Editors } from './editor.js';
import type { HostViews, ViewsHost } from './host-views.js';
import { prose } from './late-prose.js';
import { citations, richContent, timeline } from './lazy-parts.js';
import type { Printer } from './printer.js';
import type { ProseViews } from './prose-views.js';
import type { Reader } from './read-aloud.js';

interface Host extends ViewsHost {
  readonly readAloud: boolean;
  readonly showUsage: boolean;
  readonly imageOrigins: string | null;
}

/** Makes a list's transcript options, and keeps what its buttons are doing. */
export class OptionsController implements ReactiveController {
  readonly #host: Host;
  #options: TranscriptOptions | undefined;
  #madeOf: unknown[] = [];
  #copied: TranscriptControls['copied'];
  #copiedTimer: ReturnType<typeof setTimeout> | undefined;
  #printer: Printer | undefined;
  readonly #editors: Editors;
  #unsubscribe: (() => void) | undefined;
  #reader: Reader | undefined;
  #views: HostViews | undefined;
  #timeline: Timeline | undefined;
  #proseViews: ProseViews | undefined;

  constructor(host: Host) {
    this.#editors = new Editors(host, this.#redraw);
    (this.#host = host).addController(this);
  }

  hostDisconnected(): void {
    this.#reader?.stop();
    this.#unsubscribe?.();
    this.#options = undefined;
  }

  /** The same object for as long as turns would be drawn the same. */
  for(conversation: OpenConversation, locale: Locale): TranscriptOptions {
    const options = this.#optionsFor(conversation, locale);
    this.#printer ??= richContent.value && new richContent.value.Printer(this.#host);
    this.#printer?.follow(conversation, options);
    return options;
  }

  #optionsFor(conversation: OpenConversation, locale: Locale): TranscriptOptions {
    const host = this.#host;
    const { allRenderers: renderers, imageOrigins, showUsage, renderRoot } = host;
    const { status, canBranch, isReadOnly } = conversation.state;
    const { drafts } = conversation;
    const isBusy = status === 'streaming';
    const blocks = richContent.value;
    const voice = host.readAloud && globalThis.speechSynthesis ? blocks : undefined;
    const views = (this.#views ??= blocks && new blocks.HostViews(host, this.#redraw));
    if (views?.follow(conversation)) this.#options = undefined;
    this.#timeline ??= timeline.value?.createTimeline(this.#redraw);
    const { tools = [] } = conversation.settings;
    const titles = new Map(tools.map(({ name, title }) => [name, title]));
    const madeOf = [
      conversation,
      drafts.timesEdited,
      canBranch,
      isReadOnly,
      isBusy,
      locale,
      renderers,
      imageOrigins,
      showUsage,
      prose.value,
      citations.value,
      blocks,
      voice,
      this.#timeline,
      JSON.stringify([...titles]),
    ];
    if (this.#options && madeOf.every((value, index) => value === this.#madeOf[index])) {
      return this.#options;
    }

    const onDraft = () => drafts.timesEdited !== madeOf[1] && host.requestUpdate();
    this.#unsubscribe?.();
    this.#unsubscribe = host.isConnected ? conversation.subscribe(onDraft, 'draft') : undefined;
    if (!voice || conversation !== this.#madeOf[0]) this.#reader?.stop();
    this.#madeOf = madeOf;
    this.#reader ??= voice && new voice.Reader(renderRoot, this.#redraw);
    this.#proseViews ??= blocks && new blocks.ProseViews(host);
    return (this.#options = {
      locale,
      blocks,
      prose: prose.value,
      timeline: this.#timeline,
      titleOf: (name) => titles.get(name),
      citations: citations.value,
      renderPiece: this.#proseViews?.for(renderers?.prose),
      imageOrigins: imageOrigins?.match(/[^\s,]+/g) ?? [],
      showUsage,
      controls: {
        conversation,
        canBranch,
        isReadOnly,
        isBusy,
        edit: (turn) => this.#editors.open(turn, conversation),
        copy: (turnId, text) => this.#copy(turnId, text, locale),
        copied: this.#copied,
        renderEditor: (turn) => this.#editors.render(turn, conversation, locale),
        renderActions: (answer) => voice && this.#reader?.render(answer, locale),
        views,
      },
    });
  }

  renderStrayEditors(turns: readonly TurnView[], conversation: OpenConversation, locale: Locale) {
    const { isReadOnly, status } = conversation.state;
    if (isReadOnly || status === 'restoring' || turns.length === 0) return undefined;
    return this.#editors.renderStrays(turns, conversation, locale);
  }

  readonly #redraw = (): void => {
    this.#options = undefined;
    this.#host.requestUpdate();
  };

  async #copy(turnId: string, text: string, locale: Locale): Promise<void> {
    const isCopied = await copyText(text, prose.value?.richText(text, document.baseURI));
    announce(this.#host.renderRoot, locale.words(CHAT_STRINGS)[isCopied ? 'copied' : 'notCopied']);
    this.#setCopied({ turnId, isCopied });
    clearTimeout(this.#copiedTimer);
    this.#copiedTimer = setTimeout(() => this.#setCopied(), isCopied ? COPIED_MS : NOT_COPIED_MS);
  }

  #setCopied(copied?: TranscriptControls['copied']): void {
    this.#copied = copied;
    this.#redraw();
  }
}
