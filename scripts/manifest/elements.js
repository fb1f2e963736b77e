// Builds the custom elements manifest from the elements' source and JSDoc.
import { readdirSync, readFileSync } from 'node:fs';
import { create, ts } from '@custom-elements-manifest/analyzer';
import { litPlugin } from '@custom-elements-manifest/analyzer/src/features/framework-plugins/lit/lit.js';
import { absolute } from './declarations.js';
import { settingsPlugin } from './settings.js';

const SOURCE = 'src/elements';

const parse = (path) =>
  ts.createSourceFile(
    path,
    readFileSync(path, 'utf8').replaceAll('\r\n', '\n'),
    ts.ScriptTarget.ES2022,
    true,
  );

function parseElements() {
  return readdirSync(SOURCE, { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => `${SOURCE}/${file.replaceAll('\\', '/')}`)
    .sort()
    .map(parse);
}

const isPublic = ({ name, privacy = 'public', static: isStatic }) =>
  privacy === 'public' && !isStatic && !/^[#[]/.test(name) && !name.endsWith('Callback');

/** The analyzer reads syntax alone. The compiler adds inferred types and inherited comments. */
function complete({ name, tagName, members = [], attributes = [] }, program) {
  const checker = program.getTypeChecker();
  const entry = program.getSourceFile(absolute(`dist/lib/entries/${tagName}.d.ts`));
  const symbol = checker.tryGetMemberInModuleExports(name, checker.getSymbolAtLocation(entry));
  const type = checker.getDeclaredTypeOfSymbol(checker.getAliasedSymbol(symbol));
  for (const item of [...members, ...attributes]) {
    const property = type.getProperty(item.fieldName ?? item.name);
    if (!property) continue;
    // What a read-only field is made from is no default.
    if (item.readonly) delete item.default;
    item.description ??= ts.displayPartsToString(property.getDocumentationComment(checker));
    if (item.kind !== 'method')
      item.type ??= { text: checker.typeToString(checker.getTypeOfSymbol(property)) };
  }
}

/** Users meet an element through its entry point, so its base classes are left unnamed. */
function toModule({ superclass, ...element }) {
  const path = `dist/lib/entries/${element.tagName}.js`;
  const declaration = { name: element.name, module: path };
  // An element renders its own slots, not those of its base.
  element.slots &&= element.slots.filter(({ inheritedFrom }) => !inheritedFrom);
  for (const [key, items] of Object.entries(element)) {
    if (!Array.isArray(items)) continue;
    element[key] = items.filter(isPublic);
    for (const item of items) delete item.inheritedFrom;
  }
  // The analyzer takes the first argument of any event's constructor for its name.
  element.events &&= element.events.filter(({ description }) => description);
  return {
    kind: 'javascript-module',
    path,
    declarations: [
      {
        ...element,
        superclass: superclass.package ? superclass : { name: 'LitElement', package: 'lit' },
      },
    ],
    exports: [
      { kind: 'js', name: element.name, declaration },
      { kind: 'custom-element-definition', name: element.tagName, declaration },
    ],
  };
}

export function describeElements(program) {
  const plugins = [...litPlugin(), settingsPlugin(parse('src/conversation/settings.ts'))];
  const { schemaVersion, modules } = create({ modules: parseElements(), plugins });
  const elements = modules
    .flatMap(({ declarations }) => declarations)
    .filter(({ tagName }) => tagName);
  for (const element of elements) complete(element, program);
  return { schemaVersion, modules: elements.map(toModule) };
}
