import js from '@eslint/js';
import lit from 'eslint-plugin-lit';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder of `src` imports only from rows above its own. `core` is the folder and `core.ts`.
const LAYERS = [
  ['model'],
  ['schema'],
  ['transcript', 'guard', 'protocols', 'markdown'],
  ['storage', 'converters'],
  ['agent', 'remote'],
  ['worker'],
  ['frame'],
  ['conversation', 'owners', 'upload'],
  ['core'],
  ['elements', 'hooks'],
  ['server', 'mcp', 'launcher', 'testing'],
  ['entries'],
];

/** These share a row and still import one another. `scripts/circles.js` keeps that one-way by file. */
const PEERS = ['conversation', 'owners', 'upload'];

/** Refuses any kind of import whose path, after its `../`, begins as `pattern` does. */
const refuse = (pattern, message) => ({
  selector: `[source.value=/^(\\.\\.\\x2F)+(${pattern.replaceAll('/', '\\x2F')})/]`,
  message,
});

const SEAMS = {
  elements: [
    refuse(
      '(storage|agent|worker|remote|protocols|converters|guard|owners|conversation|upload|core)/',
      'An element reaches the conversation layer and what is below it only through src/core.ts.',
    ),
  ],
  conversation: [
    refuse(
      'owners/(?!(owner|choose|late)\\.js$)|upload/',
      'Only choose.ts and late.ts in src/owners know the owners and the features.',
    ),
  ],
};

// In the script tag's build, a chunk gets a copy of each export's value.
const NO_CHANGING_EXPORT = {
  selector: 'ExportNamedDeclaration > VariableDeclaration[kind!="const"]',
  message: 'Export a constant or a function.',
};

const oneWayImports = LAYERS.flatMap((row, index) =>
  row.map((folder) => {
    const allowed = PEERS.includes(folder) ? PEERS : [folder];
    const banned = LAYERS.slice(index)
      .flat()
      .filter((other) => !allowed.includes(other));
    const layers = refuse(
      `(${banned.join('|')})/${banned.includes('core') ? '|core\\.js$' : ''}`,
      `src/${folder} may import only from the layers above it.`,
    );
    return {
      files: [`src/${folder}/**`],
      rules: {
        'no-restricted-syntax': ['error', layers, ...(SEAMS[folder] ?? []), NO_CHANGING_EXPORT],
      },
    };
  }),
);

export default defineConfig(
  { ignores: ['**/dist', '**/.{angular,next,nuxt,output}', '**/next-env.d.ts', '**/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node, ...globals.mocha } } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['src/**'],
    extends: [ts.configs.recommended],
    rules: {
      // Chai asserts with property access.
      '@typescript-eslint/no-unused-expressions': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked, lit.configs['flat/recommended']],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // Lit binds template listeners to their host.
      '@typescript-eslint/unbound-method': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  oneWayImports,
);
