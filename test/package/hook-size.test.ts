import { expect } from 'chai';
import { gzipSync } from 'node:zlib';
import { projects, SLOW, viteOf, writeFiles } from './support.js';

/** Gzipped bytes that a page with only the hook may load at first. */
const BUDGET = 30_000;

describe('an app that imports only useConversation', function () {
  this.timeout(SLOW);

  /** What Vite's production build loads at first, without the framework itself. */
  async function firstLoadOf(entry) {
    const root = await projects.tarball();
    writeFiles(root, {
      'hook.js': `import { useConversation } from '${entry}'; globalThis.hook = useConversation;`,
    });
    const rolldownOptions = { input: 'hook.js', external: ['react', 'vue'] };
    const vite = await viteOf(root);
    const { output } = await vite.build({
      ...{ root, logLevel: 'silent' },
      build: { write: false, rolldownOptions },
    });
    const loaded = new Set(output.filter(({ isEntry }) => isEntry));
    for (const { imports } of loaded)
      for (const chunk of output) if (imports.includes(chunk.fileName)) loaded.add(chunk);
    const codes = [...loaded].map(({ code }) => code);
    const bytes = codes.reduce((sum, code) => sum + gzipSync(code, { level: 9 }).length, 0);
    console.log(`${entry}: ${(bytes / 1000).toFixed(1)} kB gzipped`);
    return { bytes, definesElements: codes.join().includes('customElements.define') };
  }

  for (const framework of ['react', 'vue']) {
    it(`gets the elements from threadkeep/${framework}, and none from its core`, async () => {
      const whole = await firstLoadOf(`threadkeep/${framework}`);
      const core = await firstLoadOf(`threadkeep/${framework}/core`);
      expect([whole.definesElements, core.definesElements]).to.eql([true, false]);
      expect(core.bytes).to.be.below(BUDGET);
    });
  }
});
