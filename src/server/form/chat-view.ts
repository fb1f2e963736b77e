import { html, nothing } from 'lit';
import { unsafeHTML } from 'lit/directives/unsafe-html.js';
import { FIELDS } from '../../elements/agent-form-boundary/fields.js';
import { describeLeftFiles } from '../../elements/agent-form-boundary/left-files.js';
import { MAX_SILENCE_MS } from '../../elements/agent-form-boundary/silence.js';
import { renderComposer, renderStop } from '../../elements/form-message-input/composer.js';
import { CHAT_STRINGS } from '../../elements/localize/english/chat.js';
import { FORM_STRINGS } from '../../elements/localize/english/form.js';
import { PAGING_STRINGS } from '../../elements/localize/english/paging.js';
import type { Locale } from '../../elements/localize/locale.js';
import { ARROW_UP, icon, PLUS } from '../../elements/shared/icons.js';
import { renderStaticTranscript, type StaticOptions } from '../../elements/transcript/static.js';
import type { DataContent } from '../../model/content.js';
import { createId } from '../../model/ids.js';
import { isContinuation, isCutShort, type Turn } from '../../model/turn.js';
import type { Address } from './address.js';
import { forVisitor } from '../provider-faults.js';
import type { Unsent } from './draft.js';
import { followStep } from './follow.js';
import { openForm, renderTextarea } from './form-parts.js';
import type { FormThread } from './form-thread.js';
import { escapeHtml, streamHtml, toHtml } from './markup.js';
import type { FormHandlerOptions } from './options.js';
import { filesOf } from './responses.js';
import type { ThreadState } from './thread-state.js';
import { createToken } from './token.js';

/** A post that was not carried out, as its page gives it back. */
export interface Refused extends Unsent, Pick<StaticOptions, 'fillingOf'> {
  readonly status: number;
  readonly reasons: readonly string[];
  /** Said in place of `reasons` for as long as a reply runs. */
  readonly whileRunning?: string;
  readonly turnId: string;
}

const PULSE_MS = MAX_SILENCE_MS / 6;

/** A turn that an earlier release stored may still quote the server's key. */
const withSafeError = (turn: Turn): Turn =>
  turn.error ? { ...turn, error: forVisitor(turn.error) } : turn;

/**
 * Writes the chat as HTML that only ever grows. While a reply runs, each of its steps is a `.live`
 * block that the styles hide once anything follows it, and a stand-in holds the composer's place.
 */
export class ChatView {
  readonly #fileUrls = new Map<DataContent, string>();

  constructor(
    private readonly options: FormHandlerOptions,
    private readonly thread: FormThread,
    private readonly address: Address,
    private readonly locale: Locale,
    private readonly refused?: Refused,
  ) {}

