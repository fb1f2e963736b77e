import type { TurnView } from '../../core.js';
import { VOICE_STRINGS } from '../localize/english/voice.js';
import type { Locale } from '../localize/locale.js';
import { iconButton, STOP } from '../shared/icons.js';
import { findTurn, spokenText } from './announcer.js';

const SPEAKER = 'M11 5 6 9H3v6h3l5 4zM15 9q3 3 0 6m3-9q6 6 0 12';

/** Reads one answer at a time with the browser's voice. */
export class Reader {
  #reading: { readonly turnId: string | undefined } | undefined;

  constructor(
    readonly root: ParentNode,
    readonly onChange: () => void,
  ) {}

  render(answer: readonly TurnView[], locale: Locale) {
    const pressed = this.#reading?.turnId === answer.at(-1)?.turn.id;
    const toggle = () => (pressed ? this.stop() : this.#read(answer, locale));
    const label = locale.words(VOICE_STRINGS).readAloud;
    return iconButton(pressed ? STOP : SPEAKER, label, toggle, { pressed });
  }

  stop(): void {
    if (!this.#reading) return;
    this.#reading = undefined;
    speechSynthesis.cancel();
    this.onChange();
  }

  #read(answer: readonly TurnView[], locale: Locale): void {
    this.stop();
    const reading = (this.#reading = { turnId: answer.at(-1)?.turn.id });
    const text = answer
      .map(({ turn }) => spokenText(findTurn(this.root, turn.id), locale))
      .join('\n');
    // Some voices give up on a long utterance, so each line is one.
    const lines = text.split('\n').filter((line) => line.trim());
    const finish = () => this.#reading === reading && this.stop();
    for (const [index, line] of lines.entries()) {
      const utterance = new SpeechSynthesisUtterance(line);
      utterance.lang = locale.lang;
      utterance.onerror = finish;
      if (index === lines.length - 1) utterance.onend = finish;
      speechSynthesis.speak(utterance);
    }
    this.onChange();
  }
}
