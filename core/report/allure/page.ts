import { OUTPUT } from '../output.js';

const ANALYTICS = /<script async src="https:\/\/www\.googletagmanager\.com[^>]*><\/script>\s*<script>[^]*?<\/script>/;
const APP_SCRIPT = /<script\s+src="data:text\/javascript[^>]*><\/script>/;

/** Allure has no place for a link of ours, so its panes, which fill the window, make room for a bar. */
const HEAD = `<meta name="viewport" content="width=device-width,initial-scale=1">
<style>#summary-link{display:block;padding:0 16px;background:#0b5cad;color:#fff;font:600 14px/32px system-ui,sans-serif;text-decoration:none}
#app{height:calc(100dvh - 32px)}#app>div,#app>div>div{max-height:calc(100dvh - 32px)}pre{overflow-wrap:anywhere}
@media(max-width:600px){:has(>[data-testid=metadata-item]){display:grid!important;grid-template-columns:minmax(0,1fr)!important}}</style>`;
const SUMMARY_LINK = `<a id="summary-link" href="${OUTPUT.summary}">← Open the summary</a>`;

/** At its start Allure selects the first test and scrolls to it, past the title and the verdict. */
const START_AT_TOP = `<script>new MutationObserver((_, observer) => {
  if (!document.querySelector('[data-tree-node-id][aria-current]')) return;
  observer.disconnect();
  if (!location.hash) for (const pane of document.querySelectorAll('[data-tree-scroll-container]')) pane.scrollTop = 0;
}).observe(document.body, { subtree: true, childList: true, attributeFilter: ['aria-current'] });</script>`;

/** Mends what Allure has no setting for. Its app goes behind its data: started before that, it waits for ever. */
export function finishPage(generated: string): string {
  const app = APP_SCRIPT.exec(generated)?.[0] ?? '';
  const page = generated
    .replace(ANALYTICS, '')
    .replace(APP_SCRIPT, '')
    .replace('</head>', (tag) => HEAD + tag)
    .replace(/<body[^>]*>/, (tag) => tag + SUMMARY_LINK)
    .replace(/<\/body>\s*<\/html>\s*$/, (tags) => START_AT_TOP + app + tags);
  if (page.includes('googletagmanager.com')) throw new Error("Allure's analytics could not be taken out.");
  return page;
}
