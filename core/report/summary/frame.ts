import type { Verdict } from '../../base/verdict.js';
import { Markup, markup, type Content } from '../markup.js';
import { DEFINITIONS } from '../timeline/style.js';
import { VERDICT_WORDS } from '../wording.js';
import { fileLinks, type FileLink } from './links.js';
import { factList, folded, SIGNS } from './parts.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';

/** The top of a page. `facts` and `notices` are pairs of a term and its text. */
export interface Banner {
  kind: 'Run' | 'Sweep' | 'Comparison' | 'Trend' | 'Check';
  verdict: Verdict;
  /** In place of the verdict's own. It must be words of ours. */
  name?: string;
  /** Beside the verdict. */
  tally?: string;
  /** Below the verdict. */
  reason?: Content;
  meaning?: string | false;
  facts: string[][];
  /** The chief facts on one line, under which all of them are then folded. */
  gist?: string;
  notices: string[][];
  /** The command that repeats it. */
  command?: string | undefined;
  files?: FileLink[];
}

/**
 * A comment, except in Prow, which puts the page into `<iframe srcdoc>` and thereby decodes the entity that ends it.
 * There a link within the page needs this base, and one to a file beside it leads nowhere.
 */
const IN_PROW = new Markup(
  '<!-- --&gt;<base href="about:srcdoc"><style>nav.files{display:none}a.file{color:inherit;text-decoration:none;pointer-events:none}</style><!-- -->',
);

function header(banner: Banner, name: string): Markup {
  const { kind, verdict, tally, reason, meaning, facts, gist, notices, command, files = [] } = banner;
  const about = [
    factList(facts),
    command &&
      markup`<p class="repeat"><span class="dim">To repeat it:</span> <code class="copyable">${command}</code></p>`,
  ];
  return markup`<header class="card v-${verdict}"><div class="banner">
<p class="kind dim">${kind} · ocp-recovery</p><h1>${SIGNS[verdict]} ${name} <small>${tally}</small></h1>
${reason && markup`<p class="lead">${reason}</p>`}${meaning && markup`<p>${meaning}</p>`}</div>
${(facts.length > 0 || files.length > 0) && markup`<div class="about">${gist ? folded(gist, about) : about}${fileLinks(files)}</div>`}
${notices.map(([term, text]) => markup`<p class="notice"><b>${term}:</b> ${text}</p>`)}
</header>`;
}

/** One page that makes no request, and reads the same on its own and inside Prow. `style` adds to that of all pages. */
export function pageOf(banner: Banner, body: Content, style?: Markup): string {
  const { kind, verdict, name = VERDICT_WORDS[verdict].name } = banner;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>${kind}: ${name} · ocp-recovery</title><meta name="generator" content="ocp-recovery"><link rel="icon" href="data:,"><style>${STYLE}${style}</style>${IN_PROW}</head>
<body><svg class="shapes" width="0" height="0" aria-hidden="true">${DEFINITIONS}</svg><main id="top">
${header(banner, name)}
${body}
</main>${SCRIPT}</body></html>
`.source;
}
