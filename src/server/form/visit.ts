import { describeError } from '../../elements/localize/describe-error.js';
import { CHAT_STRINGS } from '../../elements/localize/english/chat.js';
import { FORM_STRINGS } from '../../elements/localize/english/form.js';
import type { Locale } from '../../elements/localize/locale.js';
import { hasCode, toThreadkeepError } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { Logger } from '../../model/policy.js';
import { HttpError, isCrossOrigin } from '../http.js';
import type { Caller } from '../identity.js';
import type { Limits } from '../limits/limits.js';
import { LimitError } from '../limits/refusals.js';
import { checkWatchers, type Tally } from '../limits/tally.js';
import type { ServerRuns } from '../runs/server-runs.js';
import { Address, checkId } from './address.js';
import { answerIn, buttonIn, fillingIn } from './answers.js';
import { ChatView, type Refused } from './chat-view.js';
import { followStep } from './follow.js';
import { agentIdOf, FormThread } from './form-thread.js';
import type { FormHandlerOptions } from './options.js';
import { renderFrame } from './page.js';
import { download, filesOf, redirect, streamed } from './responses.js';
import { fileNamesOf, readMessage, readSubmission, type Submission } from './submission.js';
import { findTurn, readPage, type ThreadState } from './thread-state.js';
import { isTokenFor } from './token.js';

/** What the visits to one handler have in common. */
export interface Shared {
  readonly runs: ServerRuns;
  readonly limits: Limits;
  /** The responses that are following a reply. */
  readonly watchers: Tally;
}

type Write = (signal: AbortSignal) => AsyncGenerator<string, void>;

/** One request by a known user. Every thread is opened as theirs, so no other's can be reached. */
export class Visit {
  readonly #address: Address;
  readonly #logger: Logger;

  constructor(
    private readonly options: FormHandlerOptions,
    private readonly shared: Shared,
    private readonly request: Request,
    private readonly caller: Caller,
    private readonly locale: Locale,
  ) {
    this.#address = new Address(request);
    this.#logger = options.logger ?? console;
  }

  async get(): Promise<Response> {
    const address = this.#address;
    if (address.has('new')) return redirect(address.link({ thread: createId() }));
    const thread = await this.#open(address.get('thread'));
    if (address.has('file')) return this.#file(thread);
    if (address.has('follow')) return this.#follow(thread, await thread.readStep());
    return this.#page(thread);
  }

  async post(): Promise<Response> {
    const { options, request, locale } = this;
    const address = this.#address;
    const form = await readSubmission(request, options.maxBodyBytes);
    const thread = await this.#open(form.threadId ? checkId(form.threadId) : address.get('thread'));
    const words = locale.words({ ...CHAT_STRINGS, ...FORM_STRINGS });
    const refuse = (status: number, reasons: string[], more?: Partial<Refused>) => {
      // A file that a reason names is not one to choose again.
      const fileNames = fileNamesOf(form).filter((name) => !reasons.join().includes(name));
      const { text, turnId } = form;
      const fillingOf: Refused['fillingOf'] = (question) => fillingIn(form, question, locale);
      return this.#page(thread, { status, reasons, text, fileNames, turnId, fillingOf, ...more });
    };
    const isButton = Boolean(form.blockAction || form.threadAction);
    const undone = isButton ? words.notDone : words.notSent;

    const isForeign = isCrossOrigin(request);
    // Without that header an honest form may look foreign, as it does under `no-referrer`.
    const isForged = isForeign && request.headers.has('sec-fetch-site');
    if (isForged || !isTokenFor(options.secret, this.caller.userId, form.token)) {
      // Another site must not put words in the visitor's composer.
      return refuse(
        403,
        [words.formExpired],
        isForeign ? { text: '', fileNames: [], fillingOf: undefined } : {},
      );
    }
    try {
      if (isButton) {
        const outcome = await this.#act(thread, form);
        if (outcome === 'outdated') return await refuse(409, [words.formExpired]);
        if (outcome === 'misfit') return await refuse(422, [words.notDone]);
      } else {
        const { contents, refusals } = await readMessage(form, options, locale);
        if (refusals.length > 0)
          return await refuse(form.cutAt ? 413 : 422, [words.notSent, ...refusals]);
        if (contents.length > 0) {
          const { threadId } = thread.store.ref;
          await options.repository.markCurrentThread(
            this.caller.userId,
            agentIdOf(options),
            threadId,
          );
          await thread.send(
            { formId: form.turnId || createId(), messageId: form.messageId },
            contents,
          );
        }
      }
    } catch (error) {
      if (hasCode(error, 'busy', 'deleted', 'taken-over')) {
        const reason = describeError({ code: error.code }, locale);
        if (error.code !== 'busy') return refuse(409, [reason]);
        return refuse(409, [undone], { whileRunning: reason });
      }
      if (error instanceof LimitError) {
        return refuse(error.status, [undone, describeError(error, locale)]);
      }
      if (error instanceof HttpError) return refuse(error.status, [undone, error.message]);
      this.#logger.warn('A form could not be carried out.', error);
      return refuse(toThreadkeepError(error).code === 'storage-full' ? 507 : 500, [undone]);
    }
    const view = address.has('snapshot') ? { snapshot: '' } : {};
    return redirect(address.link({ thread: thread.store.ref.threadId, ...view }));
  }

