// Fails if modules import one another in a circle. Type imports and `import()` count.
// It checks `src`, or the folder that it is given.
import { join, relative, resolve } from 'node:path';
import ts from 'typescript';
import { root } from './run.js';

const folder = resolve(process.argv[2] ?? join(root, 'src'));
const OPTIONS = { moduleResolution: ts.ModuleResolutionKind.Bundler };

const files = ts.sys.readDirectory(folder, ['.ts']);
if (files.length === 0) throw new Error(`${folder} holds no TypeScript files.`);

/** The files that a file names in any kind of import or export. */
function importsOf(file) {
  const names = [];
  const visit = (node) => {
    const isCall =
      ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;
    const name = isCall
      ? node.arguments[0]
      : ts.isImportTypeNode(node)
        ? node.argument.literal
        : node.moduleSpecifier;
    if (name && ts.isStringLiteralLike(name) && name.text.startsWith('.')) names.push(name.text);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, ts.sys.readFile(file), ts.ScriptTarget.Latest));
  return names.flatMap(
    (name) =>
      ts.resolveModuleName(name, file, OPTIONS, ts.sys).resolvedModule?.resolvedFileName ?? [],
  );
}

const imports = new Map(files.map((file) => [file, importsOf(file)]));

/** The shortest chain of imports that leads from a file back to it. */
function circleThrough(start) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    for (const next of imports.get(file) ?? []) {
      if (next === start) return chain;
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
  return undefined;
}

const reported = new Set();
for (const file of files) {
  const circle = !reported.has(file) && circleThrough(file);
  if (!circle) continue;
  for (const each of circle) reported.add(each);
  const names = [...circle, file].map((each) => relative(folder, each));
  console.error(`A circle of imports: ${names.join(' → ')}`);
  process.exitCode = 1;
}
