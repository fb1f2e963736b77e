import { html, nothing } from 'lit';
import type { ThreadListing } from '../../core.js';
import { toErrorInfo, type ErrorInfo } from '../../model/errors.js';
import type { ExportOptions, SkippedThread, TransferProgress } from '../../model/repository.js';
import { describeError } from '../localize/describe-error.js';
import type { Locale } from '../localize/locale.js';
import type { ShellWords } from '../localize/shell-words.js';
import { CLOSE, iconButton } from '../shared/icons.js';
import { download } from '../shared/download.js';
import { describeImport, describeRemainder, describeSkipped } from './transfer-reports.js';

type Failure = 'notChanged' | 'notExported' | 'notImported';
/** Put into words as it is drawn, since the language may change. */
type Outcome = (locale: Locale) => string[];

interface Transfer {
  readonly name: 'exporting' | 'importing';
  readonly controller: AbortController;
  progress?: TransferProgress;
}

/** What the visitor does to a listing's threads, and how it went. */
export class Tasks {
  readonly #onChange: () => void;
  readonly #transfers = new Set<Transfer>();
  #failure: { readonly name: Failure; readonly error: ErrorInfo } | undefined;
  #outcomes: Outcome[] = [];

  constructor(
    readonly listing: ThreadListing,
    onChange: () => void,
  ) {
    this.#onChange = onChange;
  }

  rename(threadId: string, title: string): Promise<boolean> {
    return this.#attempt('notChanged', () => this.listing.rename(threadId, title));
  }

  pin(threadId: string, pinned: boolean): Promise<boolean> {
    const { repository, userId } = this.listing;
    return this.#attempt('notChanged', () => repository.pinThread(userId, threadId, pinned));
  }

  delete(threadId: string): Promise<boolean> {
    return this.#attempt('notChanged', () => this.listing.delete(threadId));
  }

  export(format: ExportOptions['format'], threadId?: string): Promise<boolean> {
    const { repository, userId, branchInView } = this.listing;
    return this.#transfer('exporting', 'notExported', async (options) => {
      const wanted = { format, threadId, branch: branchInView };
      // A title that cannot be read from a damaged thread may still be in the list.
      const onSkip = (skipped: SkippedThread) => {
        const listed = this.listing.threads?.find(({ id }) => id === skipped.threadId);
        options.onSkip?.({ ...skipped, title: listed?.title });
      };
      const file = await repository.exportThreads(userId, { ...options, ...wanted, onSkip });
      options.signal.throwIfAborted();
      download(file);
    });
  }

  import(file: File): Promise<boolean> {
    const { repository, userId } = this.listing;
    return this.#transfer('importing', 'notImported', async (options) => {
      const result = await repository.importThreads(userId, file, options);
      this.#outcomes.push((locale) => describeImport(result, locale));
    });
  }

  render(words: ShellWords, locale: Locale) {
    const failure = this.#failure;
    const dismiss = iconButton(CLOSE, words.dismiss, () => this.#clear());
    const report = (sentences: string[], kind = '') =>
      sentences.length > 0
        ? html`<div class="report ${kind}" part="report">
            <span>${sentences.join(' ')}</span>${dismiss}
          </div>`
        : nothing;
    const outcomes = this.#outcomes.flatMap((describe) => describe(locale));
    // The cause is a validator's text, in English, which a visitor can do nothing with.
    const isForeign = failure?.name === 'notImported' && failure.error.code === 'invalid';
    const cause =
      failure && (isForeign ? words.importableFiles : describeError(failure.error, locale));
    return html`<div role="status" aria-atomic="false">
        ${[...this.#transfers].map((transfer) => renderTransfer(transfer, words))}
        ${failure ? nothing : report(outcomes)}
      </div>
      <div role="alert">
        ${failure && cause && report([words[failure.name], cause, ...outcomes], 'danger')}
      </div>`;
  }

  #transfer(
    name: Transfer['name'],
    failure: Failure,
    work: (options: ExportOptions & { signal: AbortSignal }) => Promise<void>,
  ): Promise<boolean> {
    const transfer: Transfer = { name, controller: new AbortController() };
    const signal = AbortSignal.any([transfer.controller.signal, this.listing.signal]);
    const onProgress = (progress: TransferProgress) => {
      transfer.progress = progress;
      this.#onChange();
    };
    const skipped: SkippedThread[] = [];
    const onSkip = (thread: SkippedThread) => void skipped.push(thread);
    this.#transfers.add(transfer);
    return this.#attempt(failure, async () => {
      try {
        await work({ agentId: this.listing.agentId, signal, onProgress, onSkip });
        this.#outcomes.push((locale) => describeSkipped(skipped, locale));
      } catch (error) {
        const { progress } = transfer;
        if (name === 'importing' && (signal.aborted || progress?.done))
          this.#outcomes.push((locale) => describeRemainder(progress, locale));
        if (!signal.aborted) throw error;
      } finally {
        this.#transfers.delete(transfer);
      }
    });
  }

  async #attempt(name: Failure, work: () => Promise<void>): Promise<boolean> {
    this.#clear();
    try {
      await work();
      return true;
    } catch (error) {
      this.#failure = { name, error: toErrorInfo(error) };
      return false;
    } finally {
      this.#onChange();
    }
  }

  #clear(): void {
    this.#failure = undefined;
    this.#outcomes = [];
    this.#onChange();
  }
}

function renderTransfer({ name, controller, progress }: Transfer, words: ShellWords) {
  return html`<div class="report" part="report">
    <label
      >${words[name]}
      <progress value=${progress?.done || nothing} max=${progress?.total || 1}></progress
    ></label>
    ${iconButton(CLOSE, words.cancel, () => controller.abort())}
  </div>`;
}
