import { fileURLToPath } from 'node:url';
import { format, PEERS } from './figures.js';
import { MEASURES } from './measures/index.js';
import { Visit } from './visit.js';

/** Generous, since only a hang should stop Threadkeep or the floor. */
const OWN_TIME_LIMIT_S = 90;
const CLEAN_UP_S = 5;
const LATE = Symbol('late');

export const seriesKey = (throttle, subject, variant = '') => `${throttle}× ${subject} ${variant}`;

async function within(seconds, promise) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000, LATE)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Adds one run to `series`, or ends the series with `timedOut` or `error`. */
async function runOnce(series, measure, visit, variant, seconds) {
  try {
    const figures = await within(seconds, measure.run(visit, variant));
    if (figures === LATE) {
      const soFar = await within(CLEAN_UP_S, visit.soFar?.());
      series.timedOut = { seconds, soFar: soFar === LATE ? undefined : soFar };
      return `timed out after ${seconds} s`;
    }
    visit.checkErrors();
    series.runs.push(figures);
    return Object.entries(figures)
      .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${format(value)}`))
      .join(', ');
  } catch (error) {
    series.error = error.message.split('\n')[0];
    return `failed: ${error.message}`;
  } finally {
    const closed = await within(CLEAN_UP_S, visit.close()).catch(() => LATE);
    if (closed === LATE || !visit.lab.browser.connected) await visit.lab.crash();
  }
}

/** Takes every run of a measure. Subjects take turns, so that a busy moment falls on them all. */
export async function sample(lab, name, options) {
  const measure = MEASURES[name];
  const { subjects: usual = ['threadkeep'], others = usual, variants = [undefined] } = measure;
  const subjects = options.subjects?.filter((subject) => others.includes(subject)) ?? usual;
  const throttles = options.throttles.filter((rate) => rate === 1 || measure.isThrottled);
  const pairs = variants
    .flatMap((variant) => subjects.map((subject) => [variant, subject]))
    .filter(([variant, subject]) => measure.fits?.(subject, variant) ?? true);
  const all = {};
  for (const throttle of throttles) {
    for (let run = 0; run < options.runs; run++) {
      for (const [variant, subject] of pairs) {
        const key = seriesKey(throttle, subject, variant);
        const { timedOut } = all[seriesKey(1, subject, variant)] ?? {};
        const series = (all[key] ??= { runs: [], timedOut });
        if (series.timedOut || series.error) continue;

        const file = `dist/${[name, subject, variant, throttle].filter(Boolean).join('-')}.json`;
        const traceFile = options.profile && fileURLToPath(new URL(file, import.meta.url));
        const visit = new Visit(lab, subject, { throttle, pace: options.pace, traceFile });
        const seconds = PEERS.includes(subject)
          ? options.timeout + (measure.extraSeconds ?? 0)
          : (measure.timeLimit ?? OWN_TIME_LIMIT_S);
        const start = Date.now();
        const outcome = await runOnce(series, measure, visit, variant, seconds);
        console.error(
          `${name} ${key.trim()} (${format((Date.now() - start) / 1000)} s): ${outcome}`,
        );
      }
    }
  }
  return all;
}
