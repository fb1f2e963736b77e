import { html, nothing } from 'lit';
import type { Draft } from '../../core.js';
import { ATTACHMENT_STRINGS } from '../localize/english/attachments.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { fill, type Locale } from '../localize/locale.js';
import { renderFileLabel } from '../shared/file-chip.js';
import { CLOSE, iconButton } from '../shared/icons.js';

/**
 * The files of a question that is being edited, each with a button that removes it.
 * @param key The text field's, which so takes focus when the last file's button goes.
 */
export function renderEditedFiles(draft: Draft, key: string, locale: Locale) {
  const words = locale.words({ ...ATTACHMENT_STRINGS, ...BLOCK_STRINGS });
  return draft.files.map((part) => {
    if (part.type !== 'data') return nothing;
    const { blob, name = words.file } = part;
    const others = draft.files.filter((other) => other !== part);
    const remove = () => draft.set(draft.text, others);
    return html`<div class="chip" part="file">
      ${renderFileLabel(name, blob, locale)}
      ${iconButton(CLOSE, fill(words.removeFile, { name }), remove, { key })}
    </div>`;
  });
}
