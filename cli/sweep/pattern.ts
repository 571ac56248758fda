/** Matches a piece of text, in which `*` stands for anything, or else a regular expression. Letter case is ignored. */
export function matcherFor(pattern: string): (text: string) => boolean {
  const forms = [new RegExp(wildcards(pattern), 'i')];
  try {
    forms.push(new RegExp(pattern, 'i'));
  } catch {
    // It is plain text, such as "rules[".
  }
  return (text) => forms.some((form) => form.test(text));
}

/** Whether the whole of `text` is `pattern`, in which `*` stands for anything. */
export function matchesWhole(pattern: string, text: string): boolean {
  return new RegExp(`^${wildcards(pattern)}$`).test(text);
}

function wildcards(pattern: string): string {
  return pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*');
}