  async #open(threadId: string | undefined): Promise<FormThread> {
    const { options } = this;
    const { userId } = this.caller;
    const id = threadId ?? (await options.repository.getCurrentThread(userId, agentIdOf(options)));
    const served = await this.shared.runs.open(userId, id ?? createId(), agentIdOf(options));
    return new FormThread(served, options);
  }

  /** A button is `outdated` if it is for something that the thread no longer shows. */
  async #act(thread: FormThread, form: Submission): Promise<'done' | 'outdated' | 'misfit'> {
    const { threadAction, text, files } = form;
    const button = buttonIn(form);
    if (button) {
      const asked = await thread.findRequest(button.approvalId);
      if (!asked) return 'outdated';
      const answer = answerIn(form, asked.request, this.locale);
      if (!answer) return 'misfit';
      await thread.answer(asked.turnId, answer);
    } else if (threadAction === 'stop') {
      await thread.stop();
      // The page that offers Stop has no composer yet, so its silence does not empty the draft.
      if (!text && files.length === 0) return 'done';
    } else if (threadAction.startsWith('retry:'))
      await thread.retry(threadAction.slice('retry:'.length));
    // What was being typed when the button was pressed is there again on the next page.
    await thread.draft.write({ text, fileNames: fileNamesOf(form) });
    return 'done';
  }

  async #page(thread: FormThread, refused?: Refused): Promise<Response> {
    const { options, request, locale } = this;
    const address = this.#address;
    const until = address.get('until');
    // Asked first, so that a page which says that a message was sent also shows it.
    const hasSought = address.soughtId !== undefined && (await thread.hasSent(address.soughtId));
    const state: ThreadState = until
      ? { status: 'idle', turns: await readPage(thread.shown, until), step: '' }
      : await thread.read();
    const isGrowing = state.status === 'streaming' && !address.has('snapshot');
    const [before, after] = address.has('snapshot')
      ? ['<!doctype html>', '']
      : await renderFrame(options, request, address, locale, isGrowing);
    const view = new ChatView(options, thread, address, locale, refused);
    async function* write(signal: AbortSignal) {
      yield before;
      yield* view.write(state, hasSought, signal);
      yield after;
    }
    // A refused post has to give its text back, whatever else is open.
    if (isGrowing && !refused) this.#checkRoom();
    const how = { type: 'text/html', status: refused?.status, logger: this.#logger };
    return streamed(isGrowing ? this.#watched(write) : write, how);
  }

  /** For script: the text of one step of a reply, as server-sent events. */
  #follow(thread: FormThread, state: ThreadState): Response {
    const isCurrent = state.status === 'streaming' && state.step === this.#address.get('follow');
    async function* write(signal: AbortSignal) {
      for await (const piece of isCurrent ? followStep(thread, state, signal) : []) {
        yield `data: ${JSON.stringify(piece)}\n\n`;
      }
      yield 'data: null\n\n';
    }
    if (isCurrent) this.#checkRoom();
    return streamed(this.#watched(write), { type: 'text/event-stream', logger: this.#logger });
  }

  #checkRoom(): void {
    checkWatchers(this.shared.watchers, this.caller.userId, this.shared.limits);
  }

  /** Counts a response that follows a reply, and ends it if its user is signed out meanwhile. */
  #watched(write: Write): Write {
    const { caller, shared } = this;
    return async function* (signal) {
      const uncount = shared.watchers.add(caller.userId);
      try {
        for await (const piece of write(signal)) {
          if (!(await caller.isSignedIn())) return;
          yield piece;
        }
      } finally {
        uncount();
      }
    };
  }

  async #file({ shown }: FormThread): Promise<Response> {
    const turnId = this.#address.get('turn');
    const turn = turnId && (await findTurn(shown, turnId));
    const file = turn && filesOf(turn)[Number(this.#address.get('file'))];
    if (!file) throw new HttpError(404, 'invalid', 'No such file.');
    return download(file);
  }
}
