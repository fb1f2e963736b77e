import type { ReactiveController, ReactiveElement } from 'lit';
import { backoff } from '../../model/backoff.js';
import { hasCode, toErrorInfo } from '../../model/errors.js';
import { preload } from '../../model/on-first-use.js';
import type { FormMessageInput } from '../form-message-input/form-message-input.js';
import { describeError } from '../localize/describe-error.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { FORM_STRINGS } from '../localize/english/form.js';
import { loadLocale, type Locale } from '../localize/locale.js';
import { spokenText } from '../message-list/announcer.js';
import { prose } from '../message-list/late-prose.js';
import { keepElements } from '../shared/morph.js';
import { makeRoomToPrint } from '../shared/print-room.js';
import { FIELDS } from './fields.js';
import { FormAnswers } from './form-answers.js';
import { FormNotice, reasonsIn } from './form-notice.js';
import { keepText, type FormText } from './form-text.js';
import { describeLeftFiles } from './left-files.js';
import { followReply, formatArrivingReply } from './live-reply.js';
import { untilParsed } from './parsed.js';
import { answeringIn, loadSnapshot, patchChildren, type Snapshot } from './snapshot.js';
import { hasFocusWithin } from '../shared/focus.js';

const BACKOFF = { first: 1000, longest: 8000 };
/** How often a post whose answer was lost is looked for, as the server may still be storing it. */
const LOOKS = 5;

export async function attach(host: ReactiveElement): Promise<void> {
  const locale = await loadLocale(host.lang);
  void formatArrivingReply(host, locale);
  await untilParsed();
  const form = host.querySelector('form');
  const input = host.querySelector<FormMessageInput>('form-message-input');
  if (!form || !input || !host.querySelector('.column')) return;
  await input.updateComplete;
  const notice = new FormNotice(input, locale);
  const isSent = (soughtId: string) =>
    loadSnapshot(form.action, { soughtId }).then(
      ({ hasSought }) => hasSought,
      // The text is shown, and keeps its id, so it cannot run twice.
      () => false,
    );
  const text = await keepText(input, draftKeyIn(host), isSent);
  const left = describeLeftFiles(text.leftFiles, locale);
  const wasPosted = text.draft.offerId !== undefined;
  if (left.length > 0) notice.refuse(left, { holds: () => !wasPosted || !!text.draft.offerId });
  const answers = new FormAnswers(form, draftKeyIn(host));
  await answers.restore();
  new FormController(host, form, input, locale, text, answers, notice);
}

