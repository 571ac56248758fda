import assert from 'node:assert/strict';
import { accessSync, constants, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { firstLine, plain } from '../../dist/core/base/text.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
export const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const ALLURE_STATUSES = {
  passed: 'passed',
  failed: 'failed',
  inconclusive: 'broken',
  blocked: 'broken',
  'not-applicable': 'skipped',
};

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Undefined when there is none. */
export const chromiumPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((dir) => NAMES.map((name) => resolve(dir, name)))
  .find(isExecutable);

/** Options for a test that needs a browser. */
export const needsChromium = { skip: chromiumPath ? false : 'there is no Chromium on PATH' };

/** The files that are packed into Allure's index.html, decoded, by name. A plain search of the page finds nothing. */
export function allureData(html) {
  const packed = html.matchAll(/\bd\(("[^"]+"),"([A-Za-z\d+/=]*)"\)/g);
  return Object.fromEntries(
    [...packed].map(([, name, base64]) => [JSON.parse(name), Buffer.from(base64, 'base64').toString()]),
  );
}

/** Allure's test results, by scenario id. */
export function allureTests(html) {
  const tests = Object.entries(allureData(html))
    .filter(([name]) => name.startsWith('data/test-results/'))
    .map(([, json]) => JSON.parse(json));
  return Object.fromEntries(tests.map((test) => [test.fullName, test]));
}

/** Runs `use` with a page, and fails if that logs an error or asks for anything but `files`. */
export async function withPage(files, use) {
  const browser = await chromium.launch({ executablePath: chromiumPath, args: QUIET });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 1600 } });
    const allowed = files.map((file) => pathToFileURL(file).href);
    const troubles = [];
    page.on('console', (message) => message.type() === 'error' && troubles.push(`console: ${message.text()}`));
    page.on('pageerror', (error) => troubles.push(`exception: ${error.message}`));
    await page.route(/^https?:/, (route) => route.abort());
    page.on('request', (request) => {
      const url = request.url().replace(/#.*/, '');
      if (!/^(data|blob):/.test(url) && !allowed.includes(url)) troubles.push(`request: ${url}`);
    });
    const value = await use(page);
    assert.deepEqual(troubles, []);
    return value;
  } finally {
    await browser.close();
  }
}

/** Embeds a page as Prow's HTML lens does, escaping nothing but the double quote. */
export async function embedAsProw(page, html) {
  const sandbox = 'allow-scripts allow-popups allow-same-origin';
  await page.goto('about:blank');
  await page.setContent(
    `<iframe srcdoc="${html.replaceAll('"', '&quot;')}" sandbox="${sandbox}" width="1240" height="1500"></iframe>`,
  );
  const frame = page.frames()[1];
  await frame.waitForSelector('main');
  return frame;
}

const shows = (text, wanted) => assert.ok(text.includes(wanted), `${JSON.stringify(wanted)} is not in:\n${text}`);
const saysVerdict = (text, verdict) => shows(text.toLowerCase(), verdict.replace('-', ' '));

async function assertSummary(frame, results) {
  saysVerdict(await frame.locator('h1').evaluate((h1) => h1.firstChild.textContent), results.verdict);
  const header = await frame.locator('header').textContent();
  shows(header, plain(results.reason));
  shows(header, plain(results.cluster.name));
  assert.equal(header.includes('no verdict on OpenShift itself'), results.cluster.lab);
  assert.equal(await frame.locator('main script, img, a[href*=":"]:not([href^="#"], [target=_blank])').count(), 0);

  const sections = await frame.locator('section.scenario').evaluateAll((all) =>
    all.map((section) => ({
      id: section.querySelector('code').textContent,
      verdict: section.querySelector('h2 .chip').textContent,
      text: section.textContent,
      pictureWidth: section.querySelector('svg')?.viewBox.baseVal.width ?? 0,
    })),
  );
  assert.equal(sections.length, results.scenarios.length);
  for (const { id, verdict, reason, timeline, steps, findings } of results.scenarios) {
    const section = sections.find((one) => one.id === id);
    saysVerdict(section.verdict, verdict);
    assert.equal(section.pictureWidth > 500, timeline !== undefined, `the timeline of ${id}`);
    const details = [...steps, ...findings].flatMap(({ command, measured, limit }) => [command, measured, limit]);
    for (const text of [firstLine(reason), ...details.filter(Boolean)]) shows(section.text, plain(text));
  }
  return frame.locator('main').textContent();
}

async function assertAllure(page, file, results) {
  const tests = allureTests(readFileSync(file, 'utf8'));
  await page.goto(pathToFileURL(file).href);
  if (results.scenarios.some(({ verdict }) => verdict === 'failed')) {
    const first = await page.getByTestId('tree-leaf').first().textContent();
    const listed = Object.values(tests).filter(({ name }) => first.includes(name));
    assert.ok(
      listed.some(({ status }) => status === 'failed'),
      `Allure lists ${first} before a failure`,
    );
  }
  for (const { id, verdict, reason, cleanup, timeline } of results.scenarios) {
    const status = cleanup === 'failed' && verdict !== 'failed' ? 'broken' : ALLURE_STATUSES[verdict];
    assert.equal(tests[id]?.status, status, `Allure's status of ${id}`);
    await page.getByTestId('tree-leaf').getByText(tests[id].name, { exact: true }).click();
    await page.getByTestId(`test-result-status-${status}`).first().waitFor();
    // Allure shows no message for a pass, so its reason is in the description, which has a frame of its own.
    const holder = status === 'passed' ? page.frameLocator('iframe') : page;
    await holder
      .getByText(plain(firstLine(reason)))
      .first()
      .waitFor();
    if (timeline) {
      const picture = page.locator('img[src^="blob:"], img[src^="data:image/svg"]').last();
      await page.getByTestId('test-result-attachment-header').filter({ hasText: 'Timeline' }).first().click();
      await picture.evaluate((image) => image.decode());
      assert.ok((await picture.evaluate((image) => image.naturalWidth)) > 500, `Allure's timeline of ${id}`);
    }
    for (const frame of page.frames()) assert.equal(await frame.locator('#planted').count(), 0);
    await page.goBack();
  }
}

/**
 * Opens both pages of a run, the summary also as Prow embeds it. Each must show every verdict and timeline of
 * `results`, with no console error and no request.
 */
export async function assertPages(outDir, results) {
  const [summary, allure] = ['recovery-summary.html', 'index.html'].map((name) => join(resolve(outDir), name));
  await withPage([summary, allure], async (page) => {
    await page.goto(pathToFileURL(summary).href);
    const alone = await assertSummary(page, results);
    const embedded = await assertSummary(await embedAsProw(page, readFileSync(summary, 'utf8')), results);
    assert.equal(embedded, alone);
    await assertAllure(page, allure, results);
  });
}
