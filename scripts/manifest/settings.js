// The boundary's properties come from a table at run time, where the analyzer cannot see them.
import { ts } from '@custom-elements-manifest/analyzer';

/** Each row of `SETTINGS` as a field of the manifest. */
function fieldsIn(file) {
  const table = file.statements
    .flatMap((statement) => statement.declarationList?.declarations ?? [])
    .find(({ name }) => name.getText() === 'SETTINGS');
  return table.initializer.properties.map(({ name: { text: name }, initializer, jsDoc }) => {
    const row = initializer.arguments[0]?.properties ?? [];
    const kind = row.find((each) => each.name.text === 'attribute')?.initializer.text;
    const [value] = initializer.typeArguments;
    const type = ts.isFunctionTypeNode(value) ? `(${value.getText()})` : value.getText();
    return {
      kind: 'field',
      name,
      privacy: 'public',
      type: { text: kind === 'flag' ? type : `${type} | undefined` },
      description: jsDoc?.[0].comment,
      default: kind === 'flag' ? 'false' : undefined,
      attribute: kind && name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
    };
  });
}

function addSettings(element, file) {
  for (const row of fieldsIn(file)) {
    // A setting with accessors of its own keeps their type and comment.
    const own = element.members.find(({ name }) => name === row.name);
    if (own) Object.assign(own, { privacy: row.privacy, attribute: row.attribute });
    else element.members.push(row);
    const { name, type, description, default: value, attribute } = own ?? row;
    if (attribute)
      element.attributes.push({
        name: attribute,
        type,
        description,
        default: value,
        fieldName: name,
      });
  }
}

/** Runs before inheritance is worked out, so that `<agent-chat>` gets the settings too. */
export const settingsPlugin = (file) => ({
  name: 'settings',
  analyzePhase({ node, moduleDoc }) {
    if (!ts.isClassDeclaration(node)) return;
    const element = moduleDoc.declarations.find(({ name }) => name === node.name?.text);
    if (!element?.members) return;
    // An abstract member would pass its privacy on to the one that implements it.
    const abstract = node.members
      .filter(({ modifiers }) =>
        modifiers?.some(({ kind }) => kind === ts.SyntaxKind.AbstractKeyword),
      )
      .map(({ name }) => name.getText());
    element.members = element.members.filter(({ name }) => name && !abstract.includes(name));
    element.attributes &&= element.attributes.filter(({ name }) => name);
    if (element.name === 'AgentBoundary') addSettings(element, file);
  },
});
