import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { writeReports } from '../../core/report/write.js';
import { allureData, chromiumPath, embedAsProw, needsChromium, QUIET } from '../support/browser.js';
import { cli } from '../support/cli.js';
import { assertNothingClipped, measureColours } from '../support/layout.js';
import { failing, notRun, passing, resultsOf } from '../support/sample-results.js';
import { scratch } from '../support/scratch.js';

const SUB_PATH = '/gcs/logs/job 1/artifacts/';
const PAGES = ['recovery-summary.html', 'comparison-summary.html'];
const LONG = 'openshift-kube-controller-manager-operator/kube-controller-manager-operator-serving-cert';
const PROOF = `I0131 14:05:08 event.go:278] reason: 'SecretUpdated' Updated Secret/${LONG} because it changed`;

function loop(make) {
  const { steps, findings } = make();
  const recording = 'recordings/loop.jsonl.gz';
  return make('loop', {
    recording,
    rounds: ['passed', make().verdict].map((verdict) => ({ verdict, reason: 'Why.', durationMs: 9, recording })),
    steps: steps.map((step) => ({ ...step, title: `${step.title}, and so does Secret example-${LONG}` })),
    findings: findings.map((finding) => ({ ...finding, proof: [PROOF] })),
    recoveries: [{ object: `Secret ${LONG}`, ms: 98_000, limitMs: 15_000, pausedMs: 97_000 }],
  });
}

