import type { Verdict } from '../../base/verdict.js';
import { markup, type Content } from '../markup.js';
import { VERDICT_WORDS } from '../wording.js';
import { SIGNS } from './parts.js';
import { STYLE } from './style.js';

/** The top of a page. `facts` and `notices` are pairs of a term and its text. */
export interface Banner {
  verdict: Verdict;
  tally: string;
  reason: string;
  meaning: string | false;
  facts: string[][];
  notices: string[][];
}

/** One page with no script, which reads the same on its own and inside Prow. */
export function pageOf({ verdict, tally, reason, meaning, facts, notices }: Banner, body: Content): string {
  const { name } = VERDICT_WORDS[verdict];
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Control-plane recovery: ${name}</title><link rel="icon" href="data:,"><style>${STYLE}</style></head>
<body><main>
<header class="card v-${verdict}"><div class="banner">
<p class="dim">OpenShift control-plane recovery</p>
<h1>${SIGNS[verdict]} ${name} <small>${tally}</small></h1>
<p class="lead">${reason}</p>${meaning && markup`<p>${meaning}</p>`}</div>
<dl class="facts">${facts.map(([term, value]) => markup`<div><dt>${term}</dt><dd>${value}</dd></div>`)}</dl>
${notices.map(([term, text]) => markup`<p class="notice"><b>${term}:</b> ${text}</p>`)}
</header>
${body}
</main></body></html>
`.source;
}
