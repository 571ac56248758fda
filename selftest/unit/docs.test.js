import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { allWords } from '../../scripts/reference/api.js';
import { currentPage, PAGES } from '../../scripts/reference/pages.js';
import { assertExit, launch } from '../support/cli.js';
import { brokenLinks } from '../support/links.js';
import { ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

for (const page of PAGES) {
  test(`${page} is current`, async () => {
    assert.ok(read(page) === (await currentPage(page)), 'The source has changed. Run: npm run docs');
  });
}

test('the example of each verb and matcher type-checks', async () => {
  const scenarios = Object.values(allWords())
    .flat()
    .map(
      ({ call, example }) => `scenario('id', { title: '${call}' }, async ({ cluster, disrupt }) => {\n${example}\n});`,
    );
  const spec = [`import { expect, scenario } from '${join(ROOT, 'dist/helpers/index.js')}';`, ...scenarios].join('\n');
  const types = ['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node'];
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', ...types];
  const cwd = scratch({ 'examples.mts': spec });
  assertExit(await launch(join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'examples.mts'], { cwd }).done, 0);
});

test('every link in the docs leads to a heading, or to a file that the package holds', () => {
  const shipped = ['README.md', 'package.json', ...JSON.parse(read('package.json')).files];
  const isShipped = (path) => shipped.some((entry) => `${path}/`.startsWith(`${entry}/`));
  assert.deepEqual(brokenLinks(ROOT, isShipped), []);
});

test('a link to a missing file, a missing heading or a file outside the package counts as broken', () => {
  const root = scratch({
    'README.md': '[a](docs/a.md#the---out-flag) [b](docs/a.md#the---out-flag-1) [c](docs/a.md#gone) ![d](docs/d.png)',
    'CHANGELOG.md': '[e](source.ts) [f](#nowhere) `[g](code.md)` [h](https://example.test/)',
    'docs/a.md': '## The `--out` flag\n\n## The `--out` flag\n\n```sh\n# gone\n```\n',
    'source.ts': '',
  });
  assert.deepEqual(
    brokenLinks(root, (path) => path !== 'source.ts'),
    ['README.md: docs/a.md#gone', 'README.md: docs/d.png', 'CHANGELOG.md: source.ts', 'CHANGELOG.md: #nowhere'],
  );
});
