// What a long tool loop and a chat full of pictures cost, apart from sending their requests.
import { callTools, sendPictures } from '../../conversation/long-runs.js';
import { cpuTime, medians, row } from '../measuring.js';

const LIMIT = 12;

async function rowsOf(name, run, counts) {
  const reads = [];
  const cost = (count, at) => () => cpuTime(async () => (reads[at] = await run(count)));
  const times = await medians(counts.map(cost), 3);
  return [row(`${name}: CPU`, times, 'ms', LIMIT), row(`${name}: reads`, reads, 'reads', LIMIT)];
}

export default async function () {
  return [
    ...(await rowsOf('30 and 300 tool calls of 50 kB', (n) => callTools(n, 50_000), [30, 300])),
    ...(await rowsOf('20 and 200 pictures of 100 kB', (n) => sendPictures(n, 100_000), [20, 200])),
  ];
}
