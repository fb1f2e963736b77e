import { html } from 'lit';
import type { TurnView } from '../../core.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { Locale } from '../localize/locale.js';
import { iconButton, NEXT, PREVIOUS } from '../shared/icons.js';
import type { TranscriptControls, TranscriptOptions } from './options.js';

/** The row under an answer that waits for a tool or an approval, which can still be left. */
export function renderUnfinishedActions(
  answer: readonly TurnView[],
  { locale, controls }: TranscriptOptions,
) {
  const versions = controls && renderVersions(answer, locale, controls);
  return versions && html`<div class="actions" part="actions">${versions}</div>`;
}

/** An answer that forks at several of its steps has arrows for the first, where it differs most. */
export function renderVersions(
  answer: readonly TurnView[],
  locale: Locale,
  controls: TranscriptControls,
) {
  const fork = answer.find(({ versions }) => versions.length > 1);
  if (!controls.canBranch || !fork) return undefined;
  const { turn, versions } = fork;
  const words = locale.words(CHAT_STRINGS);
  const index = versions.indexOf(turn.id);
  const step = (by: number, path: string, label: string) => {
    const target = versions[index + by];
    return iconButton(path, label, () => target && controls.conversation.showVersion(target), {
      name: 'step',
      disabled: !target,
      key: `${by} ${turn.parentId}`,
    });
  };
  const place = [index + 1, versions.length].map((n) => n.toLocaleString(locale.lang)).join('/');
  return [
    step(-1, PREVIOUS, words.previousVersion),
    html`<small part="version">${place}</small>`,
    step(1, NEXT, words.nextVersion),
  ];
}
