// Reports what each entry point exports, from the declarations that the package ships.
import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { absolute, isOurs } from './declarations.js';

const HIDDEN = ts.ModifierFlags.Private | ts.ModifierFlags.Protected;
const printer = ts.createPrinter();
const print = (node) => printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile());

class Report {
  #printed = new Set();
  #mentioned = new Set();
  #checker;

  constructor(checker) {
    this.#checker = checker;
  }

  entry(name, file) {
    const exported = this.#checker.getExportsOfModule(this.#checker.getSymbolAtLocation(file));
    const repeated = [];
    const declarations = [];
    for (const alias of exported.toSorted(byName)) {
      const symbol = this.#resolve(alias);
      const isTypeOnly =
        ts.isTypeOnlyExportDeclaration(alias.declarations[0]) && symbol.valueDeclaration;
      if (this.#printed.has(symbol)) repeated.push(`\`${alias.name}\``);
      else
        declarations.push(
          `${isTypeOnly ? '// Only the type is exported.\n' : ''}${this.#declare(symbol)}`,
        );
    }
    return [
      `## \`${name}\``,
      ...(repeated.length > 0 ? [`As above: ${repeated.join(', ')}.`] : []),
      ...fence(declarations),
    ];
  }

  /** The types that exports are made of, but that cannot be imported. */
  unexported() {
    const found = [];
    // Printing a type mentions more, which this loop then reaches.
    for (const symbol of this.#mentioned) {
      if (!this.#printed.has(symbol))
        found.push({ name: symbol.name, text: this.#declare(symbol, false) });
    }
    return fence(found.sort(byName).map(({ text }) => text));
  }

  #resolve(symbol) {
    return symbol.flags & ts.SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }

  #declare(symbol, isExported = true) {
    this.#printed.add(symbol);
    if (symbol.flags & ts.SymbolFlags.Class) return this.#class(symbol, isExported);
    return symbol.declarations
      .map((each) => (ts.isVariableDeclaration(each) ? each.parent.parent : each))
      .map((each) => this.#text(each).replace(/^(export )?(declare )?/gm, ''))
      .join('\n');
  }

  /** A class with the public members of its bases, which are themselves no part of the API. */
  #class(symbol, isExported) {
    const checker = this.#checker;
    const [constructor] = checker.getTypeOfSymbol(symbol).getConstructSignatures();
    const members = checker
      .getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol))
      .toSorted(byName)
      .flatMap(({ declarations = [] }) => declarations);
    // A class that is only mentioned cannot be constructed.
    const lines = [(isExported && constructor?.declaration) || [], members]
      .flat()
      .filter((node) => isOurs(node) && ts.isClassLike(node.parent) && isForUsers(node))
      .map((node) => this.#text(node));
    const generics = symbol.valueDeclaration.typeParameters?.map((node) => this.#text(node));
    const name = symbol.name + (generics ? `<${generics.join(', ')}>` : '');
    const heritage = this.#heritage(symbol.valueDeclaration)
      .join(' ')
      .replace(/(?<=implements .*) +implements/g, ',');
    const doc = symbol.valueDeclaration.jsDoc?.at(-1).comment;
    return `${doc ? `/** ${ts.getTextOfJSDocComment(doc)} */\n` : ''}class ${name} ${heritage} {\n${lines.join('\n')}\n}`;
  }

  /** The first base class from outside the package, and the interfaces met on the way there. */
  #heritage({ heritageClauses = [] }) {
    return heritageClauses.flatMap((clause) => {
      const isBase = clause.token === ts.SyntaxKind.ExtendsKeyword;
      const base =
        isBase && this.#checker.getTypeAtLocation(clause.types[0]).symbol.valueDeclaration;
      return base && isOurs(base) ? this.#heritage(base) : this.#text(clause);
    });
  }

  /** Prints a node, and notes which of the package's types it names. */
  #text(node) {
    const visit = (child) => {
      const name = child.typeName ?? child.exprName ?? child.qualifier ?? child.expression;
      const found = name && this.#checker.getSymbolAtLocation(name);
      const symbol = found && this.#resolve(found);
      const isType = symbol && !(symbol.flags & ts.SymbolFlags.TypeParameter);
      if (isType && symbol.declarations?.every(isOurs)) this.#mentioned.add(symbol);
      child.forEachChild(visit);
    };
    visit(node);
    return print(node).replace(/import\(["'][^"']+["']\)\./g, '');
  }
}

function isForUsers(node) {
  const { name } = node;
  if (ts.getCombinedModifierFlags(node) & HIDDEN) return false;
  return !name || (ts.isIdentifier(name) && !name.text.endsWith('Callback'));
}

function byName(a, b) {
  return a.name.localeCompare(b.name, 'en');
}

function fence(declarations) {
  return declarations.length > 0 ? [`\`\`\`ts\n${declarations.join('\n\n')}\n\`\`\``] : [];
}

export function reportApi(program) {
  const { name, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  const report = new Report(program.getTypeChecker());
  const entries = Object.entries(exports).flatMap(([path, { types }]) => {
    if (!types?.startsWith('./dist/lib/')) return [];
    const file = program.getSourceFile(absolute(types));
    if (!file) {
      console.error(`package.json exports ${path}, which has no source.`);
      process.exitCode = 1;
      return [];
    }
    return report.entry(name + path.slice(1), file);
  });
  return [
    '# Exports',
    'Everything that the package exports, generated from its source. `threadkeep/vue` has the exports of `threadkeep` and of `threadkeep/vue/core`.',
    ...entries,
    '## Types that cannot be imported',
    'The exports above are made of these.',
    ...report.unexported(),
  ].join('\n\n');
}
