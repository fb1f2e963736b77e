// An agent at work: a plan, two sub-agents, a report, and a cited answer. It looks nothing up.
import { call } from './call.js';

const wikipedia = (title, snippet) => ({
  type: 'citation',
  title,
  url: `https://en.wikipedia.org/wiki/${title.replaceAll(' ', '_')}`,
  snippet,
});

const SOURCES = [
  wikipedia('Sihwa Lake Tidal Power Station', 'A barrage of 254 MW in South Korea, from 2011.'),
  wikipedia('Rance Tidal Power Station', 'A barrage of 240 MW in Brittany, from 1966.'),
  wikipedia('Mutriku Breakwater Wave Plant', 'A plant of 296 kW in the Basque Country, from 2011.'),
];

const TASKS = ['Look into tides and waves', 'Check the figures', 'Write the report'];

const REPORT = `# Power from the sea

Tides and waves both carry a great deal of energy. Only tides have so far been harnessed at the scale of a power station.

## Working plants

| Plant | Kind | Opened | Capacity |
| --- | --- | --: | --: |
| Sihwa Lake | Tidal barrage | 2011 | 254 MW |
| Rance | Tidal barrage | 1966 | 240 MW |
| Mutriku | Wave | 2011 | 0.3 MW |

## Tides

A barrage holds water back and lets it out through turbines. Its output can be **predicted years ahead**, but few coasts have enough range, and a dam changes its estuary.

## Waves

Waves reach far more coasts. A machine has to earn its keep in ordinary seas and still outlast the worst storm, and no design has yet done both cheaply.

## Verdict

1. Tidal power is proven where the coast suits it.
2. Wave power is still at the stage of small plants.
`;

const plan = (done) => {
  const statusOf = (index) => (index < done ? 'done' : index === done ? 'running' : 'pending');
  const todos = TASKS.map((text, index) => ({ text, status: statusOf(index) }));
  return { type: 'custom', id: 'plan', name: 'plan', data: { todos } };
};

/** A call that the agent's own side runs, and its result. */
function used(name, input, result) {
  const asked = { ...call(name, input), serverRun: true };
  return [asked, { type: 'tool-result', callId: asked.callId, result }];
}

/** All the parts of a sub-agent that searches, reads two pages and sums up. */
function delegated(name, query, pages, summary) {
  const [asked, result] = used(name, { topic: query }, summary);
  const id = `subagent:${asked.callId}`;
  const step = { type: 'step', id, name, subagent: true, parentCallId: asked.callId };
  const work = [
    ...used('search_the_web', { query }, pages),
    ...pages.flatMap((page) => used('read_page', { page }, 'Read.')),
    { type: 'text', id: `${id}/summary`, text: summary },
  ];
  return [
    asked,
    { ...step, status: 'running' },
    ...work.map((part) => ({ ...part, subagentId: id })),
    { ...step, status: 'done' },
    result,
  ];
}

export function* playResearch({ results }) {
  if (results.some((result) => result?.isSaved)) {
    yield plan(TASKS.length);
    yield 'Tidal power is far ahead. The largest plant gives 254 MW [1], and another has run since 1966 [2]. Wave power is still small: the plant at Mutriku gives about 0.3 MW [3]. The report has the comparison.';
    return yield* SOURCES;
  }
  yield { type: 'reasoning', text: 'Tides and waves can be looked into side by side.' };
  yield plan(0);
  const [tides, waves] = [
    delegated('tide_researcher', 'tidal plants', ['Sihwa Lake', 'Rance'], 'Two exceed 200 MW.'),
    delegated('wave_researcher', 'wave plants', ['Mutriku', 'Wave power'], 'All are small so far.'),
  ];
  yield* tides.flatMap((part, index) => [part, waves[index]]);
  yield plan(1);
  yield* used('convert_units', { kilowatts: 296 }, { megawatts: 0.296 });
  yield* used('check_dates', { plants: 3 }, 'They agree.');
  yield* used('compare_plants', { by: 'capacity' }, ['Sihwa Lake', 'Rance', 'Mutriku']);
  yield plan(2);
  yield call('write_report', { title: 'Power from the sea', content: REPORT });
}
