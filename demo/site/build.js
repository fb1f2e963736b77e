import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { buildManual } from '../manual/build.js';

export const SITE_DIR = fileURLToPath(new URL('../dist', import.meta.url));

/** Bundles this folder with the built package, and adds the manual, as files that work under any path. */
export async function buildSite() {
  await build({
    configFile: false,
    root: fileURLToPath(new URL('.', import.meta.url)),
    base: './',
    logLevel: 'warn',
    build: {
      outDir: SITE_DIR,
      emptyOutDir: true,
      target: 'es2022',
      reportCompressedSize: false,
      rolldownOptions: {
        input: ['index.html', 'shop.html'].map((page) =>
          fileURLToPath(new URL(page, import.meta.url)),
        ),
        output: {
          codeSplitting: {
            groups: [{ name: 'kit', tags: ['$initial'], test: /node_modules|dist/ }],
          },
        },
      },
    },
    // A worker's URL is its identity, so it must not change with each release.
    worker: { rolldownOptions: { output: { entryFileNames: 'scripted-worker.js' } } },
  });
  await buildManual(join(SITE_DIR, 'manual'));
}
