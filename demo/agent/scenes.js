// What the scripted agent can show. A scene yields the parts of one model call; a string is text.
import { call } from './call.js';
import { picture } from './picture.js';
import { playResearch } from './research.js';
import { isShop, playShop } from './shop-scenes.js';
import { HELP, MARKDOWN, SOURCES, STORY, THOUGHT } from './texts.js';

/** A scripted fault: `rate-limited`, `server-error` or `cut-short`. */
export class Fault extends Error {
  constructor(code, message, retryAfter) {
    super(message);
    Object.assign(this, { code, retryAfter });
  }
}

/** Each has the `label` of its chip, a `prompt` that plays it, and the tools that it `needs`. */
export const SCENES = [
  {
    label: 'A long reply',
    prompt: 'Tell me a long story',
    isSuggested: true,
    keywords: /\b(story|long|reload)\b/i,
    play: () => [STORY],
  },
  {
    label: 'An agent at work',
    prompt: 'Research power from the sea',
    isSuggested: true,
    keywords: /\b(research|report|sub-?agents?)\b/i,
    needs: ['write_report'],
    play: playResearch,
  },
  {
    label: 'Markdown and maths',
    prompt: 'Show me Markdown, code and maths',
    isSuggested: true,
    keywords: /\b(markdown|code|maths?)\b/i,
    play: () => [MARKDOWN],
  },
  {
    label: 'Reasoning',
    prompt: 'Solve a riddle, with your reasoning',
    keywords: /\b(reason(ing)?|think|riddle)\b/i,
    play: () => [
      { type: 'reasoning', text: THOUGHT },
      'A bat and a ball cost $1.10, and the bat costs a dollar more than the ball. The ball costs **5 cents**. Open the reasoning above to see why.',
    ],
  },
  {
    label: 'Citations',
    prompt: 'How does this work? Cite your sources',
    keywords: /\b(cite|citations?|sources?)\b/i,
    play: () => [
      'A service worker makes the request, so it outlives the page. It writes the reply to IndexedDB, where every tab can read it. A Web Lock admits one reply at a time.',
      ...SOURCES.map(([title, url]) => ({ type: 'citation', title, url })),
    ],
  },
  {
    label: 'An image',
    prompt: 'Draw me an image',
    keywords: /\b(image|picture|draw)\b/i,
    play: () => [
      'Here are some hills at dusk. The image is stored with the reply, so it is still here after a reload.',
      { type: 'data', name: 'hills.png', blob: picture() },
    ],
  },
  {
    label: 'A tool with progress',
    prompt: 'Count the primes below 100,000',
    keywords: /\b(primes?|progress|tools?)\b/i,
    needs: ['count_primes'],
    play: ({ results: [count] }) =>
      count
        ? [`There are **${count.primes}** primes below 100,000. The tool really counted them.`]
        : ['I will have a tool count them.', call('count_primes', { below: 100_000 })],
  },
  {
    label: 'Parallel calls in a loop',
    prompt: 'Plan a trip to Lisbon or Porto',
    isSuggested: true,
    keywords: /\b(trip|parallel|loop)\b/i,
    needs: ['get_weather', 'find_train'],
    *play({ results: [first, second, train] }) {
      if (train) {
        yield `Take the **${train.leaves}** to **${train.to}**. That took three model calls and three tool calls, on sample data.`;
      } else if (second) {
        const { city } = first.degrees > second.degrees ? first : second;
        yield `${city} is warmer. Now for a train.`;
        yield call('find_train', { to: city });
      } else {
        yield 'I will check both cities at once.';
        yield* ['Lisbon', 'Porto'].map((city) => call('get_weather', { city }));
      }
    },
  },
  {
    label: 'An approval',
    prompt: 'Book a table for two',
    isSuggested: true,
    keywords: /\b(book|approv(e|al))\b/i,
    needs: ['book_table'],
    play: ({ results: [booking] }) =>
      booking
        ? [`Your reference is **${booking.reference}**. Nothing was really booked.`]
        : [
            'This needs your approval. Reload first if you like: the request will wait.',
            call('book_table', { people: 2, time: '19:30' }),
          ],
  },
  {
    label: 'A tool’s own card',
    prompt: 'What is the weather in Kyoto?',
    keywords: /\bweather\b/i,
    needs: ['get_weather'],
    play: ({ results: [weather] }) =>
      weather
        ? [`The sample data says ${weather.degrees} °C. A page can draw any tool in its own way.`]
        : [call('get_weather', { city: 'Kyoto' })],
  },
  {
    label: 'A custom block',
    prompt: 'Work through a checklist',
    keywords: /\b(checklist|custom|block)\b/i,
    *play() {
      const steps = ['Add the script tag', 'Name your endpoint', 'Reload mid-reply'];
      yield 'A reply can carry your own data, and update it in place. It shows where the page has a renderer for it.';
      for (let done = 0; done <= steps.length; done++) {
        yield { type: 'custom', id: 'checklist', name: 'checklist', data: { steps, done } };
      }
    },
  },
  {
    label: 'A greeting',
    prompt: 'Add a greeting from someone else',
    keywords: /\b(greet(ing)?|human)\b/i,
    play: () => [
      'A page can add messages that no model wrote, with `appendMessages`. The demo’s front page does so now.',
      { type: 'custom', id: 'greeting', name: 'greeting', data: null },
    ],
  },
  {
    label: 'A rate limit',
    prompt: 'Hit a rate limit',
    keywords: /\b(rate.limit|429)\b/i,
    *play({ isFirstTry }) {
      if (isFirstTry()) throw new Fault('rate-limited', 'This limit is scripted.', 3);
      yield 'I refused the first request and asked for a pause. The chat waited, and tried again by itself.';
    },
  },
  {
    label: 'An error',
    prompt: 'Fail with an error',
    keywords: /\b(error|fail)\b/i,
    *play({ isFirstTry }) {
      yield 'Let me look that up. ';
      if (isFirstTry()) throw new Fault('server-error', 'This error is scripted: Retry will work.');
      yield 'This time it worked, and your question was not doubled.';
    },
  },
  {
    label: 'A cut stream',
    prompt: 'Cut the stream short',
    keywords: /\b(cut|interrupt)\b/i,
    *play({ isFirstTry }) {
      yield 'When a connection drops in the middle of a sentence, what had arrived is kept, and ';
      if (isFirstTry()) throw new Fault('cut-short', 'This cut is scripted: Retry will work.');
      yield 'Retry gets you the rest.';
    },
  },
];

function acknowledge(files) {
  // In a code span, a name cannot be taken for Markdown.
  const lines = files.map(
    ({ name, blob }) =>
      `- \`${(name || blob.type || 'file').replace(/[`\r\n]/g, ' ')}\`, ${blob.size.toLocaleString('en')} bytes`,
  );
  return `I received:\n\n${lines.join('\n')}\n\nA script cannot read files, but they are kept with your message.`;
}

/** The parts that answer a question, given what its tool calls have returned so far. */
export function play(cue) {
  if (cue.files.length > 0) return [acknowledge(cue.files)];
  if (isShop(cue)) return playShop(cue);
  const scene = SCENES.find(({ keywords }) => keywords.test(cue.text));
  if (!scene) return [HELP];
  if (scene.needs?.some((name) => !cue.toolNames.includes(name))) {
    return ['That takes a tool which this page does not offer. Try it on the demo’s front page.'];
  }
  if (cue.hasFailedCall) return ['The call was rejected or did not finish, so I have left it.'];
  return scene.play(cue);
}
