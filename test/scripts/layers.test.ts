import { expect } from 'chai';
import { ESLint } from 'eslint';
import ts from 'typescript-eslint';

describe('the lint of imports', function () {
  this.timeout(30_000);
  const eslint = new ESLint({ overrideConfig: ts.configs.disableTypeChecked });

  async function isRefused(folder, code) {
    const [{ messages }] = await eslint.lintText(code, { filePath: `src/${folder}/planted.ts` });
    expect(messages.filter(({ fatal }) => fatal)).to.eql([]);
    return messages.some(({ ruleId }) => ruleId === 'no-restricted-syntax');
  }

  const formsOf = (path) => [
    `import '${path}';`,
    `import type { A } from '${path}';`,
    `export * from '${path}';`,
    `void import('${path}');`,
    `export type A = import('${path}').A;`,
  ];

  const BELOW_CORE = 'storage agent worker remote protocols owners conversation upload core';
  const CASES = {
    'elements/message-list': {
      refused: BELOW_CORE.split(' ').map((folder) => `../../${folder}/a.js`),
      allowed: ['../../core.js', '../../model/a.js', '../../markdown/a.js', '../transcript/a.js'],
    },
    conversation: {
      refused: [
        '../owners/local.js',
        '../owners/history/owner.js',
        '../upload/a.js',
        '../mcp/a.js',
        '../core.js',
      ],
      allowed: ['../owners/owner.js', '../owners/choose.js', '../storage/a.js'],
    },
    storage: { refused: ['../owners/a.js', '../agent/a.js'], allowed: ['../model/a.js'] },
  };

  for (const [folder, { refused, allowed }] of Object.entries(CASES)) {
    it(`keeps src/${folder} to its side of the seams`, async () => {
      for (const code of refused.flatMap(formsOf))
        expect(await isRefused(folder, code), code).to.equal(true);
      for (const code of allowed.flatMap(formsOf))
        expect(await isRefused(folder, code), code).to.equal(false);
    });
  }

  it('refuses an export that can change', async () => {
    expect(await isRefused('model', 'export let count = 0;')).to.equal(true);
  });
});
