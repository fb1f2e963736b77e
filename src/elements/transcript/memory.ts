// Tells the visitor what the model no longer has.
import { html, nothing } from 'lit';
import type { OmittedFile } from '../../model/turn.js';
import type { MemoryMarks } from '../../transcript/memory.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { fill, type Locale } from '../localize/locale.js';

export function listFiles(files: readonly { name?: string | undefined }[], locale: Locale): string {
  const { file } = locale.words(BLOCK_STRINGS);
  return new Intl.ListFormat(locale.lang).format(files.map(({ name }) => name ?? file));
}

const describeLost = (files: readonly OmittedFile[], locale: Locale) =>
  fill(locale.words(BLOCK_STRINGS).filesLost, { names: listFiles(files, locale) });

/** Under the question that first went without something, since the thing itself may be far above. */
export function renderNewlyLost(memory: MemoryMarks | undefined, locale: Locale) {
  if (!memory) return nothing;
  const { beginsForgetting, newlyLostFiles: files } = memory;
  return [
    beginsForgetting && locale.words(BLOCK_STRINGS).memoryFull,
    files.length > 0 && describeLost(files, locale),
  ].map((text) =>
    text ? html`<p class="memory spoken" part="memory" role="note">${text}</p>` : nothing,
  );
}

/** At the end of a turn that the model has lost, wholly or in part. */
export function renderLost(memory: MemoryMarks | undefined, locale: Locale) {
  if (!memory) return nothing;
  const { memoryBegins } = locale.words(BLOCK_STRINGS);
  return [
    memory.lostFiles.length > 0
      ? html`<p class="memory" part="memory" role="note">
          ${describeLost(memory.lostFiles, locale)}
        </p>`
      : nothing,
    memory.isLastForgotten
      ? html`<p class="memory edge" part="memory memory-start" role="note">${memoryBegins}</p>`
      : nothing,
  ];
}
