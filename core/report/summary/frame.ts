import type { Verdict } from '../../base/verdict.js';
import { Markup, markup, type Content } from '../markup.js';
import { DEFINITIONS } from '../timeline/style.js';
import { VERDICT_WORDS } from '../wording.js';
import { fileLinks, type FileLink } from './links.js';
import { factList, SIGNS } from './parts.js';
import { STYLE } from './style.js';

/** The top of a page. `facts` and `notices` are pairs of a term and its text. */
export interface Banner {
  kind: 'Run' | 'Sweep' | 'Comparison' | 'Trend' | 'Check';
  verdict: Verdict;
  /** In place of the verdict's own. It must be words of ours. */
  name?: string;
  tally: string;
  reason: Content;
  meaning: string | false;
  facts: string[][];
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

/** One page with no script, which reads the same on its own and inside Prow. `style` adds to that of all pages. */
export function pageOf(banner: Banner, body: Content, style?: Markup): string {
  const {
    kind,
    verdict,
    name = VERDICT_WORDS[verdict].name,
    tally,
    reason,
    meaning,
    facts,
    notices,
    command,
    files = [],
  } = banner;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>${kind}: ${name} · ocp-recovery</title><meta name="generator" content="ocp-recovery"><link rel="icon" href="data:,"><style>${STYLE}${style}</style>${IN_PROW}</head>
<body><svg class="shapes" width="0" height="0" aria-hidden="true">${DEFINITIONS}</svg><main id="top">
<header class="card v-${verdict}"><div class="banner">
<p class="dim">${kind} · OpenShift control-plane recovery</p>
<h1>${SIGNS[verdict]} ${name} <small>${tally}</small></h1>
<p class="lead">${reason}</p>${meaning && markup`<p>${meaning}</p>`}</div>
${factList(facts)}
${notices.map(([term, text]) => markup`<p class="notice"><b>${term}:</b> ${text}</p>`)}
${command && markup`<p class="notice repeat"><b>To repeat it:</b> <code>${command}</code></p>`}${fileLinks(files)}
</header>
${body}
</main></body></html>
`.source;
}
