// The CPU that a call's arguments cost as they stream: decoding, reducing, and joining in batches.
import { pushJoined } from '../../src/transcript/batch.js';
import { ArrivingCalls } from '../../src/protocols/decoding.js';
import { reduceTurn } from '../../src/transcript/reducer.js';

const PIECE = 'Some words,\\nmore. ';
const SHAPES = {
  'A document': ['{"title":"Report","content":"', PIECE],
  'A list': ['{"rows":[', '{"text":"Some words"},'],
};

function cpuMs([opening, piece], count) {
  const before = process.cpuUsage();
  const calls = new ArrivingCalls();
  const draft = { callId: 'c', name: 'write', json: opening };
  let turn = reduceTurn({ output: [] }, { contents: [calls.begin(draft)] });
  const batch = [];
  for (let index = 1; index <= count; index++) {
    const update = { contents: calls.add(draft, piece) };
    turn = reduceTurn(turn, update);
    pushJoined(batch, update);
    if (index % 10 === 0) JSON.stringify(batch.splice(0));
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

for (const [name, shape] of Object.entries(SHAPES)) {
  const best = (count) => Math.min(...Array.from({ length: 7 }, () => cpuMs(shape, count)));
  const [many, few] = [best(10_000), best(1000)];
  const times = (many / few).toFixed(1);
  console.log(
    `${name}: 1,000 deltas ${few.toFixed(1)} ms, 10,000 ${many.toFixed(1)} ms, ${times}×`,
  );
}
