import { expect } from 'chai';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { root } from '../../scripts/run.js';
import {
  install,
  ownPackage,
  projects,
  readJson,
  run,
  SLOW,
  tarball,
  writeFiles,
} from './support.js';

const ENTRIES = Object.entries(ownPackage.exports)
  .filter(([, target]) => target.types)
  .map(([path]) => `threadkeep${path.slice(1)}`);
const ELEMENTS = readJson(root, 'custom-elements.json').modules.flatMap(
  ({ declarations }) => declarations,
);
const TAGS = ELEMENTS.map(({ tagName }) => tagName);
/** The elements that render others. */
const MADE_OF = {
  'agent-chat': ['agent-boundary', 'message-input', 'message-list', 'thread-list'],
  'agent-form-boundary': ['form-message-input'],
};
const MCP_PEERS = ['@modelcontextprotocol/client', '@modelcontextprotocol/ext-apps'];
const FRAMEWORKS = ['react', 'vue'];
const SERVER_CODE =
  /\/(src|lib)\/server\/|node_modules\/(pg|@hono|@lit-labs\/ssr)\/|^node:|browser-external/;

/** Bundles without writing. Gives every module that was read, and whether any calls `import()`. */
async function modulesOf(config) {
  const modules = [];
  let isLazy = false;
  const watcher = {
    name: 'list-modules',
    moduleParsed({ id, dynamicallyImportedIds }) {
      modules.push(id);
      isLazy ||= dynamicallyImportedIds.length > 0;
    },
  };
  await build({
    ...config,
    logLevel: 'silent',
    plugins: [watcher],
    build: { ...config.build, write: false, minify: false },
  });
  expect(modules.join()).to.match(/\/(src|lib)\/model\//);
  return { modules, isLazy };
}

describe('the packed package', function () {
  this.timeout(SLOW);
  let project;
  const inNode = (code) => run(project, process.execPath, '--input-type=module', '--eval', code);
  const bundle = (entry) => {
    writeFiles(project, { 'entry.js': `export * from '${entry}';` });
    return modulesOf({ root: project, build: { lib: { entry: 'entry.js', formats: ['es'] } } });
  };
  before(async () => {
    project = await projects.tarball();
  });

  it('passes publint', async () => {
    await run(root, 'npx', 'publint', '--strict', await tarball());
  });

  it('has types for every entry, as ES modules', async () => {
    await run(
      root,
      'npx',
      'attw',
      await tarball(),
      '--profile',
      'esm-only',
      '--entrypoints',
      ...ENTRIES,
    );
  });

  it('holds every file that it names, and an entry for every element', () => {
    const { exports, customElements } = ownPackage;
    const targets = Object.values(exports).flatMap((to) => (to.types ? Object.values(to) : to));
    const isMissing = (file) => !existsSync(join(project, 'node_modules/threadkeep', file));
    expect([customElements, ...targets].filter(isMissing)).to.eql([]);
    expect(ENTRIES).to.include.members(TAGS.map((tag) => `threadkeep/${tag}`));
  });

  it('installs none of its optional peers', () => {
    expect(
      ['pg', 'react', 'vue', ...MCP_PEERS].filter((peer) =>
        existsSync(join(project, 'node_modules', peer)),
      ),
    ).to.eql([]);
  });

  for (const entry of ENTRIES) {
    describe(entry, () => {
      const [, name, part] = entry.split('/');
      if (FRAMEWORKS.includes(name) && !part) {
        before(() => install(project, `${name}@${ownPackage.devDependencies[name]}`));
      }

      if (name === 'mcp') {
        const pinned = MCP_PEERS.map((peer) => `${peer}@${ownPackage.devDependencies[peer]}`);
        before(() => install(project, ...pinned));
      }

      it('imports in Node, and lets the process end', async () => {
        const output = await inNode(`
          console.log(Object.keys(await import('${entry}')).length);
          setTimeout(() => { throw new Error('Kept alive.'); }, 5000).unref();`);
        expect(Number(output)).to.be.above(0);
      });

      if (entry === 'threadkeep/server') return;

      it('brings a browser no server code, and no element that it does not need', async () => {
        const { modules, isLazy } = await bundle(entry);
        expect(modules.filter((id) => SERVER_CODE.test(id))).to.eql([]);
        const tags = TAGS.filter((tag) => modules.some((id) => id.endsWith(`/${tag}.js`)));
        if (entry.endsWith('/core') || name === 'worker')
          expect(modules.join()).not.to.match(/\/@?lit\/|\/elements\//);
        else if (name === 'mcp' || name === 'testing') expect(tags).to.eql([]);
        else
          expect(tags).to.have.members(
            TAGS.includes(name) ? [name, ...(MADE_OF[name] ?? [])] : TAGS,
          );
        const isUsed = (peer) => modules.some((id) => id.includes(`/node_modules/${peer}/`));
        expect(FRAMEWORKS.filter(isUsed)).to.eql(FRAMEWORKS.filter((peer) => peer === name));
        expect(MCP_PEERS.filter(isUsed)).to.eql(name === 'mcp' ? MCP_PEERS : []);
        if (name === 'worker') expect(isLazy, 'reaches import()').to.equal(false);
      });
    });
  }

  for (const mode of ['page', 'worker']) {
    it(`has no server code in the ${mode}'s bundle`, async () => {
      const { modules } = await modulesOf({ root, mode });
      expect(modules.filter((id) => SERVER_CODE.test(id))).to.eql([]);
    });
  }

  // A suite of its own runs after those above, which install the frameworks.
  describe('with both frameworks', () => {
    it('gives Vue all of the main entry, and each framework one hook by both of its names', async () => {
      const output = await inNode(`
      const load = (...entries) => Promise.all(entries.map((entry) => import('threadkeep' + entry)));
      const [main, vue, vueCore] = await load('', '/vue', '/vue/core');
      const [react, reactCore] = await load('/react', '/react/core');
      const missing = (all, part) => Object.keys(part).filter((name) => all[name] !== part[name]);
      console.log(JSON.stringify([missing(vue, main), missing(vue, vueCore), missing(react, reactCore)]));`);
      expect(JSON.parse(output)).to.eql([[], [], []]);
    });
  });

  it('has a React component and a Vue type for each element and event', () => {
    const read = (file) => readFileSync(join(project, 'node_modules/threadkeep', file), 'utf8');
    const events = ELEMENTS.flatMap(({ events = [] }) => events.map(({ name }) => name));
    const names = [...TAGS, ...events.filter((name) => name.startsWith('threadkeep-'))];
    for (const file of ['dist/lib/entries/react.js', 'types/vue.d.ts']) {
      expect(
        names.filter((name) => !read(file).includes(`'${name}'`)),
        file,
      ).to.eql([]);
    }
  });

  it('describes and types everything in its manifest', () => {
    const gaps = ELEMENTS.flatMap((element) =>
      Object.values(element)
        .filter(Array.isArray)
        .flat()
        .filter(({ kind, description, type }) => !description || (kind === 'field' && !type))
        .map(({ name }) => `${element.tagName} ${name}`),
    );
    expect(gaps).to.eql([]);
  });
});
