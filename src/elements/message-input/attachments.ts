import { css, html, nothing } from 'lit';
import { repeat } from '../shared/repeat.js';
import type { Settings } from '../../core.js';
import { origins } from '../../model/origins.js';
import { isFile, type Content, type FileContent } from '../../model/content.js';
import type { UploadState } from '../../model/upload.js';
import { quotationIn } from '../../model/quotation.js';
import { ATTACHMENT_STRINGS } from '../localize/english/attachments.js';
import { UPLOAD_STRINGS } from '../localize/english/uploads.js';
import { fill, type Locale } from '../localize/locale.js';
import { chipStyles, renderFileLabel } from '../shared/file-chip.js';
import { CLOSE, iconButton } from '../shared/icons.js';
import { isPicture, objectUrl } from '../shared/object-url.js';
import { quotationStyles, renderQuotation } from '../shared/quotation.js';
import { refusalStyles } from './refusals.js';
import { renderUpload, renderUploadNote, uploadStyles } from './upload-view.js';

export { admit } from './admit.js';
export { renderDismiss } from './refusals.js';
export { describeFailures } from './upload-view.js';

export const styles = css`
  ${chipStyles}
  ${refusalStyles}
  ${uploadStyles}
  ${quotationStyles}

  .quotations {
    max-height: min(9.5em, 25dvh);
    margin-inline-start: 0.5em;
    overflow: auto;
  }

  .files {
    display: flex;
    flex-wrap: wrap;
    gap: 0.4em;
    max-height: 9.5em;
    margin: 0 0 0.5em;
    padding: 0;
    overflow: auto;
    list-style: none;
  }

  .files .chip {
    max-width: min(100%, 20em);
    padding-inline-end: 0.25em;
  }

  .files img {
    flex: none;
    width: 2.25em;
    height: 2.25em;
    margin-inline-start: -0.45em;
    border-radius: calc(var(--_radius) * 0.7);
    object-fit: cover;
  }
`;

/**
 * The wire protocol that has to carry a file. None where the host's own code answers, or where the
 * file is uploaded, since any protocol can carry a URL.
 */
export function protocolOf({ endpoint, client, upload, protocol = 'openai-chat' }: Settings = {}) {
  return endpoint && !client && !upload ? protocol : undefined;
}

/**
 * A draft's quotations and files.
 * @param remove Takes any part given out of the draft, and puts focus in the text field.
 */
export function renderFiles(
  files: readonly Content[],
  uploads: readonly UploadState[] = [],
  locale: Locale,
  remove: (part?: Content) => void,
) {
  const words = locale.words({ ...ATTACHMENT_STRINGS, ...UPLOAD_STRINGS });
  // A chip stays the same element, with its preview and any focus, when its file becomes a link.
  const originOf = (file: FileContent) => origins.get(file) ?? file;
  const renderFile = (file: FileContent) => {
    const { name = '' } = file;
    const origin = originOf(file);
    const blob = origin.type === 'data' ? origin.blob : undefined;
    const upload = uploads.find((each) => each.file.blob === blob);
    const removal = upload?.status === 'uploading' ? words.uploadCancel : words.removeFile;
    const preview =
      blob && isPicture(blob) ? html`<img src=${objectUrl(blob)} alt="" />` : undefined;
    return html`<li class="chip ${upload?.status}" part="attachment">
      ${renderFileLabel(name, blob, locale, preview)}
      ${upload && renderUpload(upload, locale, () => remove())}
      ${iconButton(CLOSE, fill(removal, { name }), () => remove(file))}
    </li>`;
  };
  const quotations = files.flatMap((part) => {
    const text = quotationIn(part);
    if (!text) return [];
    return renderQuotation(
      text,
      iconButton(CLOSE, words.removeQuotation, () => remove(part)),
    );
  });
  const list = html`<ul class="files" aria-label=${words.attachments}>
      ${repeat(files.filter(isFile), originOf, renderFile)}
    </ul>
    ${renderUploadNote(uploads, locale)}`;
  return html`<div class="quotations">${quotations}</div>
    ${files.some(isFile) ? list : nothing}`;
}
