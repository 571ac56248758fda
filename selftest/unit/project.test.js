import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { load } from 'js-yaml';
import { CHECKS } from '../../core/checks/all.js';
import { deadlinesFor } from '../../core/openshift/deadlines.js';
import { formatDuration, parseDuration } from '../../core/base/durations.js';
import { FAULTS } from '../../lab/options.js';
import { assertExit, cli, launch } from '../support/cli.js';
import * as faultCases from '../support/fault-cases.js';
import { scenariosToFail } from '../support/faults.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const scenarios = JSON.parse((await cli(['list', '--json'])).stdout);

test('the table of scenarios in the docs is true', () => {
  const [table] = /^\| Scenario .*\n(\|.*\n)+/m.exec(read('docs/scenarios.md'));
  const rows = table
    .trim()
    .split('\n')
    .slice(2)
    .map((row) =>
      row
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  const expected = scenarios.map(({ id, title, bugs, readOnly, irreversible, expectedSeconds }) => [
    `\`${id}\``,
    title,
    bugs.join(', '),
    readOnly ? 'read-only' : irreversible ? 'irreversible' : 'reversible',
    formatDuration(expectedSeconds * 1000),
  ]);
  assert.deepEqual(rows, expected);
});

test('the docs name every scenario, check and fault', () => {
  const pages = {
    'docs/safety.md': scenarios.map(({ id }) => id),
    'docs/checks.md': CHECKS.map(({ id }) => id),
    'docs/lab.md': Object.keys(FAULTS),
  };
  for (const [page, names] of Object.entries(pages)) {
    assert.deepEqual(
      names.filter((name) => !new RegExp(`\`${name}[\` ]`).test(read(page))),
      [],
      `missing from ${page}`,
    );
  }
});

test('each scenario that a fault must fail is run with that fault', () => {
  const rows = Object.values(faultCases).flat();
  const isRun = (fault, id) => rows.some(([name, ids]) => name === fault && ids.includes(id));
  const promised = [...scenariosToFail()].flatMap(([fault, ids]) => ids.map((id) => [fault, id]));
  assert.deepEqual(new Set(scenariosToFail().keys()), new Set(Object.keys(FAULTS)));
  assert.deepEqual(
    promised.filter(([fault, id]) => !isRun(fault, id)),
    [],
  );
});

test("the ci-operator step's timeout fits the scenarios, and restore follows it", () => {
  const { steps } = load(read('examples/ci-operator.yaml')).tests[0];
  const timeout = parseDuration(steps.test[0].timeout) - deadlinesFor('cluster').preflight;
  assert.ok(timeout >= 1500 * scenarios.reduce((sum, { expectedSeconds }) => sum + expectedSeconds, 0));
  assert.ok(scenarios.every(({ longestSeconds }) => longestSeconds * 1000 < timeout));
  assert.match(steps.post[0].commands, /exec ocp-recovery restore/);
});

test('the workflows pass actionlint', needs('actionlint'), async () => {
  assertExit(
    await launch('actionlint', ['.github/workflows/lab.yml', '.github/workflows/tests.yml'], { cwd: ROOT }).done,
    0,
  );
});

test('the linter holds the import directions', async () => {
  const imports = {
    'core/kube/bad.ts': '../openshift/names.js',
    'core/openshift/bad.ts': '../history/view.js',
    'core/history/bad.ts': '../checks/all.js',
    'core/checks/bad.ts': '../faults/action.js',
    'core/checks/bad-io.ts': 'node:fs',
    'core/report/bad.ts': '../engine/runner.js',
    'core/faults/bad.ts': '../report/write.js',
    'core/engine/bad.ts': '../../helpers/cluster.js',
    'helpers/bad.ts': '../lab/index.js',
    'helpers/bad-up.ts': '../cli/commands/main.js',
    'lab/node/bad.ts': '../../core/openshift/names.js',
    'tests/dns/bad.spec.ts': '../../core/kube/client.js',
    'core/checks/good.ts': '../history/view.js',
    'lab/node/good.ts': '../../core/kube/client.js',
    'tests/dns/good.spec.ts': '../../helpers/index.js',
  };
  const files = Object.entries(imports).map(([file, target]) => [file, `import { x } from '${target}';\nx();\n`]);
  const cwd = scratch({ ...Object.fromEntries(files), '.oxlintrc.json': read('.oxlintrc.json') });
  const { stdout } = await launch(join(ROOT, 'node_modules/.bin/oxlint'), ['--format=unix'], { cwd }).done;
  const refused = [...stdout.matchAll(/^([^:\n]+):.*no-restricted-imports/gm)].map(([, file]) => file);
  assert.deepEqual(new Set(refused), new Set(Object.keys(imports).filter((file) => file.includes('/bad'))));
});

test('the linter refuses a circle of imports, even of types alone', async () => {
  const cwd = scratch({
    'a.ts': "import type { B } from './b.js';\nexport type A = B[];\n",
    'b.ts': "import type { A } from './a.js';\nexport type B = { a: A };\n",
    '.oxlintrc.json': read('.oxlintrc.json'),
  });
  const { stdout } = await launch(join(ROOT, 'node_modules/.bin/oxlint'), ['--format=unix'], { cwd }).done;
  assert.match(stdout, /no-cycle/);
});
