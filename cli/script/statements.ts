// Bash runs a script and reports its commands by line. This only finds where each line's text ends, in order to show it.

/** One line of a script, with the lines that continue it: after a backslash or a pipe, in quotes, or in a here-document. */
export interface Statement {
  line: number;
  lastLine: number;
  text: string;
  /** As long as `text`, with "_" for whatever is quoted or substituted, and blanks for comments and here-documents. */
  skeleton: string;
  /** False if the text ends within a quote or a here-document. */
  isClosed: boolean;
}

const CLOSERS: Record<string, string> = { "'": "'", "$'": "'", '"': '"', '`': '`', '${': '}' };
const TOKEN = /\\.?|\$['({]|[<>=]\(|<<<|<<-?\s*\\?['"]?[A-Za-z_][\w-]*['"]?|[^]/g;

/** Returns the line's skeleton. `open` holds the quotes and brackets that are still open, innermost last. */
function maskLine(line: string, open: string[], hereDocuments: string[]): string {
  let skeleton = '';
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(line); match; match = tokens.exec(line)) {
    const inner = open.at(-1);
    // Within single quotes nothing is special, and within double quotes an apostrophe is not.
    const isLiteral = inner === "'" || (inner === '"' && !/^(\\|\$[({])/.test(match[0]));
    const token = isLiteral ? match[0].charAt(0) : match[0];
    tokens.lastIndex = match.index + token.length;
    const isCode = inner === undefined || inner.endsWith('(');
    if (isCode && token === '#' && /^$|[\s;]/.test(line.charAt(match.index - 1))) return skeleton.padEnd(line.length);

    if (inner !== undefined && token === (CLOSERS[inner] ?? ')')) open.pop();
    else if (inner === '"' ? /^(\$[({]|`)$/.test(token) : isCode && (token in CLOSERS || /^[$<>=]\($/.test(token)))
      open.push(token);
    else if (inner !== undefined && isCode && token === '(') open.push(token);
    else if (isCode && /^<<[^<]/.test(token)) hereDocuments.push(token.replace(/^<<-?|[\s\\'"]/g, ''));
    const isMasked = inner !== undefined || open.length > 0 || /^\\./.test(token);
    const equals = inner === undefined && token === '=(' ? '=' : '';
    skeleton += isMasked ? equals.padEnd(token.length, '_') : token;
  }
  return skeleton;
}

/** The statement that begins at this index. */
export function statementAt(lines: string[], first: number): Statement {
  const [open, hereDocuments, masked]: [string[], string[], string[]] = [[], [], []];
  let skeleton = '';
  let continues = true;
  let index = first;
  for (; index < lines.length && (continues || open.length > 0 || hereDocuments.length > 0); index++) {
    const line = lines[index] ?? '';
    const isBody = hereDocuments.length > 0 && !masked.at(-1)?.endsWith('\\');
    const mask = isBody ? ' '.repeat(line.length) : maskLine(line, open, hereDocuments);
    if (isBody && line.trim() === hereDocuments[0]) hereDocuments.shift();
    if (mask.trim() !== '' || index === first) continues = /(\\|(\||&&)\s*)$/.test(mask);
    skeleton += `${index === first ? '' : ' '}${mask.replace(/\\$/, ' ')}`;
    masked.push(mask);
  }
  const text = lines.slice(first, index).join('\n');
  return { line: first + 1, lastLine: index, text, skeleton, isClosed: open.length + hereDocuments.length === 0 };
}

/** Blank lines and comments are left out. */
export function statementsIn(source: string): Statement[] {
  const lines = source.split('\n');
  const statements: Statement[] = [];
  for (let index = 0; index < lines.length;) {
    const statement = statementAt(lines, index);
    if (statement.skeleton.trim() !== '') statements.push(statement);
    index = statement.lastLine;
  }
  return statements;
}

/** How many more loops, conditions and groups a statement opens than it closes. */
export function nestingChange({ skeleton }: Statement): number {
  const count = (pattern: RegExp) => skeleton.match(pattern)?.length ?? 0;
  const opened = count(/(?<=(?:^|[;&|()]|\b(?:do|then|else|time))\s*)(?:for|while|until|if|case|\{)(?=\s|$)/g);
  return opened - count(/(?<=(?:^|[;&])\s*)(?:done|fi|esac|\})(?![\w=-])/g);
}

/** The last line of the loop or condition that this statement opens, or else its own. */
export function endOfBlock(statements: Statement[], opener: Statement): number {
  let depth = 0;
  for (const statement of statements.slice(statements.indexOf(opener))) {
    depth += nestingChange(statement);
    if (depth <= 0) return statement.lastLine;
  }
  return Infinity;
}

/** A statement's text, followed by that of the functions that it calls and of the assignments to the variables that it reads. */
export function withDefinitions(statements: Statement[], statement: Statement): string {
  const words = new Set(statement.text.match(/[\w-]+/g));
  const definitions = statements.flatMap((other) => {
    const [, assigned, defined, declared] =
      /^\s*(?:(?:local |export )?(\w+)=|([\w-]+) *\(\)|function +([\w-]+))/.exec(other.text) ?? [];
    if (other === statement || !words.has(assigned ?? defined ?? declared ?? '')) return [];
    const end = assigned ? other.lastLine : endOfBlock(statements, other);
    return statements.filter(({ line }) => line >= other.line && line <= end);
  });
  return [statement, ...definitions].map(({ text }) => text).join('\n');
}
