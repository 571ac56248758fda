import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { chromium } from '@playwright/test';
import { summaryPage } from '../../core/report/summary/page.js';
import { chromiumPath, embedAsProw, needsChromium, QUIET } from '../support/browser.js';
import { assertNothingClipped, measureColours } from '../support/layout.js';
import { failing, HOSTILE, notRun, passing, resultsOf } from '../support/sample-results.js';

const NAMESPACE = 'openshift-kube-controller-manager';
const CAUSE = 'The operator panics: assignment to entry in nil map';
const DISTURBANCES = Array.from({ length: 22 }, (_, index) => `falsify-conditions-${index}`);

function caseOf(make, name, disturbance, more) {
  const object = `ConfigMap ${NAMESPACE}/${name}`;
  const id = `kube-controller-manager_configmap_${NAMESPACE}_${name}_${disturbance}`;
  const named = { title: `Apply ${disturbance} to ${object}`, bugs: [], operator: 'kube-controller-manager' };
  return { ...make(id), ...named, role: 'owned', object, disturbance, ...more };
}

const HEALED = { reason: 'It healed after a nudge in 1.1 s.', healing: 'after a nudge' };
const PASSES = DISTURBANCES.map((name) => caseOf(passing, 'kube-controller-cert-syncer-kubeconfig', name, HEALED));
const UNJUDGED = caseOf((id) => notRun(id, 'inconclusive'), 'config', 'delete', { reason: 'The log was not read.' });
const FAILURE = caseOf(failing, 'trusted-ca-bundle', 'strip-labels', { law: 'no-panic', cause: CAUSE });
const invocation = { command: 'sweep', names: ['kube-controller-manager'], filters: [], flags: ['--lab'] };
const pageOf = (cases) => summaryPage(resultsOf(cases, { invocation }));

describe("a sweep's page", needsChromium, () => {
  let browser, page;
  before(async () => {
    browser = await chromium.launch({ executablePath: chromiumPath, args: QUIET });
    page = await browser.newPage();
  });
  after(() => browser.close());

  async function open(width = 1280, cases = [...PASSES, UNJUDGED, FAILURE]) {
    await page.goto('about:blank');
    await page.setViewportSize({ width, height: 900 });
    await page.setContent(pageOf(cases));
  }

  test('has every column on A4, and can be read in both themes', async () => {
    await open();
    await assertNothingClipped(page);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      assert.ok((await page.evaluate(measureColours)).contrast >= 4.5, colorScheme);
    }
  });

  test('shows the failure first on a phone, and keeps the names in place', async () => {
    await open(390);
    const first = page.locator('.grid td.mark').first();
    const { x, width } = await first.boundingBox();
    assert.deepEqual([await first.innerText(), x + width < 390], ['✕', true]);
    const name = page.locator('td.object').first();
    const place = await name.boundingBox();
    assert.ok((await page.locator('.scroll').evaluate((box) => ((box.scrollLeft = 500), box.scrollLeft))) > 400);
    assert.deepEqual(await name.boundingBox(), place);
  });

  test('has the cause in words in its banner, linked to the case', async () => {
    for (const [cases, words, section] of [
      [[UNJUDGED, FAILURE], `${CAUSE}. Seen after: ${FAILURE.title}`, FAILURE.id],
      [[...PASSES, UNJUDGED], `${UNJUDGED.title}: ${UNJUDGED.reason}`, UNJUDGED.id],
    ]) {
      await open(1280, cases);
      assert.equal(await page.locator('.lead').innerText(), words);
      await page.locator('.lead a').click();
      await page.locator(`[id="${section}"]:target`).waitFor();
    }
  });

  test('tells in each cell what was done and what followed, on hovering and on a click anywhere in it', async () => {
    for (const each of [FAILURE, PASSES[0], UNJUDGED]) {
      await open();
      const link = page.locator(`.grid a[href="#${each.id}"]`);
      assert.equal(await link.getAttribute('title'), `${each.title}. ${each.reason.split('\n')[0]}`);
      await link.locator('..').click({ position: { x: 2, y: 2 } });
      await page.locator(':target').waitFor();
      const shown = await page.locator('main').innerText();
      assert.ok(shown.includes(`ocp-recovery sweep kube-controller-manager --only ${each.id} --lab`));
      assert.ok(shown.includes(each.reason.split('\n')[0]));
    }
    assert.equal(await page.locator('.grid td:empty:not([title])').count(), 0);
    assert.match(
      await page.locator('main').textContent(),
      /An empty cell was not tried[^]*It goes quiet: [^]*strip labels: Apply/,
    );
  });

  test("keeps a cluster's text out of its markup, in Prow too", async () => {
    const text = `" onmouseover="planted &quot; ${HOSTILE}`;
    const hostile = { title: text, reason: text, object: text, disturbance: text, cause: text };
    const frame = await embedAsProw(
      page,
      pageOf([
        { ...PASSES[0], ...hostile },
        { ...FAILURE, ...hostile },
      ]),
    );
    assert.equal(await frame.locator('#planted, [onmouseover], main script').count(), 0);
    assert.match(await frame.locator('.mark a').getAttribute('title'), /onmouseover.*planted\.png/);
  });
});
