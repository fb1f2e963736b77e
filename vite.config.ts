import { minifyTemplateLiterals } from 'rollup-plugin-minify-template-literals';
import { defineConfig, type Plugin, type UserConfig } from 'vite';
import { helpersInline, oneKit, sideBySide } from './scripts/bundle-plugins.js';

/** In the bundle, the worker is beside the script that looks for it, and is not copied. */
const workerBesideBundle: Plugin = {
  name: 'worker-beside-bundle',
  enforce: 'pre',
  transform: (code, id) =>
    id.endsWith('/src/worker/location.ts')
      ? code.replace("'../../threadkeep-worker.js'", "/* @vite-ignore */ './threadkeep-worker.js'")
      : undefined,
};

/**
 * The chunks, by what a visitor does. Each has the modules that match, and all that they import
 * which neither `threadkeep.js` nor an earlier chunk has. A language is a chunk of its own.
 */
const CHUNKS = {
  thread: /src\/conversation\/thread-code/,
  markdown: /src\/elements\/transcript\/prose/,
  commands:
    /src\/(owners\/in-page|conversation\/input-checks|storage\/schemas|schema\/|model\/|transcript\/(?!citations)|storage\/repository\/(names|unsynced|policies))/,
  blocks: /src\/elements\/(message-list\/|shared\/)/,
  numbering: /src\/transcript\/citations/,
  citations: /src\/elements\/citations\//,
  artifacts: /src\/elements\/artifacts\//,
  timeline: /src\/elements\/timeline\//,
  composer: /src\/elements\/message-input\//,
  form: /src\/elements\/(agent-form-boundary|form-message-input)\//,
  policy: /src\/(storage\/policy\/|conversation\/policies|owners\/history\/open-turn-copy)/,
  threads: /src\/(storage\/repository\/operations|elements\/thread-list\/)/,
  transfer: /src\/storage\/transfer\//,
  transport: /src\/protocols\/transport|eventsource-parser/,
  engine: /src\/owners\/browser\/page-engine/,
  history: /src\/(owners\/history|converters)\//,
  sync: /src\/owners\/(sync-link|server\/)/,
};

const groups = [
  { name: 'threadkeep', tags: ['$initial' as const] },
  ...Object.entries(CHUNKS).map(([name, test]) => ({ name, test })),
];

const shared = { target: 'es2022', emptyOutDir: false, reportCompressedSize: false };

const page: UserConfig = {
  plugins: [
    workerBesideBundle,
    minifyTemplateLiterals({ include: 'src/{elements,markdown}/**' }),
    sideBySide(),
    oneKit(),
    helpersInline(),
  ],
  build: {
    ...shared,
    license: { fileName: 'licenses.md' },
    lib: { entry: { threadkeep: 'src/entries/index.ts' }, formats: ['es'] },
    rolldownOptions: {
      preserveEntrySignatures: 'allow-extension',
      output: {
        minify: true,
        comments: false,
        hashCharacters: 'hex',
        chunkFileNames: 'chunks/[name]-[hash].js',
        codeSplitting: { groups },
      },
    },
  },
};

const classicScript = (entry: string, fileName: string): UserConfig => ({
  build: {
    ...shared,
    lib: { entry, formats: ['iife'], name: 'threadkeep', fileName: () => fileName },
  },
});

const launcher: UserConfig = {
  plugins: [minifyTemplateLiterals()],
  build: {
    ...shared,
    lib: { entry: { 'threadkeep-launcher': 'src/entries/launcher-script.ts' }, formats: ['es'] },
    rolldownOptions: { output: { minify: true, comments: false } },
  },
};

const BUILDS: Record<string, UserConfig> = {
  worker: classicScript('src/entries/worker-script.ts', 'threadkeep-worker.js'),
  frame: classicScript('src/entries/frame-script.ts', 'threadkeep-frame-library.js'),
  launcher,
  loader: classicScript('src/entries/loader-script.ts', 'threadkeep-loader.js'),
};

export default defineConfig(({ mode }) => BUILDS[mode] ?? page);
