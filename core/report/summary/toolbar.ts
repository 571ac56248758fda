import { VERDICTS, type Verdict } from '../../base/verdict.js';
import { markup, Markup, type Content } from '../markup.js';
import { VERDICT_WORDS } from '../wording.js';
import { SIGNS } from './parts.js';

/** The filter by verdict is radio buttons and these rules, so it needs no script. */
export const TOOLBAR_STYLE = new Markup(`
.toolbar{display:flex;flex-wrap:wrap;align-items:center;gap:6px;padding:8px 0;margin:-8px 0 2px;background:var(--page)}
.toolbar label{position:relative;cursor:pointer;padding:4px 10px;border:1px solid var(--line);border-radius:6px;background:var(--card);color:var(--ink,var(--text));font-weight:600;white-space:nowrap}
.toolbar label:has(:checked){background:var(--wash,var(--blue-wash));border-color:var(--ink,var(--link))}
.toolbar label:has(:focus-visible){outline:2px solid var(--link)}
.toolbar label input{position:absolute;inset:0;width:100%;height:100%;margin:0;opacity:0;cursor:pointer}
.toolbar [type=search]{flex:1 1 220px;font:inherit;padding:4px 10px;border:1px solid var(--rule);border-radius:6px;background:var(--card);color:var(--text)}
[data-verdicts][hidden]{display:none!important}
${VERDICTS.map((verdict) => `main:has([value=${verdict}]:checked) [data-verdicts]:not([data-verdicts~=${verdict}]){display:none!important}`).join('\n')}
@media screen and (min-width:901px){.toolbar{position:sticky;top:0;z-index:3}}
`);

/** The attribute that puts an element under the toolbar's filter and search. It shows if any of these has the verdict. */
export function filtered(results: { verdict: Verdict }[]): Markup {
  return markup` data-verdicts="${[...new Set(results.map(({ verdict }) => verdict))].join(' ')}"`;
}

/** How many results have each verdict, as buttons that filter. The script reveals the search box. */
export function toolbar(results: { verdict: Verdict }[]): Content {
  if (results.length < 2) return undefined;
  const choices = VERDICTS.map((verdict) => {
    const amount = results.filter((result) => result.verdict === verdict).length;
    return (
      amount > 0 &&
      markup`<label class="v-${verdict}"><input type="radio" name="verdict" value="${verdict}">${SIGNS[verdict]} ${VERDICT_WORDS[verdict].name} ${amount}</label>`
    );
  });
  return markup`<form class="toolbar" autocomplete="off"><label><input type="radio" name="verdict" value="" checked>All ${results.length}</label>${choices}
<input type="search" name="search" aria-label="Search" placeholder="Search names, tags, causes, objects and steps" hidden><output name="found" class="dim"></output></form>`;
}
