import { html, nothing } from 'lit';
import type { Feedback, TurnView } from '../../core.js';
import { textOf } from '../../model/content.js';
import type { Usage } from '../../model/message.js';
import type { Turn } from '../../model/turn.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { Locale } from '../localize/locale.js';
import { CHECK, COPY, EDIT, iconButton, REDO, THUMB_DOWN, THUMB_UP } from '../shared/icons.js';
import { isQuestion } from './message.js';
import type { TranscriptControls, TranscriptOptions } from './options.js';
import { renderVersions } from './versions.js';

export function renderQuestionActions(turn: Turn, locale: Locale, controls: TranscriptControls) {
  return html`<div class="actions of-question" part="actions">
    ${iconButton(EDIT, locale.words(CHAT_STRINGS).edit, () => controls.edit(turn), {
      disabled: controls.isBusy,
      key: `edit ${turn.id}`,
    })}
  </div>`;
}

const tokensOf = ({ inputTokens = 0, outputTokens = 0, totalTokens }: Usage = {}) =>
  totalTokens ?? inputTokens + outputTokens;

/** Regenerating starts from an answer's first turn. Its rating is kept on the last. */
export function renderAnswerActions(
  { turn: { id }, feedback }: TurnView,
  answer: readonly TurnView[],
  { locale, citations, showUsage }: TranscriptOptions,
  controls: TranscriptControls,
) {
  const { conversation, canBranch, copy } = controls;
  const words = locale.words(CHAT_STRINGS);
  const turns = answer.map(({ turn }) => turn);
  const asked = turns.find(({ input }) => input.some(isQuestion));
  const reply = turns.flatMap(({ output }) => output);
  const text = textOf(reply);
  const tokens = turns.reduce((sum, { usage }) => sum + tokensOf(usage), 0);
  const isCopied = controls.copied?.turnId === id ? controls.copied.isCopied : undefined;
  const thumb = (value: Feedback, path: string, label: string) => {
    const pressed = feedback === value;
    const rate = () => conversation.rate(id, pressed ? undefined : value);
    return iconButton(path, label, rate, { pressed });
  };
  return html`<div class="actions" part="actions">
    ${renderVersions(answer, locale, controls)}
    ${
      text
        ? iconButton(isCopied ? CHECK : COPY, words[isCopied ? 'copied' : 'copy'], () =>
            copy(id, citations?.citedText(reply) ?? text),
          )
        : nothing
    }
    ${text ? controls.renderActions(answer) : nothing}
    ${
      canBranch && !controls.isReadOnly && reply.length > 0
        ? [
            thumb('up', THUMB_UP, words.goodAnswer),
            thumb('down', THUMB_DOWN, words.badAnswer),
            asked &&
              iconButton(REDO, words.regenerate, () => conversation.regenerate(asked.id), {
                disabled: controls.isBusy,
              }),
          ]
        : nothing
    }
    ${controls.views?.renderActions(answer)}
    ${isCopied === false ? html`<small class="not-copied">${words.notCopied}</small>` : nothing}
    ${showUsage && tokens ? html`<small part="usage">${locale.count(words.tokens, tokens)}</small>` : nothing}
  </div>`;
}
