import { ERROR_MESSAGES, type ErrorInfo } from '../../model/errors.js';
import { WAIT_STRINGS } from './english/waits.js';
import { fill, type Locale } from './locale.js';

const DAY = 86_400_000;
const UNITS = [
  ['day', DAY],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;
/** Up to this, “a moment” is true. */
const MOMENT = 10_000;

/** What went wrong in the visitor's language, then its particulars as they came. */
export function describeError(error: ErrorInfo, locale: Locale): string {
  const { code, detail = '' } = error;
  const words = locale.words(ERROR_MESSAGES);
  // A turn synced from a newer release may have a code that this one lacks.
  const sentence = withWait(words[code] ?? words.unknown, error, locale);
  // Set apart, so that a server's English keeps its own direction after Arabic or Hebrew.
  const isMixed = detail && /[\u0590-\u08ff]/.test(sentence);
  return `${sentence} ${isMixed ? `\u2068${detail}\u2069` : detail}`.trim();
}

/** The clock time is given too, as the words stay on the page while the wait runs down. */
function withWait(sentence: string, { code, retryAt = 0 }: ErrorInfo, locale: Locale): string {
  const left = retryAt - Date.now();
  const [unit, length] = UNITS.find(([, each]) => left >= 2 * each) ?? [];
  if (!unit || left <= MOMENT) return sentence;
  const words = locale.words(WAIT_STRINGS);
  const wait = new Intl.RelativeTimeFormat(locale.lang).format(Math.round(left / length), unit);
  const time = new Date(retryAt).toLocaleString(locale.lang, {
    ...(left > DAY / 2 && { month: 'short', day: 'numeric' }),
    ...{ hour: 'numeric', minute: '2-digit', timeZoneName: 'short' },
  });
  const causes: Partial<Record<typeof code, string>> = {
    'rate-limited': words.tooManyRequests,
    'server-error': words.cannotAnswerNow,
  };
  return `${causes[code] ?? sentence} ${fill(words.retryLater, { wait, time })}`;
}
