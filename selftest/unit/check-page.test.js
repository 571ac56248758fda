import assert from 'node:assert/strict';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { needsChromium, withPage } from '../support/browser.js';
import { check } from '../support/cli.js';
import { clusterOperator, listOf } from '../support/dumps.js';
import { needsShared, SHARED } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

async function onPageOf(files, use) {
  const out = scratch();
  await check([scratch(files), '--out', out]);
  const file = join(out, 'recovery-summary.html');
  await withPage([file], async (page) => {
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.goto(pathToFileURL(file).href);
    await use(page);
  });
}

const clusterOf = (of, degraded) => JSON.stringify(listOf(clusterOperator('etcd', { of, degraded })));

test('of many clusters, the cause is on the first screen, and what each lacks is labelled', needsChromium, async () => {
  const files = Object.fromEntries('abcdefghijkl'.split('').map((name) => [`${name}.json`, clusterOf(name)]));
  await onPageOf({ ...files, 'z.json': clusterOf('z', 'one member is down') }, async (page) => {
    const { y, height } = await page.getByText('one member is down').first().boundingBox();
    assert.ok(y + height < 720, `the cause ends at ${y + height} px`);
    assert.match(await page.textContent('.lead'), /Start with the etcd operator, in z\.json/);
    assert.equal(await page.locator('dt:text-is("Missing") + dd:has-text("Secrets")').count(), 13);
  });
});

test('a pass on little data says so in its heading, and is not green', needsChromium, async () => {
  await onPageOf({ 'a.json': clusterOf('a') }, async (page) => {
    assert.match(await page.textContent('h1'), /Passed 1 of \d\d checks; the rest had nothing to judge/);
    assert.equal(await page.locator('header.v-passed').count(), 0);
  });
});

test('three inspect dumps in one folder are judged apart', needsShared, async () => {
  const folder = scratch();
  const names = readdirSync(join(SHARED, 'dumps')).filter((name) => name.startsWith('inspect-'));
  for (const name of names) symlinkSync(join(SHARED, 'dumps', name), join(folder, name));
  assert.deepEqual(
    (await check([folder])).report.read.map(({ path }) => path),
    names,
  );
});
