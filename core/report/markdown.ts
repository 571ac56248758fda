import { plain } from '../base/text.js';

/** What Markdown, or GitHub on top of it, would turn into formatting, a link, a mention or a formula. */
const ACTIVE = /[\\`*_[\]<>&|~$#@]|:\/\/|www\./i;

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

/**
 * Text for the middle of a line. Active words go in code spans rather than behind backslashes, which would litter a
 * bug tracker that shows Markdown as it is.
 */
export function inline(text: string): string {
  const words = plain(text).trim().split(/\s+/);
  return words
    .map((word) => {
      if (!ACTIVE.test(word)) return word;
      const [fence, pad] = [fenceFor(word, 1), word.includes('`') ? ' ' : ''];
      return `${fence}${pad}${word}${pad}${fence}`;
    })
    .join(' ');
}

export function codeBlock(language: 'sh' | 'text', text: string): string {
  const fence = fenceFor(text, 3);
  // Even a careless script that picks out the commands must not take quoted output for the start of one.
  const body = language === 'text' ? plain(text).replace(/^(?= {0,3}```)/gm, '    ') : plain(text);
  return `${fence}${language}\n${body.replace(/\n+$/, '')}\n${fence}`;
}

export type Block = string | false | undefined;

/** Every item starts with a word of ours, so that the cluster's text never starts a line. */
export function items(pairs: [name: string, value: Block][]): string {
  return pairs.flatMap(([name, value]) => (value ? [`- ${name}: ${inline(value)}`] : [])).join('\n');
}

/** Nothing at all when it would be empty. */
export function part(heading: string, ...blocks: Block[]): Block[] {
  return blocks.some(Boolean) ? [`### ${heading}`, ...blocks] : [];
}

export function joined(blocks: Block[]): string {
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
