import { markup, type Content, type Markup } from '../markup.js';
import type { ScenarioResult } from '../results.js';

type Failure = NonNullable<ScenarioResult['failure']>;

function sourceFrame({ file, line, firstLine, lines }: NonNullable<Failure['source']>): Markup {
  const numbered = lines.map(
    (text, index) =>
      markup`<span class="line${firstLine + index === line && ' marked'}" data-sign="${firstLine + index}">${text}\n</span>`,
  );
  return markup`<h3>Where it went wrong: <code>${file}:${line}</code></h3><pre class="frame v-failed">${numbered}</pre>`;
}

/** The lines of `text`, with `sign` before each that `other` has fewer of. */
function markedLines(text: string, other: string | undefined, sign: string): Markup[] {
  const unmatched = other?.split('\n');
  return text
    .trimEnd()
    .split('\n')
    .map((line) => {
      const index = unmatched?.indexOf(line);
      if (index !== undefined && index >= 0) unmatched?.splice(index, 1);
      return markup`<span class="line${index === -1 && ' marked'}" data-sign="${index === -1 && sign}">${line}\n</span>`;
    });
}

function beforeAndAfter({ name, before, after }: NonNullable<Failure['object']>): Markup {
  const side = (heading: string, text: string | undefined, other: string | undefined, sign: string) =>
    markup`<div><p class="dim">${heading}</p>${
      text === undefined
        ? markup`<p class="frame over">It did not exist.</p>`
        : markup`<pre class="frame v-inconclusive">${markedLines(text, other, sign)}</pre>`
    }</div>`;
  return markup`<h3>The object, redacted: <code>${name}</code></h3>
<div class="pair">${side('Before the fault', before, after, '−')}${side('At the verdict', after, before, '+')}</div>`;
}

/** The source at the line that failed, and the object that did not recover. */
export function failureDetails({ failure }: ScenarioResult): Content {
  return [failure?.source && sourceFrame(failure.source), failure?.object && beforeAndAfter(failure.object)];
}
