import { html, nothing } from 'lit';
import type { Status } from '../../core.js';
import type { ShellWords } from '../localize/shell-words.js';
import { icon } from '../shared/icons.js';
import { ALERT, CLOCK, QUESTION } from './icons.js';

/** Each differs in shape as well as in colour. `pulse` is drawn by the styles alone. */
const SIGNS: { [S in Status]?: [name: string, label: SignLabel, path?: string] } = {
  streaming: ['pulse', 'answering'],
  'awaiting-input': ['waiting', 'needsAnswer', QUESTION],
  queued: ['unsent', 'hasQueued', CLOCK],
  error: ['failed', 'hasFailed', ALERT],
};

type SignLabel = 'answering' | 'needsAnswer' | 'hasQueued' | 'hasFailed';

/** The marks at the end of a row that say what its thread needs of the visitor. */
export function renderSigns(status: Status | undefined, isUnread: boolean, words: ShellWords) {
  const sign = (name: string, label: string, path?: string) =>
    html`<span class="sign ${name}" part="thread-sign" role="img" aria-label=${label} title=${label}
      >${path ? icon(path) : nothing}</span
    >`;
  const found = status && SIGNS[status];
  return [
    found ? sign(found[0], words[found[1]], found[2]) : nothing,
    isUnread ? sign('news', words.unread) : nothing,
  ];
}
