import { minifyTemplateLiterals } from 'rollup-plugin-minify-template-literals';
import { defineConfig, type Plugin, type UserConfig } from 'vite';

/** In the bundle, the worker is one folder above the chunk that looks for it, and is not copied. */
const workerBesideBundle: Plugin = {
  name: 'worker-beside-bundle',
  enforce: 'pre',
  transform: (code, id) =>
    id.endsWith('/src/worker/location.ts')
      ? code.replace("'../../threadkeep-worker.js'", "/* @vite-ignore */ '../threadkeep-worker.js'")
      : undefined,
};

const shared = { target: 'es2022', emptyOutDir: false, reportCompressedSize: false };

const page: UserConfig = {
  plugins: [workerBesideBundle, minifyTemplateLiterals({ include: 'src/{elements,markdown}/**' })],
  build: {
    ...shared,
    license: { fileName: 'licenses.md' },
    lib: { entry: { threadkeep: 'src/entries/bundle.ts' }, formats: ['es'] },
    rolldownOptions: {
      output: {
        minify: true,
        comments: false,
        hashCharacters: 'hex',
        chunkFileNames: 'chunks/[name]-[hash].js',
        // One chunk for all that loads at once. The entry only re-exports it, so a page that
        // names the entry by two URLs still gets one copy of the kit.
        codeSplitting: { groups: [{ name: 'kit', tags: ['$initial'] }] },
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
  launcher,
  loader: classicScript('src/entries/loader-script.ts', 'threadkeep-loader.js'),
};

export default defineConfig(({ mode }) => BUILDS[mode] ?? page);
