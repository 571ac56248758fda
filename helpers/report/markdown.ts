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
