/** Text that must occur, or a regular expression. */
export type Pattern = string | RegExp;

/** Without a pattern, anything matches. `search` keeps no state from call to call, which `test` may. */
export function matches(text: string, pattern: Pattern = ''): boolean {
  return typeof pattern === 'string' ? text.includes(pattern) : text.search(pattern) !== -1;
}

export function describePattern(pattern: Pattern): string {
  return typeof pattern === 'string' ? JSON.stringify(pattern) : String(pattern);
}
