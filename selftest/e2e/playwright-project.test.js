import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, before, test } from 'node:test';
import { namespaces } from '../../dist/core/kube/resources.js';
import { assertExit, cli, isolated, launch, resultsIn } from '../support/cli.js';
import { ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { configMap, CONFIRM, testLab } from '../support/test-lab.js';

const caseFile = (name) => readFileSync(join(ROOT, 'selftest/cases', name), 'utf8');
const lineOf = (source, text) => source.split('\n').findIndex((line) => line.includes(text)) + 1;

const WITH_FIXTURES = `import { test as theirs } from '@playwright/test';
import { expect, scenario, test as base } from 'ocp-recovery';

const test = base.extend({
  operator: ({ cluster }, use) => use(cluster.controllerManager),
  map: ({ operator }, use) => use(operator.configMap('recycler-config')),
  unused: () => Promise.reject(new Error('Nobody asked for this fixture.')),
});

test.describe('Own objects', { tag: '@nightly' }, () => {
  test.beforeEach(({ disrupt, map }) => test.step('Remove it', () => disrupt.delete(map)));
  test('a map returns', { bugs: [1234567] }, async ({ map }, testInfo) => {
    testInfo.annotations.push({ type: 'note', description: 'from the body' });
    await expect(map).toBeRecreated();
  });
  test.skip('is never run', async () => {});
});

theirs.describe('Their group', () => {
  theirs.beforeEach(() => {});
  scenario('quotes-a-secret', { title: 'fails in a step', readOnly: true }, async ({ cluster }) => {
    const secret = await cluster.controllerManager.secret('csr-signer').read();
    await theirs.step('Compare', async () => expect(secret?.data?.['tls.key']).toBe('other'));
  });
});

test('skips itself', { readOnly: true }, async () => test.skip(true, 'It is Tuesday.'));
`;

const project = scratch({
  'package.json': '{ "type": "module" }',
  'playwright.config.ts': `import { withRecovery } from 'ocp-recovery/playwright';
    const reporter = [['json', { outputFile: 'mine.json' }], ['junit', { outputFile: 'mine.xml' }]];
    // The package is linked, and so does not lie in node_modules.
    export default withRecovery({ reporter, build: { external: ['**/dist/**'] } }, { testDir: 'recovery' });`,
  'recovery/fixtures.spec.ts': WITH_FIXTURES,
  'recovery/grouped.spec.ts': caseFile('grouped.spec.ts'),
  'recovery/never-back.spec.ts': caseFile('never-back.spec.ts'),
  'recovery.yaml': 'scenarios: [recovery]\ndeadlines:\n  quiet: 2s\n',
  'node_modules/.keep': '',
});
symlinkSync(ROOT, join(project, 'node_modules/ocp-recovery'));
symlinkSync(join(ROOT, 'node_modules/@playwright'), join(project, 'node_modules/@playwright'));

let lab;
before(async () => {
  lab = await testLab();
  await lab.client.create(namespaces, { metadata: { name: 'never-back' } });
  const { resource, namespace, name } = configMap('map', 'never-back');
  await lab.client.create(resource, { metadata: { namespace, name } });
});
after(() => lab.stop());

function playwright(args, cwd = project) {
  const env = isolated({
    OCP_RECOVERY_KUBECONFIG: lab.file,
    OCP_RECOVERY_CONFIRM: CONFIRM[1],
    ...(cwd === project ? { OCP_RECOVERY_CONFIG: 'recovery.yaml' } : { ARTIFACT_DIR: scratch() }),
  });
  return launch(join(ROOT, 'node_modules/.bin/playwright'), ['test', ...args], { cwd, env }).done;
}

const specsIn = ({ specs = [], suites = [] }) => [...specs, ...suites.flatMap(specsIn)];
const idOf = ({ title }) => title.split(':')[0];
const reported = () => specsIn(JSON.parse(readFileSync(join(project, 'mine.json'), 'utf8')));

test('a test lies in its spec, so FILE:LINE selects it, as does a bug id', async () => {
  const line = lineOf(WITH_FIXTURES, "scenario('quotes-a-secret'");
  assertExit(await playwright(['--list', `recovery/fixtures.spec.ts:${line}`]), 0);
  assert.deepEqual(
    reported().map((spec) => [idOf(spec), spec.file, spec.line]),
    [['quotes-a-secret', 'recovery/fixtures.spec.ts', line]],
  );
  assertExit(await playwright(['--list', '--grep', '1234567']), 0);
  assert.deepEqual(reported().map(idOf), ['own-objects-a-map-returns']);
  assert.deepEqual(reported()[0].tags, ['nightly', 'id-own-objects-a-map-returns', 'reversible', '1234567']);

  const builtIn = await playwright(['--list', '--grep', '1821690'], ROOT);
  assert.match(
    builtIn.stdout,
    /kube-controller-manager\/csr-signer.spec.ts:3:\d+ › csr-signer-delete.*\nTotal: 1 test/,
  );
});

test("test.step, test.describe, hooks and fixtures give a whole plan, and a group's tag selects", async () => {
  const plan = (...args) =>
    cli(['run', ...args, '--dry-run', ...lab.flags, '--config', 'recovery.yaml'], { cwd: project });
  for (const ended of [await plan('with-step'), await plan('own-objects-a-map-returns', '--tag', 'nightly')]) {
    assertExit(ended, 0);
    assert.match(ended.stdout, /oc delete configmaps? recycler-config[^]*to be recreated/);
    assert.doesNotMatch(ended.stdout, /incomplete/);
  }
});

test('under --retries and --workers, scenarios run once and one at a time, and a failure stays one', async () => {
  const ended = await playwright(['--retries=1', '--workers=2', '--fully-parallel']);
  assertExit(ended, 1);
  const of = Object.fromEntries(reported().map((spec) => [idOf(spec), spec.tests[0]]));
  assert.deepEqual(
    Object.fromEntries(Object.entries(of).map(([id, { status }]) => [id, status])),
    {
      'own-objects-a-map-returns': 'expected',
      'own-objects-is-never-run': 'skipped',
      'quotes-a-secret': 'unexpected',
      'skips-itself': 'skipped',
      'with-step': 'expected',
      'never-back': 'unexpected',
    },
    ended.output,
  );
  assert.equal(readFileSync(join(project, 'mine.xml'), 'utf8').match(/<(failure|error) /g).length, 2);
  const { scenarios } = resultsIn(join(project, 'reports'));
  assert.equal(scenarios.find(({ id }) => id === 'never-back').verdict, 'failed');
  assert.deepEqual(scenarios.find(({ id }) => id === 'with-step').warnings, []);
  const deletions = lab
    .audit()
    .filter(
      ({ verb, objectRef, requestURI }) =>
        verb === 'delete' && objectRef.name === 'map' && !requestURI.includes('dryRun'),
    );
  assert.equal(deletions.length, 1, 'the retry disturbed nothing');

  const { location } = of['never-back'].results[0].error;
  assert.deepEqual(
    [basename(location.file), location.line],
    ['never-back.spec.ts', lineOf(caseFile('never-back.spec.ts'), 'toBeRecreated')],
  );

  const { annotations, results } = of['own-objects-a-map-returns'];
  assert.deepEqual(annotations.map(({ type }) => type).sort(), ['issue', 'note', 'verdict']);
  assert.match(annotations.find(({ type }) => type === 'issue').description, /^https:.*1234567$/);
  assert.match(atob(results[0].attachments.find(({ name }) => name === 'recovery-timeline').body), /<svg/);
  assert.match(results[0].steps.find(({ title }) => title === 'Remove it').steps[0].title, /^Delete ConfigMap/);

  const { data } = await lab.client.json(
    'GET',
    '/api/v1/namespaces/openshift-kube-controller-manager/secrets/csr-signer',
  );
  for (const file of ['mine.json', 'mine.xml'])
    assert.ok(!readFileSync(join(project, file), 'utf8').includes(data['tls.key'].slice(60, 100)), `a key in ${file}`);
});

test('flags that cannot be honoured are refused before the cluster is reached', async () => {
  for (const flag of ['--workers', '--repeat-each']) {
    const ended = await playwright([`${flag}=2`, '--grep', '1821690'], ROOT);
    assertExit(ended, 1);
    assert.match(ended.output, new RegExp(`Refused: .*${flag}`));
    assert.doesNotMatch(ended.output, /ocp-recovery-lab/);
    if (flag === '--repeat-each') assert.match(ended.output, /csr-signer.spec.ts:3:/);
  }
});
