// npm run faults:runs -- --kills 50 [--pgbouncer]
import { parseArgs } from 'node:util';
import { runCampaign } from './campaign.js';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '50' }, pgbouncer: { type: 'boolean' } },
});
if (!/^[1-9]\d*$/.test(values.kills)) throw new Error('--kills must be a whole number above zero.');
const { counts, faults } = await runCampaign(Number(values.kills), { isPooled: values.pgbouncer });
for (const [name, count] of Object.entries(counts)) console.log(`${name}: ${count}`);
for (const [name, found] of Object.entries(faults))
  console.log(`${name}: ${found.length}`, ...found);
process.exit(Object.values(faults).flat().length > 0 ? 1 : 0);