/** Posts the server's form without a page load. The server still renders all but a growing reply. */
class FormController implements ReactiveController {
  readonly #announcer = Object.assign(document.createElement('div'), {
    className: 'unseen',
    role: 'status',
  });
  #following: AbortController | undefined;
  #isPosting = false;
  /** As the server last gave it. A page that was streamed has none. */
  #status: string | null;

  constructor(
    private readonly host: ReactiveElement,
    private readonly form: HTMLFormElement,
    private readonly input: FormMessageInput,
    private readonly locale: Locale,
    private readonly text: FormText,
    private readonly answers: FormAnswers,
    private readonly notice: FormNotice,
  ) {
    this.#status = host.getAttribute('status');
    // What a streamed page has hidden has done its job.
    for (const spent of host.querySelectorAll('.stand-in, .live')) spent.remove();
    form.append(this.#announcer);
    form.addEventListener('submit', (event) => this.#onSubmit(event));
    form.addEventListener('input', () => this.#keepDraft());
    form.addEventListener('input', () => answers.save());
    if (input.value) this.#keepDraft();
    else text.save();
    keepElements(host, (element, fresh) => element === host && !!fresh && this.#onMorph(fresh));
    host.addController(this);
  }

  hostConnected(): void {
    addEventListener('beforeprint', this.#onPrint);
    if ((this.#status ?? 'streaming') === 'streaming' || this.text.draft.offerId)
      void this.#follow();
  }

  hostDisconnected(): void {
    removeEventListener('beforeprint', this.#onPrint);
    this.#following?.abort();
  }

  readonly #onPrint = () => makeRoomToPrint(this.host);

  /** The page's markup is being refreshed. Its parts here are never replaced one by one. */
  #onMorph(fresh: Element): true {
    // Another thread, or another user's, needs an element of its own.
    if (draftKeyIn(fresh) !== draftKeyIn(this.host))
      queueMicrotask(() => this.host.replaceWith(fresh));
    else if (!this.#isPosting) void this.#follow();
    return true;
  }

  #keepDraft(): void {
    this.text.save();
    // A reload must come back to the thread that has the text, which may not be stored yet.
    if (!new URLSearchParams(location.search).has('thread')) this.#showAddress(location.hash);
  }

  #showAddress(hash = ''): void {
    const { action } = this.form;
    if (isOwnPage(action)) history.replaceState(history.state, '', action + hash);
  }

  #onSubmit(event: SubmitEvent): void {
    if (event.defaultPrevented) return;
    event.preventDefault();
    const body = new FormData(this.form, event.submitter);
    const isMessage = !body.has(FIELDS.blockAction) && !body.has(FIELDS.threadAction);
    const hasFiles = body.getAll(FIELDS.files).some((file) => (file as File).name);
    if (this.#isPosting || (isMessage && !hasFiles && !this.input.value.trim())) return;
    if (!isMessage) for (const name of [FIELDS.text, FIELDS.files]) body.delete(name);
    // The button that was pressed is about to go.
    this.input.focus({ preventScroll: true });
    void this.#post(body, isMessage ? null : event.submitter);
  }

  /** @param button What was pressed, unless the post is a message. */
  async #post(body: FormData, button: HTMLElement | null): Promise<void> {
    const { form, notice } = this;
    const { draft } = this.text;
    const words = this.locale.words({ ...CHAT_STRINGS, ...FORM_STRINGS });
    const undone = [button ? words.notDone : words.notSent];
    const isStreaming = () => this.#status === 'streaming';
    this.#isPosting = true;
    // A quick reply is never followed, and this code also says how to announce it.
    preload(prose);
    // Until the answer comes, a new button such as Retry could be pressed only in vain.
    this.#following?.abort();
    notice.refuse([]);
    try {
      // Script may have written to the textarea itself, which raises no event.
      this.text.save();
      if (!button) body.set(FIELDS.messageId, await draft.offer());
      const snapshot = await loadSnapshot(form.action, { body });
      const { boundary, status } = snapshot;
      for (const name of [FIELDS.turnId, FIELDS.token])
        hidden(form, name).value = hidden(boundary, name).value;
      const isBusy = status === 409 && boundary.getAttribute('status') === 'streaming';
      if (isBusy) notice.refuse(reasonsIn(boundary), { holds: isStreaming, afterwards: undone });
      else if (status >= 400) notice.refuse(reasonsIn(boundary));
      else {
        if (!button) this.#accept();
        // A reload then shows this thread, at its end.
        this.#showAddress();
      }
      void this.#follow(snapshot);
    } catch (error) {
      // It may have arrived all the same, which the next sight of the chat will tell.
      const isStop = body.get(FIELDS.threadAction) === 'stop';
      const holds = isStop ? isStreaming : () => button?.isConnected ?? !!draft.offerId;
      this.#showFault(error);
      notice.refuse(hasCode(error, 'too-large') ? [this.#describe(error)] : undone, { holds });
      void this.#follow();
    } finally {
      this.#isPosting = false;
    }
  }

  #accept(): void {
    this.text.accept();
    this.form.querySelector('.scroller')?.scrollTo(0, 0);
  }

  /** Shows the chat as it stands, and then each step of its reply. It waits for a server that is away. */
  async #follow(answer?: Snapshot): Promise<void> {
    this.#following?.abort();
    const { signal } = (this.#following = new AbortController());
    const { action } = this.form;
    let [failures, looks] = [0, answer ? 0 : LOOKS];
    let answering: string | undefined;
    for (let given = answer; !signal.aborted; given = undefined) {
      try {
        const snapshot =
          given ?? (await loadSnapshot(action, { soughtId: this.text.draft.offerId, answering }));
        if (signal.aborted) return;
        failures = 0;
        if (snapshot.hasSought) this.#accept();
        this.#show(snapshot.boundary, given !== undefined || snapshot.hasSought);
        answering = answeringIn(this.host.querySelector('.column')!);
        const live = this.host.querySelector<HTMLElement>('.live');
        if (!live && (!this.text.draft.offerId || looks-- <= 0)) return;
        if (live && (await followReply(live, action, this.locale, signal))) continue;
      } catch (error) {
        if (signal.aborted) return;
        this.#showFault(error);
        failures++;
      }
      const wait = failures > 0 ? backoff(failures - 1, BACKOFF) : BACKOFF.first;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  #describe(error: unknown): string {
    return describeError(toErrorInfo(error), this.locale);
  }

  #showFault(error: unknown): void {
    this.#showStatus('error');
    this.notice.review(this.#describe(error));
  }

  #showStatus(status: string): void {
    this.host.setAttribute('status', status);
    this.input.requestUpdate();
  }

  #show(boundary: Element, isAnswerToPost: boolean): void {
    const column = this.host.querySelector('.column')!;
    const wasStreaming = this.#status === 'streaming';
    const status = (this.#status = boundary.getAttribute('status') ?? 'idle');
    const [lastBefore, hadFocus] = [lastTurn(column), hasFocusWithin(column)];
    this.answers.keepThrough(() => patchChildren(column, boundary.querySelector('.column')!));
    if (hadFocus && !hasFocusWithin(column)) this.input.focus({ preventScroll: true });
    this.#showStatus(status);
    this.notice.review();
    const last = lastTurn(column);
    if (status === 'streaming') {
      if (!wasStreaming) this.#announcer.textContent = this.locale.words(CHAT_STRINGS).replying;
    } else if (wasStreaming || (isAnswerToPost && last !== lastBefore)) {
      this.#announcer.textContent = spokenText(last, this.locale);
    }
  }
}

const hidden = (within: Element, name: string) =>
  within.querySelector<HTMLInputElement>(`[name=${name}]`)!;

const draftKeyIn = (within: Element) => within.querySelector<HTMLInputElement>('.draft-key')?.value;

const lastTurn = (column: Element) => [...column.querySelectorAll('.turn')].at(-1);

const isOwnPage = (url: string) => new URL(url).pathname === location.pathname;
