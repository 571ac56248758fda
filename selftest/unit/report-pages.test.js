import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { plain } from '../../core/base/text.js';
import { escapeXml, junitXml } from '../../core/report/junit.js';
import { escapeText } from '../../core/report/markup.js';
import { drawTimeline } from '../../core/report/timeline/svg.js';
import { writeReports } from '../../core/report/write.js';
import { allureData, assertPages, embedAsProw, needsChromium, withPage } from '../support/browser.js';
import {
  awkwardText,
  failing,
  folder,
  HOSTILE,
  notRun,
  passing,
  resultsHolding,
  resultsOf,
} from '../support/sample-results.js';

async function written(t, results) {
  const out = folder(t);
  await writeReports(results, { out, allureResults: [], scratch: folder(t) });
  return out;
}

/** The text and the `message` attribute of each element that `selector` finds. Throws unless the XML is well-formed. */
function parseXml(page, xml, selector) {
  return page.evaluate(
    ([source, wanted]) => {
      const parsed = new DOMParser().parseFromString(source, 'application/xml');
      if (parsed.querySelector('parsererror')) throw new Error(parsed.querySelector('parsererror').textContent);
      return [...parsed.querySelectorAll(wanted)].map((one) => [one.textContent, one.getAttribute('message')]);
    },
    [xml, selector],
  );
}

test('both pages show a passing run', needsChromium, async (t) => {
  const results = resultsOf([passing()]);
  await assertPages(await written(t, results), results);
});

test('both pages tell every verdict apart', needsChromium, async (t) => {
  const others = ['inconclusive', 'blocked', 'not-applicable'].map((verdict) => notRun(`is-${verdict}`, verdict));
  const results = resultsOf([passing('fine'), failing(), passing('untidy', { cleanup: 'failed' }), ...others]);
  await assertPages(await written(t, results), results);
});

test('both pages are written for a run whose setup failed', needsChromium, async (t) => {
  const results = resultsOf([], { verdict: 'blocked', reason: 'The cluster did not answer.' });
  await assertPages(await written(t, results), results);
});

test('hostile text stays text on both pages', needsChromium, async (t) => {
  const results = resultsHolding(HOSTILE);
  const out = await written(t, results);
  await assertPages(out, results);

  const read = (name) => readFileSync(join(out, name), 'utf8');
  const texts = ['recovery-summary.html', 'junit_recovery.xml', 'verification.md'].map(read);
  for (const text of [...texts, ...Object.values(allureData(read('index.html')))]) {
    for (const raw of ['\u001b', '\u202e', '\u0000']) assert.ok(!text.includes(raw));
  }
});

test('any text survives HTML, Prow, SVG and JUnit unchanged', needsChromium, async () => {
  const texts = [HOSTILE, ...fc.sample(awkwardText, { seed: 1, numRuns: 500 })];
  await withPage([], async (page) => {
    const html = `<main>${texts.map((text) => `<p>${escapeText(text)}</p>`).join('')}</main>`;
    await page.setContent(html);
    assert.deepEqual(await page.locator('main > *').allTextContents(), texts.map(plain));
    assert.deepEqual(await (await embedAsProw(page, html)).locator('main > *').allTextContents(), texts.map(plain));
    assert.deepEqual(
      (await parseXml(page, html, 'p')).map(([text]) => text),
      texts.map(plain),
    );

    const xml = `<all>${texts.map((text) => `<p message="${escapeXml(text)}">${escapeXml(text)}</p>`).join('')}</all>`;
    const expected = texts.map((text) => [plain(text), plain(text).replace(/[\n\t]/g, ' ')]);
    assert.deepEqual(await parseXml(page, xml, 'p'), expected);

    for (const text of texts.slice(0, 25)) {
      const results = resultsHolding(text);
      assert.equal((await parseXml(page, junitXml(results), 'testcase')).length, 3);
      assert.deepEqual(await parseXml(page, drawTimeline(results.scenarios[0]).source, 'script, img'), []);
    }
  });
});
