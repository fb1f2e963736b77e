import { css, html, nothing } from 'lit';
import type { Draft } from '../../core.js';
import { isFile } from '../../model/content.js';
import { quotationIn } from '../../model/quotation.js';
import { ATTACHMENT_STRINGS } from '../localize/english/attachments.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { fill, type Locale } from '../localize/locale.js';
import { renderFileLabel } from '../shared/file-chip.js';
import { CLOSE, iconButton } from '../shared/icons.js';
import { renderQuotation } from '../shared/quotation.js';
import type { Admission } from '../shared/text-field.js';

export const editedFileStyles = css`
  .editor .chip {
    padding-inline-end: 0.25em;
  }

  .editor > small {
    order: -2;
    margin-inline: 0.5em;
    color: var(--_muted);
  }
`;

/** All of a list's Edit boxes that is not their text: files, quotations, and why a file was refused. */
export class EditedFiles {
  readonly #onChange: () => void;
  readonly #refusals = new WeakMap<Draft, readonly string[]>();
  readonly #taking = new WeakMap<Draft, Promise<void>>();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** @param isOpen A box that is cancelled meanwhile must not come back with the file. */
  take(draft: Draft, admitting: Promise<Admission> | undefined, isOpen: () => boolean): void {
    if (!admitting) return;
    const taking = Promise.all([admitting, this.#taking.get(draft)]).then(([outcome]) => {
      if (this.#taking.get(draft) === taking) this.#taking.delete(draft);
      this.#refusals.set(draft, outcome.refusals);
      if (isOpen()) draft.attach(outcome.taken);
      this.#onChange();
    });
    this.#taking.set(draft, taking);
  }

  isTaking(draft: Draft): boolean {
    return this.#taking.has(draft);
  }

  /** Waits for the files that are being read, and says whether none was refused. */
  async areTaken(draft: Draft): Promise<boolean> {
    await this.#taking.get(draft);
    return !this.#refusals.get(draft)?.length;
  }

  /** @param key The text field's, which so takes focus when the last file's button goes. */
  render(draft: Draft, key: string, locale: Locale) {
    const words = locale.words({ ...ATTACHMENT_STRINGS, ...BLOCK_STRINGS });
    const parts = draft.shownFiles.map((part) => {
      const remove = () =>
        draft.set(
          draft.text,
          draft.files.filter((other) => other !== part),
        );
      const button = (label: string) => iconButton(CLOSE, label, remove, { key });
      const quoted = quotationIn(part);
      if (quoted) return renderQuotation(quoted, button(words.removeQuotation));
      if (!isFile(part)) return nothing;
      const { name = words.file } = part;
      return html`<div class="chip" part="file">
        ${renderFileLabel(name, part.type === 'data' ? part.blob : undefined, locale)}
        ${button(fill(words.removeFile, { name }))}
      </div>`;
    });
    const refusals = this.#refusals
      .get(draft)
      ?.map((reason) => html`<div class="notice error" role="alert">${reason}</div>`);
    return [parts, refusals];
  }

  renderStrayNote(locale: Locale) {
    return html`<small>${locale.words(BLOCK_STRINGS).editingElsewhere}</small>`;
  }
}
