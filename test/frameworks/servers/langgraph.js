// LangGraph's packages are in test/backends, so its development server runs in a folder there.
import { spawn } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const backends = join(import.meta.dirname, '../../backends');
const cwd = join(backends, '.data/frameworks');
rmSync(cwd, { recursive: true, force: true });
for (const name of ['langgraph-graphs.js', 'shop.js'])
  cpSync(join(import.meta.dirname, name), join(cwd, name));
const graphs = Object.fromEntries(
  ['agent', 'steps'].map((name) => [name, `./langgraph-graphs.js:${name}`]),
);
writeFileSync(join(cwd, 'langgraph.json'), JSON.stringify({ node_version: '20', graphs }));
writeFileSync(join(cwd, 'package.json'), '{"type":"module"}');

const args = ['--no-browser', '--no-reload', '--host', '127.0.0.1', '--port', process.env.PORT];
spawn(join(backends, 'node_modules/.bin/langgraphjs'), ['dev', ...args], { cwd, stdio: 'inherit' });
