// Steps of the script tag's build that save round trips. None changes what a module does.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { parseAst } from 'vite';

const fileOf = (specifier, importer) => posix.join(posix.dirname(importer.fileName), specifier);
const isHelpers = (chunk) => chunk.name === 'rolldown-runtime';

/**
 * Copies the bundler's few lines of helpers into each chunk that uses them. As a file they would
 * take one of the six connections that HTTP/1.1 allows.
 */
export function helpersInline() {
  return {
    name: 'helpers-inline',
    generateBundle(_, bundle) {
      const helpers = Object.values(bundle).find(isHelpers);
      if (!helpers) return;
      const exports = parseAst(helpers.code).body.at(-1);
      const value = `(()=>{${helpers.code.slice(0, exports.start)}return{${exportedFields(exports)}}})()`;
      for (const chunk of Object.values(bundle)) {
        if (chunk.imports?.includes(helpers.fileName))
          chunk.code = takeFrom(
            value,
            chunk.code,
            (source) => fileOf(source, chunk) === helpers.fileName,
          );
      }
      delete bundle[helpers.fileName];
    },
  };
}

/**
 * Has each `import()` ask at once for all that its chunk imports. A browser would otherwise learn
 * of those only when the chunk has arrived.
 */
export function sideBySide() {
  return {
    name: 'side-by-side',
    renderChunk(code, chunk, _, { chunks }) {
      return code.replace(/\bimport\("(\.[^"]+)"\)/g, (call, specifier) => {
        const files = new Set([fileOf(specifier, chunk)]);
        for (const file of files)
          for (const next of chunks[file].imports)
            if (!chunks[next].isEntry && !isHelpers(chunks[next])) files.add(next);
        if (files.size === 1) return call;
        const from = posix.dirname(chunk.fileName);
        const calls = [...files].map((file) => `import("./${posix.relative(from, file)}")`);
        return `Promise.all([${calls}]).then(([module]) => module)`;
      });
    },
  };
}

/**
 * Keeps the entry's exports under a global symbol, from which the chunks take them. A chunk that
 * imported `threadkeep.js` would start a second kit on a page that had named `threadkeep.js?v=2`.
 * The symbol is made of the sources' hash, so one release never takes another's code.
 */
export function oneKit() {
  let kit;
  return {
    name: 'one-kit',
    buildEnd() {
      const sources = [...this.getModuleIds()].sort().map((id) => this.getModuleInfo(id).code);
      const hash = createHash('sha256').update(sources.join()).digest('hex').slice(0, 16);
      kit = `globalThis[Symbol.for("threadkeep.kit.${hash}")]`;
    },
    renderChunk(code, chunk, _, { chunks }) {
      if (chunk.isEntry) {
        const exports = parseAst(code).body.at(-1);
        if (chunk.imports.length > 0) this.error(`The entry waits for ${chunk.imports}.`);
        const names = publicNames(chunk);
        return `export const { ${names} } = ${kit} ??= (() => {
          ${code.slice(0, exports.start)}
          return { ${exportedFields(exports)} };
        })();`;
      }
      return takeFrom(kit, code, (source) => chunks[fileOf(source, chunk)].isEntry);
    },
  };
}

const exportedFields = ({ specifiers }) =>
  specifiers.map((each) => `${each.exported.name}:${each.local.name}`);

/** Has code take from the expression `value` what it imported from one source. */
function takeFrom(value, code, isSource) {
  const node = parseAst(code).body.find(
    ({ type, source }) => type === 'ImportDeclaration' && isSource(source.value),
  );
  if (!node) return code;
  const fields = node.specifiers.map((each) => `${each.imported.name}:${each.local.name}`);
  return `${code.slice(0, node.start)}const{${fields}}=${value};${code.slice(node.end)}`;
}

/** The bundler gives names of one or two characters to what only the chunks share. */
const publicNames = (entry) => entry.exports.filter((name) => name.length > 2);
