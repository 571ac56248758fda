// Reads declarations and their doc comments from the TypeScript source.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parsers } from 'prettier/plugins/typescript';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export class SourceFile {
  /** `path` is relative to the repository's root. */
  constructor(path) {
    this.path = path;
    this.text = readFileSync(join(ROOT, path), 'utf8');
    ({ body: this.statements, comments: this.comments } = parsers.typescript.parse(this.text, { filepath: path }));
  }

  textOf({ range }) {
    return this.text.slice(...range);
  }

  /** The doc comment just before a node: its paragraphs, and the code after `@example`. Both may be undefined. */
  docOf({ range: [start] }) {
    const comment = this.comments.findLast(({ range }) => range[1] <= start);
    const isAdjacent =
      comment?.value.startsWith('*') && /^\s*(export\s+)?$/.test(this.text.slice(comment.range[1], start));
    if (!isAdjacent) return {};
    const [text, example] = comment.value.replace(/^ *\* ?/gm, '').split('@example\n');
    return { text: text.trim(), example: example?.trimEnd() };
  }

  /** The declaration that a name stands for in this file, and the file that holds it. */
  find(name) {
    for (const statement of this.statements) {
      const declared = statement.declaration ?? statement;
      const node = (declared.declarations ?? [declared]).find(({ id }) => id?.name === name);
      if (node) return { file: this, node };
      const specifier = statement.specifiers?.find(({ local }) => local.name === name);
      if (specifier?.imported) return this.importedBy(statement).find(specifier.imported.name);
    }
    throw new Error(`${this.path} does not declare or import ${name}.`);
  }

  /** Of a file that only re-exports: each name, with its declaration. */
  reExports() {
    return this.statements.flatMap((statement) => {
      const file = this.importedBy(statement);
      if (statement.type === 'ExportAllDeclaration') return file.reExports();
      return statement.specifiers.map(({ local, exported }) => ({ name: exported.name, ...file.find(local.name) }));
    });
  }

  /** The properties of an object type, inherited ones last. Any other type has none. */
  propertiesOf(type) {
    const own = (members) => members.map((member) => ({ name: member.key.name, ...this.docOf(member) }));
    if (type.type === 'TSTypeLiteral') return own(type.members);
    if (type.type === 'TSIntersectionType') return type.types.flatMap((part) => this.propertiesOf(part));
    if (type.type === 'TSInterfaceDeclaration')
      return [...own(type.body.body), ...type.extends.flatMap((parent) => this.propertiesOf(parent))];
    const name = (type.typeName ?? type.expression)?.name;
    if (!name) return [];
    const { file, node } = this.find(name);
    return file.propertiesOf(node.typeAnnotation ?? node);
  }

  importedBy({ source }) {
    return new SourceFile(join(dirname(this.path), source.value.replace(/\.js$/, '.ts')));
  }
}