  /** @param hasSought The message that the request asks about has been sent. */
  async *write(
    first: ThreadState,
    hasSought: boolean,
    signal: AbortSignal,
  ): AsyncGenerator<string> {
    // For script, which follows the reply by itself.
    const isSnapshot = this.address.has('snapshot');
    const isRunning = first.status === 'streaming';
    let state = this.#withUrls(first);
    const start = Math.max(
      0,
      state.turns.findLastIndex((turn) => !isContinuation(turn)),
    );
    const asked = isRunning ? state.turns[start] : undefined;
    /** What follows the question that is being answered. */
    const answer = () =>
      state.turns
        .slice(state.turns.findIndex(({ id }) => id === asked?.parentId) + 1)
        .map((turn) => (turn.id === asked?.id ? { ...turn, input: [] } : turn));

    // Script that is following this answer has all that comes before it.
    const isPartial = isSnapshot && asked !== undefined && this.address.isAnswering(asked.id);
    const rule = `<hr hidden data-answering="${escapeHtml(asked?.id ?? '')}">`;

    yield this.#opening(state, isRunning && !isSnapshot, hasSought, isPartial);
    if (asked && !isPartial) {
      const { id, parentId, at, input } = asked;
      yield* this.#transcript([
        ...state.turns.slice(0, start),
        { id, parentId, at, input, output: [] },
      ]);
    }
    while (state.status === 'streaming') {
      const turns = answer().map((turn) =>
        turn.id === state.openId ? { ...turn, output: [] } : turn,
      );
      // Chromium sees that a block has a successor only once the successor has all arrived.
      yield `${rule}<div class="live" data-step="${escapeHtml(state.step)}">`;
      yield* this.#transcript(turns, state);
      yield '<div class="growing plain" dir="auto">';
      if (!isSnapshot) yield* this.#growing(state, signal);
      yield '</div></div>';
      if (isSnapshot || signal.aborted) break;
      state = this.#withUrls(await this.thread.read());
    }
    if (state.status !== 'streaming') {
      yield* this.#transcript(asked ? answer() : state.turns, state);
      yield toHtml(this.#ending(state));
    }
    yield `</div></div>${toHtml(await this.#composer(state))}</form></agent-form-boundary>`;
  }

  /** A step's text. Each `.pulse` hides the one before, so the last shows if the server dies. */
  async *#growing(state: ThreadState, signal: AbortSignal): AsyncGenerator<string> {
    const { connectionLost } = this.locale.words(FORM_STRINGS);
    // The styles draw the words, so that a reader without styles is not told them all along.
    const pulse = toHtml(
      html`<div class="pulse" role="alert">
        <a href=${this.#link()} data-words=${connectionLost}></a>
      </div>`,
    );
    let pulsedAt = -Infinity;
    for await (const piece of followStep(this.thread, state, signal)) {
      const isDue = performance.now() - pulsedAt > PULSE_MS;
      if (isDue) pulsedAt = performance.now();
      yield (isDue ? pulse : '') + (piece ? `<span>${escapeHtml(piece)}</span>` : '<!---->');
    }
  }

  get #threadId(): string {
    return this.thread.store.ref.threadId;
  }

  #link(parameters: Parameters<Address['link']>[0] = {}): string {
    return this.address.link({ thread: this.#threadId, ...parameters });
  }

  #withUrls(state: ThreadState): ThreadState {
    for (const turn of state.turns) {
      for (const [index, file] of filesOf(turn).entries()) {
        this.#fileUrls.set(file, this.#link({ turn: turn.id, file: String(index) }));
      }
    }
    return state;
  }

  #opening(
    { status, turns }: ThreadState,
    isStreamed: boolean,
    hasSought: boolean,
    isPartial: boolean,
  ): string {
    const { locale, options } = this;
    const words = locale.words({ ...CHAT_STRINGS, ...FORM_STRINGS, ...PAGING_STRINGS });
    const until = isPartial ? undefined : turns[0]?.parentId;
    const token = createToken(options.secret, this.thread.store.ref.userId);
    // Enter in a field presses a form's first button, which could be Approve. A disabled one stops that.
    const top = html`<input type="submit" disabled hidden />
      <input type="hidden" name=${FIELDS.token} value=${token} />
      <input type="hidden" name=${FIELDS.threadId} value=${this.#threadId} />
      <input type="hidden" name=${FIELDS.turnId} value=${this.refused?.turnId || createId()} />
      <input type="hidden" class="draft-key" value=${this.thread.draft.forPage} />
      <div class="toolbar">
        <a class="button" href=${this.address.link({ new: '' })}>${icon(PLUS)}${words.newChat}</a>
      </div>
      ${isStreamed ? this.#standIn() : nothing}`;
    const older = html`<a class="button more" href=${this.#link({ until: until ?? '' })}
      >${words.loadOlder}</a
    >`;
    // An attribute that has been sent cannot change, so a streamed page states no status.
    const facts = (isStreamed ? '' : ` status="${status}"`) + (hasSought ? ' data-sent' : '');
    return `<agent-form-boundary lang="${locale.lang}"${facts}>
${openForm(this.#link())}
${toHtml(top)}
<div class="scroller" role="region" tabindex="0" aria-label="${escapeHtml(words.conversation)}">
<div class="column">${until ? toHtml(older) : ''}`;
  }

  /** Stop is not where Send was, or the second half of a double click would land on it. */
  #standIn() {
    const words = this.locale.words(CHAT_STRINGS);
    const reason = this.refused?.whileRunning;
    return html`<div class="stand-in">
      ${reason ? html`<div class="refusals" role="alert"><p>${reason}</p></div>` : nothing}
      <div class="composer">
        <input disabled aria-label=${words.message} placeholder=${words.replying} />
        ${renderStop(this.locale)}
        <button type="button" class="icon-button primary" disabled aria-label=${words.send}>
          ${icon(ARROW_UP)}
        </button>
      </div>
    </div>`;
  }

  #transcript(turns: readonly Turn[], state?: ThreadState): AsyncGenerator<string> {
    const { tools = [] } = this.options;
    const offered = typeof tools === 'function' ? tools(this.thread.store.ref.userId) : tools;
    return streamHtml(
      renderStaticTranscript(turns.map(withSafeError), {
        locale: this.locale,
        imageOrigins: this.options.imageOrigins,
        titleOf: (name) => offered.find((tool) => tool.name === name)?.title,
        fileUrl: (file) => this.#fileUrls.get(file) ?? '',
        fillingOf: this.refused?.fillingOf,
        work: state?.work,
        openId: state?.openId,
        branch: state?.turns ?? turns,
        hasNewer: this.address.has('until'),
      }),
    );
  }

  #ending({ turns }: ThreadState) {
    const words = this.locale.words(CHAT_STRINGS);
    const leaf = turns.at(-1);
    if (this.address.has('until')) {
      return html`<a class="button more" href=${this.#link()}>${words.jumpToLatest}</a>`;
    }
    if (!leaf?.input.length || !isCutShort(leaf)) return nothing;
    return html`<button
      type="submit"
      class="button retry"
      name=${FIELDS.threadAction}
      value="retry:${leaf.id}"
      formnovalidate
    >
      ${words.retry}
    </button>`;
  }

  async #composer({ status }: ThreadState) {
    const { locale, refused } = this;
    const words = locale.words(CHAT_STRINGS);
    const { placeholder, allowAttachments = true, accept, sendOnEnter } = this.options;
    const { text, fileNames } = refused ?? (await this.thread.draft.read());
    const running = status === 'streaming' && refused?.whileRunning;
    // A post by script leaves its page, and so its files, where they are.
    const left = this.address.has('snapshot') ? [] : describeLeftFiles(fileNames, locale);
    // A visitor who has only just arrived at the host's page is not pulled down to the chat.
    const autofocus = this.address.has('thread') && !this.address.has('until');
    const field = renderTextarea(text, locale, { placeholder, autofocus });
    const picker = html`<input
      type="file"
      name=${FIELDS.files}
      multiple
      accept=${accept ?? nothing}
      aria-label=${words.attach}
    />`;
    const composer = renderComposer(locale, field, {
      picker: allowAttachments ? picker : undefined,
      refusals: [...(running ? [running] : (refused?.reasons ?? [])), ...left],
    });
    const attributes = sendOnEnter ? ' send-on-enter' : '';
    // As a string, so that Lit does not try to render the element should the host have defined it.
    return unsafeHTML(`<form-message-input${attributes}>${toHtml(composer)}</form-message-input>`);
  }
}
