import { plain } from '../base/text.js';

/** HTML or SVG that is safe to emit as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

const ESCAPES: Record<string, string> = { '<': '&lt;<!---->', '&': '&amp;<!---->', '>': '&gt;' };

/**
 * Text for the body of an element. Prow embeds a page in `<iframe srcdoc>` without escaping ampersands, so entities
 * are decoded once more than they should be. The empty comment keeps the resulting `<` or `&` from starting anything.
 * That cannot work in an attribute or in the page's title: put only our own words and numbers there, or a `tooltip`.
 */
export function escapeText(text: string): string {
  return plain(text).replace(/[<&>]/g, (char) => ESCAPES[char] ?? '');
}

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join('');
  if (typeof content === 'number') return String(Math.round(content * 100) / 100);
  return content ? escapeText(content) : '';
}

const LOOKALIKES: Record<string, string> = { '"': '”', '&': '＆', '<': '‹', '>': '›' };

/** A `title` attribute with any text. No entity is safe there, so what would need one becomes a lookalike. */
export function tooltip(text: string): Markup {
  return new Markup(` title="${plain(text).replace(/["&<>]/g, (char) => LOOKALIKES[char] ?? '')}"`);
}

/** A template in which every interpolated string is escaped. */
export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + render(contents[index])).join(''));
}
