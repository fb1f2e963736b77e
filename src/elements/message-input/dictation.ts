import { nothing, type ReactiveController, type ReactiveElement } from 'lit';
import { VOICE_STRINGS } from '../localize/english/voice.js';
import type { Locale } from '../localize/locale.js';
import { iconButton } from '../shared/icons.js';

const MICROPHONE = 'M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0m-7 7v3';

/** The part of the Web Speech API that TypeScript's library lacks. */
interface Recognition {
  lang: string;
  continuous: boolean;
  interimResults: boolean;
  onresult: ((event: { results: SpeechRecognitionResultList }) => void) | null;
  onerror: ((event: { error: string }) => void) | null;
  onend: (() => void) | null;
  start(): void;
  stop(): void;
  abort(): void;
}

function findRecognition() {
  const scope = globalThis as Partial<
    Record<'SpeechRecognition' | 'webkitSpeechRecognition', new () => Recognition>
  >;
  return scope.SpeechRecognition ?? scope.webkitSpeechRecognition;
}

const plain = (words: string) => words.toLowerCase().replace(/\p{P}/gu, '').trimEnd();

/**
 * Android, which may be passing for a desktop, gives guesses with no confidence and restates each in
 * the next. A phrase that only repeats the last one's words opens with a space or follows a sure one.
 */
function heardIn(results: SpeechRecognitionResultList): string {
  const phrases = Array.from(results).flatMap((result) => result[0] ?? []);
  const said = phrases.filter(({ transcript }) => transcript);
  const isRestated = ({ transcript, confidence }: SpeechRecognitionAlternative, at: number) =>
    !confidence &&
    plain(said[at + 1]?.transcript ?? '').startsWith(plain(transcript) || transcript);
  return said.map((each, at) => (isRestated(each, at) ? '' : each.transcript)).join('');
}

type Host = ReactiveElement & { value: string; dictation: boolean; disabled: boolean };

/** Adds what the visitor says to the end of its host's text. */
export class Dictation implements ReactiveController {
  readonly #host: Host;
  readonly #refuse: (reason: string) => void;
  #recognition: Recognition | undefined;
  #written = '';

  constructor(host: Host, refuse: (reason: string) => void) {
    this.#refuse = refuse;
    (this.#host = host).addController(this);
  }

  hostDisconnected(): void {
    this.cancel();
  }

  /** Typing, sending and changing thread all change the text, and so end the dictation. */
  hostUpdate(): void {
    const { value, dictation, disabled } = this.#host;
    if (value !== this.#written || !dictation || disabled) this.cancel();
  }

  cancel(): void {
    const recognition = this.#recognition;
    if (!recognition) return;
    this.#recognition = undefined;
    recognition.onresult = recognition.onerror = recognition.onend = null;
    recognition.abort();
    this.#host.requestUpdate();
  }

  render(locale: Locale) {
    const Recognizer = findRecognition();
    if (!Recognizer) return nothing;
    const toggle = () =>
      this.#recognition ? this.#recognition.stop() : this.#listen(new Recognizer(), locale);
    return iconButton(MICROPHONE, locale.words(VOICE_STRINGS).dictate, toggle, {
      name: 'dictate',
      pressed: Boolean(this.#recognition),
      disabled: this.#host.disabled,
    });
  }

  #listen(recognition: Recognition, locale: Locale): void {
    const words = locale.words(VOICE_STRINGS);
    this.#written = this.#host.value;
    const before = this.#written.replace(/\S$/, '$& ');
    recognition.lang = locale.lang;
    recognition.interimResults = true;
    // Android hears one utterance either way, but if continuous it keeps each guess as a result.
    recognition.continuous = !navigator.userAgent.includes('Android');
    recognition.onresult = ({ results }) => {
      this.#host.value = this.#written = before + heardIn(results).trimStart();
    };
    recognition.onerror = ({ error }) => {
      if (error === 'no-speech' || error === 'aborted') return;
      this.#refuse(error.endsWith('not-allowed') ? words.microphoneBlocked : words.dictationFailed);
    };
    recognition.onend = () => this.cancel();
    recognition.start();
    this.#recognition = recognition;
    this.#host.requestUpdate();
  }
}
