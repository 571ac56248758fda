const cell = (text) => text.replace(/\s*\n\s*/g, ' ').replaceAll('|', '\\|');

export function table(headings, rows) {
  return [headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

export const code = (text) => `\`${text}\``;

export const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;

export const paragraphs = (...parts) => parts.filter(Boolean).join('\n\n');

/** A help text, such as "print JSON", as a sentence. */
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
