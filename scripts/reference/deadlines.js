// The generated section of docs/deadlines.md.
import { code, table } from './markdown.js';
import { SourceFile } from './source.js';

export function deadlineSections() {
  const { file, node } = new SourceFile('core/openshift/deadlines.ts').find('TABLE');
  // The table stands inside "as const satisfies …".
  const rows = node.init.expression.expression.properties.map((property) => {
    const { text } = file.docOf(property);
    if (!text) throw new Error(`The deadline ${property.key.name} in ${file.path} needs a doc comment.`);
    return [code(property.key.name), ...property.value.elements.map(({ value }) => value), text];
  });
  return { deadlines: table(['Name', 'Cluster', 'Lab', 'Meaning, and the reason for the value'], rows) };
}