describe('the pages', needsChromium, () => {
  const out = scratch({ 'recordings/loop.jsonl.gz': '' });
  let browser, page, server;

  before(async () => {
    const others = [passing('fine'), passing('an id & "more"'), notRun('held-up', 'blocked')];
    await writeReports(resultsOf([loop(failing), ...others]), { out, allureResults: [], scratch: scratch() });
    const fixed = scratch({ 'results.json': JSON.stringify(resultsOf([loop(passing), passing('fine')])) });
    await cli(['compare', out, fixed, '--out', out]);
    server = createServer(({ url }, response) => {
      const path = decodeURIComponent(url);
      const file = join(out, path.slice(SUB_PATH.length));
      if (!path.startsWith(SUB_PATH) || !existsSync(file)) return response.writeHead(404).end();
      return response
        .writeHead(200, { 'content-type': file.endsWith('.html') ? 'text/html' : 'text/plain' })
        .end(readFileSync(file));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    browser = await chromium.launch({ executablePath: chromiumPath, args: QUIET });
    page = await browser.newPage();
  });
  after(async () => {
    await browser.close();
    server.close();
  });

  const open = (name) => page.goto(pathToFileURL(join(out, name)).href);

  /** Clicks each link within the page, and returns the addresses of the others, but for those of bug trackers. */
  async function followFragments(frame) {
    for (const link of await frame.locator('a[href^="#"]').all()) {
      const fragment = await link.getAttribute('href');
      await link.dispatchEvent('click');
      await frame.locator(`[id="${fragment.slice(1)}"]:target`).waitFor();
    }
    return frame.locator('a:not([href^="#"], [target])').evaluateAll((links) => links.map(({ href }) => href));
  }

  test('have no link that leads nowhere, from a file or under a sub-path', async () => {
    for (const root of [`${pathToFileURL(out).href}/`, `http://127.0.0.1:${server.address().port}${SUB_PATH}`]) {
      const reached = new Set();
      for (const name of PAGES) {
        await page.goto(root + name);
        for (const address of await followFragments(page)) {
          assert.ok(
            address.startsWith('file:') ? existsSync(fileURLToPath(address)) : (await fetch(address)).ok,
            address,
          );
          reached.add(address.split('/').at(-1));
        }
      }
      const files = [
        'index.html',
        'verification.md',
        'junit_recovery.xml',
        'results.json',
        'loop.jsonl.gz',
        'comparison.md',
        'recovery-summary.html',
      ];
      assert.deepEqual(reached, new Set(files));

      await page.goto(root + PAGES[0]);
      await page.getByRole('link', { name: 'Allure report' }).click();
      await page.getByTestId('tree-leaf').first().waitFor();
      await page.getByRole('link', { name: 'Open the summary' }).click();
      await page.locator('section.overview').waitFor();
    }
  });

  test("stay in Prow's frame when a link is followed, and offer no file there", async () => {
    const frame = await embedAsProw(page, readFileSync(join(out, PAGES[0]), 'utf8'));
    await followFragments(frame);
    assert.match(frame.url(), /^about:srcdoc#/);
    assert.equal(await frame.getByText('Allure report').isVisible(), false);
  });

  test('fold what passed, and show the proof, the pause and the rate of what failed', async () => {
    await open(PAGES[0]);
    assert.equal(await page.locator('#fine').isVisible(), false);
    assert.match(await page.locator('.scenario summary').first().textContent(), /failed in 1 of 2 rounds \(50%\)/);
    assert.equal(await page.locator('.scenario.v-failed .cause .proof pre').innerText(), PROOF);
    const recovery = page.locator('tr', { hasText: '112 s: 15 s plus a pause of 97 s' });
    assert.deepEqual([await recovery.count(), await recovery.locator('.over').count()], [1, 0]);
    for (const name of ['verification.md', 'junit_recovery.xml', 'comparison.md'])
      assert.ok(readFileSync(join(out, name), 'utf8').includes(PROOF), name);
  });

  test('clip nothing at 390 px or on A4', async () => {
    for (const name of PAGES) {
      await open(name);
      await assertNothingClipped(page);
    }
  });

  test('follow the dark theme, and can be read in both', async () => {
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme, media: 'screen' });
      for (const name of PAGES) {
        await open(name);
        const colours = await page.evaluate(measureColours);
        assert.equal(colours.page < 0.1, colorScheme === 'dark');
        assert.ok(colours.contrast >= 4.5, `${name} has a contrast of ${colours.contrast} in the ${colorScheme}`);
      }
    }
  });

  test('each have a title of their own', async () => {
    const titles = [];
    for (const name of [...PAGES, 'index.html']) {
      await open(name);
      titles.push(await page.title());
    }
    assert.deepEqual(titles.slice(0, 2), ['Run: Failed · ocp-recovery', 'Comparison: Verified · ocp-recovery']);
    assert.equal(new Set(titles).size, 3);
  });

  test("include an Allure report that loads though its server stalls after the app's script", async (t) => {
    const html = readFileSync(join(out, 'index.html'), 'utf8');
    const cut = html.indexOf('</script>', html.indexOf('src="data:text/javascript')) + '</script>'.length;
    const stalling = createServer((_, response) => {
      response.writeHead(200, { 'content-type': 'text/html' }).write(html.slice(0, cut));
    });
    t.after(() => stalling.close().closeAllConnections());
    await once(stalling.listen(0, '127.0.0.1'), 'listening');
    await page.goto(`http://127.0.0.1:${stalling.address().port}/`, { waitUntil: 'commit' });
    await page.getByTestId('tree-leaf').first().waitFor();
  });

  test('include an Allure report that opens at its top on a phone, with our link clear of it', async () => {
    const phone = await browser.newPage({ viewport: { width: 390, height: 700 }, isMobile: true });
    await phone.goto(pathToFileURL(join(out, 'index.html')).href);
    await phone.locator('[data-tree-node-id][aria-current]').waitFor();
    assert.equal(await phone.evaluate(() => innerWidth), 390);
    const [link, app, title] = await Promise.all(
      [
        phone.locator('#summary-link'),
        phone.locator('#app'),
        phone.locator('#app').getByText('Control-plane recovery: Failed'),
      ].map((locator) => locator.boundingBox()),
    );
    assert.ok(link.y + link.height <= app.y && app.y + app.height <= 700);
    assert.ok(title.y > app.y, `the title is at ${title.y}`);
    const rights = await phone
      .getByTestId('metadata-item')
      .evaluateAll((items) => items.map((item) => item.getBoundingClientRect().right));
    assert.ok(rights.length > 0 && rights.every((right) => right > 300 && right <= 390), 'its facts are in one column');
    await phone.close();
  });

  test("count a blocked scenario against Allure's rate", async () => {
    const statistic = JSON.parse(allureData(readFileSync(join(out, 'index.html'), 'utf8'))['widgets/statistic.json']);
    assert.deepEqual([statistic.passed, statistic.broken, statistic.total], [2, 1, 4]);
    await open('index.html');
    await page.getByText('50%').first().waitFor();
  });
});
