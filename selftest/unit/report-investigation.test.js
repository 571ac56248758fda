// What a reader does with the summary of hundreds of scenarios, with and without JavaScript.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { summaryPage } from '../../core/report/summary/page.js';
import { chromiumPath, embedAsProw, needsChromium, QUIET } from '../support/browser.js';
import { assertNothingClipped, measureColours } from '../support/layout.js';
import { failedScript, manyResults } from '../support/many-results.js';
import { passing, resultsOf } from '../support/sample-results.js';
import { scratchFile } from '../support/scratch.js';

describe('the summary', needsChromium, () => {
  const fileOf = (results) => pathToFileURL(scratchFile('summary.html', summaryPage(results))).href;
  const few = resultsOf([passing('fine'), failedScript()]);
  const [MANY, FEW] = [manyResults(), few].map(fileOf);
  let browser;
  before(async () => (browser = await chromium.launch({ executablePath: chromiumPath, args: QUIET })));
  after(() => browser.close());

  async function open(t, url, options) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
    await page.goto(url);
    return page;
  }
  const shown = (page) => page.locator('.scenario:visible').count();
  const topOf = async (locator) => (await locator.first().boundingBox()).y;

  test('lists every failure on its first screen, and filters by verdict without JavaScript', async (t) => {
    const page = await open(t, MANY, { javaScriptEnabled: false });
    assert.ok((await page.locator('header').boundingBox()).height < 180);
    assert.ok((await topOf(page.locator('.scenario.v-inconclusive'))) < 720);
    assert.equal(await page.locator('[type=search]:visible, button').count(), 0);
    await page.locator('.toolbar [value=blocked]').check();
    assert.equal(await shown(page), 5);
  });

  test('searches within a verdict, and drops the search for a link to what it hides', async (t) => {
    const page = await open(t, MANY);
    await page.locator('[type=search]').fill('ETCD-config');
    assert.equal(await shown(page), 38);
    await page.locator('.toolbar [value=failed]').check();
    assert.deepEqual([await shown(page), await page.locator('output').innerText()], [1, '1 of 300 shown']);
    await page.locator('[type=search]').fill('corefile garbled');
    assert.deepEqual(await page.locator('.scenario:visible h2 code').allInnerTexts(), ['dns-config']);
    await page.locator('.lead a').click();
    await page.locator('[id="dns-config-0"]').waitFor();
  });

  test('shows the source, the object, the faults and the steps of a failure, all before the checks', async (t) => {
    const page = await open(t, FEW, { javaScriptEnabled: false });
    const marked = await page.locator('.line.marked').allTextContents();
    assert.deepEqual(
      marked.map((line) => line.trim()),
      ['oc wait co/dns --for=condition=Degraded', 'Corefile: sound', 'Corefile: garbled'],
    );
    const text = await page.locator('.scenario.v-failed').innerText();
    assert.match(text, /stayed garbled[^]*dns-default {3}1[^]*exit code 1[^]*waiting[^]*1 panic[^]*CHECKS/);
    assert.equal(await page.locator('a[href="steps/dns-config.spec.ts"]').count(), 1);
    assert.equal(await page.locator('.v-failed svg.wide .row rect.unseen').count(), 1, 'gaps that overlap are one bar');
    await page.locator('.v-failed svg.wide a').last().click();
    assert.match(await page.locator('tr:target').innerText(), /oc wait/);
  });

  test('zooms the timeline to a step, by dragging, and back', async (t) => {
    const page = await open(t, FEW);
    const picture = page.locator('.v-failed svg.wide');
    const widthOf = (step) =>
      picture.locator(`[data-step="${step}"] > *`).evaluate((bar) => bar.getBoundingClientRect().width);
    const ticks = () => picture.locator('.ticks text').allTextContents();
    const [whole, wholeTicks] = [await widthOf(1), await ticks()];
    await page.locator('.v-failed a.at').first().click();
    assert.ok((await widthOf(1)) > 8 * whole);
    assert.ok((await ticks()).includes('4 s'));
    assert.match(await picture.locator('.lit').textContent(), /1\. Line 1/);
    await page.locator('.v-failed').getByRole('button', { name: 'All' }).click();
    assert.deepEqual(await ticks(), wholeTicks);

    const { x, y, width } = await picture.locator('[data-step="4"] > *').boundingBox();
    await page.mouse.move(x + 5, y + 5);
    await page.mouse.down();
    await page.mouse.move(x + width / 2, y + 5);
    await page.mouse.up();
    assert.ok((await widthOf(4)) > width);
    assert.equal(await picture.locator('[data-step="1"] > *').getAttribute('d'), '');
  });

  test('copies a command and nothing else', async (t) => {
    const page = await open(t, FEW, { permissions: ['clipboard-read', 'clipboard-write'] });
    await page.locator('.v-failed .command button').first().click();
    await page.locator('[data-label=Copied]').waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'oc get cm -n openshift-dns');
  });

  test('has its search in Prow too', async (t) => {
    const frame = await embedAsProw(await open(t, 'about:blank'), summaryPage(few));
    await frame.getByRole('searchbox').fill('corefile');
    assert.equal(await shown(frame), 1);
  });

  test('prints what is folded, without JavaScript too', async (t) => {
    const page = await open(t, FEW, { javaScriptEnabled: false });
    const height = async () => (await page.locator('.scenario.v-passed').boundingBox()).height;
    const folded = await height();
    await page.emulateMedia({ media: 'print' });
    assert.ok((await height()) > 10 * folded);
  });

  test('clips nothing of a failure, and can be read in the dark', async (t) => {
    const page = await open(t, FEW, { colorScheme: 'dark' });
    await assertNothingClipped(page);
    assert.ok((await page.evaluate(measureColours)).contrast >= 4.5);
  });
});
