// The functions that the demo offers to the model. They use no DOM, so the form page runs them too.
import { pause } from './pace.js';

const PROGRESS_STEPS = 5;
const MAX_PRIME_LIMIT = 5_000_000;
const SKIES = ['Sunny', 'Light cloud', 'Showers', 'Breezy'];

const takes = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const string = { type: 'string' };
const integer = { type: 'integer' };

function isPrime(number) {
  for (let factor = 2; factor * factor <= number; factor++) if (number % factor === 0) return false;
  return number > 1;
}

/** The same number for the same words, for sample data. */
const seedOf = (words) => [...String(words)].reduce((sum, char) => sum + char.codePointAt(0), 0);

export const tools = [
  {
    name: 'count_primes',
    description: 'Counts the prime numbers below a limit.',
    parameters: takes({ below: integer }),
    async execute({ below }, { report, signal }) {
      if (!(below <= MAX_PRIME_LIMIT)) throw new Error(`The limit is ${MAX_PRIME_LIMIT}.`);
      let primes = 0;
      for (let step = 1, number = 2; step <= PROGRESS_STEPS; step++) {
        for (; number < (below * step) / PROGRESS_STEPS; number++) if (isPrime(number)) primes++;
        report(`${(100 * step) / PROGRESS_STEPS}% checked, ${primes} found`);
        await pause(500, signal);
      }
      return { primes };
    },
  },
  {
    name: 'get_weather',
    description: 'Gives made-up sample weather for a city.',
    parameters: takes({ city: string }),
    async execute({ city }, { signal }) {
      await pause(900, signal);
      const seed = seedOf(city);
      return { city, degrees: 12 + (seed % 14), sky: SKIES[seed % SKIES.length] };
    },
  },
  {
    name: 'find_train',
    description: 'Gives a made-up sample train to a city.',
    parameters: takes({ to: string }),
    async execute({ to }, { signal }) {
      await pause(700, signal);
      return { to, leaves: `09:${10 + (seedOf(to) % 50)}` };
    },
  },
  {
    name: 'write_report',
    description: 'Shows a report in Markdown beside the chat.',
    parameters: takes({ title: string, content: string }),
    execute: () => ({ isSaved: true }),
  },
  {
    name: 'book_table',
    description: 'Pretends to book a restaurant table. Nothing is really booked.',
    parameters: takes({ people: integer, time: string }),
    needsApproval: true,
    execute: ({ people, time }) => ({ people, time, reference: `DEMO-${seedOf(people + time)}` }),
  },
];
