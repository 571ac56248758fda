function sharedLines(one: string[], other: string[]): number {
  const index = one.findIndex((line, at) => line !== other[at]);
  return index < 0 ? one.length : index;
}

/**
 * Takes our edit, from `before` to `ours`, out of a text that someone else has edited since. That is safe only while the
 * lines that we wrote, and one line on either side, are as we left them and occur once. Otherwise it returns undefined.
 *
 * @example textWithout('a\nb\nc\nd', 'a\nBAD\nc\nd', 'a\nBAD\nc\ntheirs') // 'a\nb\nc\ntheirs'
 */
export function textWithout(before: string, ours: string, current: string): string | undefined {
  const [old, edited] = [before.split('\n'), ours.split('\n')];
  const head = sharedLines(old, edited);
  const tail = sharedLines(old.slice(head).toReversed(), edited.slice(head).toReversed());
  const hasOwnLines = edited.length > head + tail;
  // Lines that we removed from either end leave too little to go by.
  if (hasOwnLines ? head + tail === 0 : head === 0 || tail === 0) return undefined;
  const passageIn = (lines: string[]) =>
    `\n${lines.slice(Math.max(0, head - 1), lines.length - Math.max(0, tail - 1)).join('\n')}\n`;
  const removed = old.slice(head, old.length - tail).join('\n');
  if (!hasOwnLines && current.includes(removed)) return undefined;
  const [text, passage] = [`\n${current}\n`, passageIn(edited)];
  const at = text.indexOf(passage);
  if (at < 0 || at !== text.lastIndexOf(passage)) return undefined;
  return (text.slice(0, at) + passageIn(old) + text.slice(at + passage.length)).slice(1, -1);
}
