import { build } from 'vite';
import { root } from '../../scripts/run.js';

/** One script for a test's page, with each framework's development checks on. */
export async function bundlePage(entry) {
  const [{ output }] = await build({
    ...{ root, configFile: false, logLevel: 'error' },
    define: {
      'process.env.NODE_ENV': '"development"',
      __VUE_OPTIONS_API__: false,
      __VUE_PROD_DEVTOOLS__: false,
      __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: false,
    },
    build: {
      ...{ write: false, minify: false },
      lib: { entry, formats: ['es'] },
      rolldownOptions: { output: { codeSplitting: false } },
    },
  });
  return output[0].code;
}
