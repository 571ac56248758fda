import { Markup } from '../markup.js';
import { ZOOM_SCRIPT } from '../timeline/zoom.js';

/** Each word must occur in an entry's heading or in its parts of the class `sought`, which leaves the logs out. */
const SEARCH = String.raw`
const toolbar = document.querySelector('.toolbar');
const entries = all('[data-verdicts]');
const texts = new Map();
function textOf(entry) {
  if (!texts.has(entry)) {
    const parts = entry.matches('tr') ? [entry] : all('h2, .sought', entry);
    texts.set(entry, parts.map((part) => part.textContent).join(' ').toLowerCase());
  }
  return texts.get(entry);
}
function filter() {
  const words = toolbar.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdict = toolbar.elements.verdict.value;
  for (const entry of entries) entry.hidden = !words.every((word) => textOf(entry).includes(word));
  const isNarrowed = words.length > 0 || verdict !== '';
  const found = all('.result').filter((one) => !one.hidden).filter((one) => one.dataset.verdicts.includes(verdict));
  if (isNarrowed) for (const result of found) unfold(result.parentElement);
  toolbar.elements.found.value = isNarrowed ? found.length + ' of ' + all('.result').length + ' shown' : '';
}
if (toolbar) {
  toolbar.elements.search.hidden = false;
  toolbar.addEventListener('input', filter);
  toolbar.addEventListener('submit', (event) => event.preventDefault());
}
function showTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  unfold(target);
  if (target.getClientRects().length === 0) {
    toolbar.reset();
    filter();
  }
  target.scrollIntoView();
}
addEventListener('hashchange', showTarget);
showTarget();`;

/** Prow's frame, and a page that is served without TLS, may not use the clipboard's API. */
const COPY = `
for (const source of all('.copyable')) {
  const copy = button('Copy', 'copy', async () => {
    const text = source.innerText.trim();
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      getSelection().selectAllChildren(source);
      if (!document.execCommand('copy')) return;
    }
    copy.dataset.label = 'Copied';
    setTimeout(() => (copy.dataset.label = 'Copy'), 1500);
  });
  source.insertAdjacentElement(source.matches('code') ? 'afterend' : 'afterbegin', copy);
}`;

/** For browsers whose style sheets cannot unfold a <details>. */
const PRINT = `
addEventListener('beforeprint', () => {
  const folded = all('details:not([open])');
  for (const details of folded) details.open = true;
  addEventListener('afterprint', () => folded.forEach((details) => (details.open = false)), { once: true });
});`;

/**
 * What a page gains where scripts run: search, copy buttons and zoom. Everything can be read without it. It holds no
 * text of a cluster's, and must hold no ampersand, which Prow would decode.
 */
export const SCRIPT = new Markup(`<script>(() => {
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
function unfold(element) {
  for (let at = element.closest('details'); at; at = at.parentElement.closest('details')) at.open = true;
}
function button(label, className, onclick) {
  const made = Object.assign(document.createElement('button'), { type: 'button', className, onclick, ariaLabel: label });
  made.dataset.label = label;
  return made;
}${COPY}${PRINT}${ZOOM_SCRIPT}${SEARCH}
})()</script>`);
