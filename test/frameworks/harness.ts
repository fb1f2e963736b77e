import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { freePort } from '../backends/support.js';
import { Shell } from '../e2e/support/shell.js';
import { SCRIPT } from '../e2e/support/site.js';
import { useStage } from '../e2e/support/stage.js';
import { until } from '../support/builders.js';
import { ScriptedModel } from './model.js';
import { AFTER_STOP, SCENARIOS } from './scenarios.js';

const read = (path) => readFileSync(join(root, path), 'utf8');
const GUIDE = read('docs/agent-frameworks.md');
const PINNED = ['backends', 'frameworks'].flatMap((folder) =>
  Object.entries(JSON.parse(read(`test/${folder}/package.json`)).dependencies).map(
    ([name, version]) => `\`${name}\` ${version}`,
  ),
);

const NO_TELEMETRY = {
  DO_NOT_TRACK: '1',
  COPILOTKIT_TELEMETRY_DISABLED: 'true',
  LANGGRAPH_CLI_NO_ANALYTICS: '1',
  LANGSMITH_TRACING: 'false',
  MASTRA_TELEMETRY_DISABLED: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
};

const PAGE_TOOL = `<script type="module">
  const execute = () => ((globalThis.located = (globalThis.located ?? 0) + 1), 'Lisbon');
  const parameters = { type: 'object', properties: {} };
  document.querySelector('agent-chat').tools = [
    { name: 'locate', description: 'Finds the visitor.', parameters, execute },
  ];
</script>`;

/** The code of one language under a heading of the guide. */
function codeUnder(heading, language) {
  const section = GUIDE.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? '';
  const blocks = section.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'));
  return [...blocks].map(([, code]) => code);
}

/** It gets no more of this process's environment than PATH, so no real key or tracing applies. */
async function startServer(file, env) {
  const node = process.env.THREADKEEP_NODE_22 ?? process.execPath;
  if (node === process.execPath && parseInt(process.versions.node) < 22)
    throw new Error('The frameworks need Node 22. Set THREADKEEP_NODE_22 to its path.');
  const PORT = await freePort();
  const child = spawn(node, [file], {
    cwd: join(root, 'test/frameworks/servers'),
    env: { PATH: process.env.PATH, PORT, ...NO_TELEMETRY, ...env },
    detached: true,
  });
  const server = {
    port: PORT,
    log: '',
    async close() {
      if (!child.pid || child.exitCode !== null) return;
      // With its whole group, since it may have started a program of its own.
      process.kill(-child.pid, 'SIGKILL');
      await once(child, 'exit');
    },
  };
  child.on('error', (error) => (server.log += error.message));
  for (const output of [child.stdout, child.stderr])
    output.on('data', (chunk) => (server.log += chunk));
  const isUp = () => fetch(`http://127.0.0.1:${PORT}/`).catch(() => child.exitCode !== null);
  if ((await until(isUp, 50_000).catch(() => true)) !== true) return server;
  await server.close();
  throw new Error(`${file} did not start:\n${server.log}`);
}

/**
 * Runs every scenario against a framework, on the page that the guide gives for it.
 *
 * @param name Its row and its heading in the guide, whose `localhost:PORT` stands for the server.
 * @param options.server A file in `servers`, which listens on `PORT`. It finds the model at
 *   `OPENAI_BASE_URL`, and has the tools `track` and `refund` of `shop.js`. `refund` needs approval.
 * @param options.source The file that the guide quotes, if that is another.
 * @param options.env More of its environment.
 * @param options.cannot Why it cannot do a scenario, by name. The guide must say "No" for just those.
 * @param options.more Adds tests. It gets `it(title, scenario)`, which runs them as the table's are.
 */
export function describeFramework(
  name,
  { server: file, source: quoted = file, env = {}, cannot = {}, more = undefined },
) {
  describe(name, () => {
    const model = new ScriptedModel();
    const stage = useStage();
    let server;
    before(async () => {
      await model.start();
      const { origin } = model;
      const addresses = { OPENAI_BASE_URL: `${origin}/v1`, SHOP_URL: `${origin}/shop` };
      server = await startServer(file, { ...addresses, OPENAI_API_KEY: 'none', ...env });
    });
    after(() => Promise.all([server?.close(), model.close()]));

    it('is set up as the guide says, in under 15 lines, and has its row there', () => {
      const squeeze = (code) => code.replace(/\s+/g, ' ');
      const source = squeeze(read(`test/frameworks/servers/${quoted}`));
      for (const code of codeUnder(name, 'js')) expect(source).to.include(squeeze(code).trim());
      const lines = codeUnder(name, '(?:html|js)').join('').trim().split('\n');
      expect(lines.length).to.be.below(15);

      const row = GUIDE.split('\n').find((line) => line.startsWith(`| [${name}]`));
      const [, , versions, ...cells] = row.split('|').map((cell) => cell.trim());
      expect(PINNED).to.include.members(versions.split(', '));
      expect(cells.slice(0, -1)).to.eql(
        Object.keys(SCENARIOS).map((title) => (cannot[title] ? 'No' : 'Yes')),
      );
    });

    const itRuns = (title, scenario) =>
      it(title, async () => {
        model.reset();
        server.log = '';
        const page = codeUnder(name, 'html')
          .join('')
          .replaceAll(/localhost:\d+/g, `127.0.0.1:${server.port}`);
        const chat = await Shell.open(stage, SCRIPT + page + PAGE_TOOL);
        try {
          const effects = await scenario(chat, model);
          expect(model.effects.toSorted(), 'side effects').to.eql(effects);
        } catch (error) {
          const heard = model.requests.map(({ lines }) => lines.join(' | ')).join('\n');
          console.error(`\n${name}, ${title}. The model heard:\n${heard}\n${server.log}`);
          throw error;
        }
      });
    for (const [title, scenario] of Object.entries({ ...SCENARIOS, ...AFTER_STOP })) {
      if (cannot[title]) it.skip(`${title}: ${cannot[title]}`);
      else itRuns(title, scenario);
    }
    more?.(itRuns);
  });
}
