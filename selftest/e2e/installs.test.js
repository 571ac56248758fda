import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { cacheFolder } from '../../dist/lab/host/cache.js';
import { VERSION } from '../../dist/core/base/version.js';
import { assertExit, isolated, launch, resultsIn } from '../support/cli.js';
import { brokenLinks } from '../support/links.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

async function succeed(cwd, [program, ...args], env = isolated()) {
  const ended = await launch(program, args, { cwd, env }).done;
  assertExit(ended, 0);
  return ended.stdout;
}

async function emptyProjectWith(source) {
  const project = scratch({ 'package.json': '{ "name": "empty" }' });
  await succeed(project, ['npm', 'install', '--prefer-offline', '--no-audit', source]);
  return project;
}

/** Runs with an empty home and temporary folder, which must stay so. */
async function runIn(project, args) {
  const [HOME, TMPDIR] = [scratch(), scratch()];
  const env = isolated({
    HOME,
    TMPDIR,
    XDG_CACHE_HOME: dirname(cacheFolder()),
    npm_config_cache: scratch(),
    NODE_DISABLE_COMPILE_CACHE: '1',
  });
  await succeed(project, ['npx', '--offline', 'ocp-recovery', 'run', ...args], env);
  assert.deepEqual([...readdirSync(HOME), ...readdirSync(TMPDIR)], []);
  return resultsIn(join(project, 'reports')).scenarios.map(({ id, verdict }) => [id, verdict]);
}

function blocksIn(page, language) {
  const blocks = readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(
    new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, 'g'),
  );
  return [...blocks].map(([, code]) => code);
}

const tutorialBlock = (language) => blocksIn('tutorial.md', language)[0];

/** A fresh clone of the files as they are now, committed or not. */
async function freshClone() {
  const repository = scratch();
  const sources = readdirSync(ROOT).filter((name) => !['.git', 'node_modules', 'dist', 'reports'].includes(name));
  for (const name of sources) cpSync(join(ROOT, name), join(repository, name), { recursive: true });
  await succeed(repository, [
    'sh',
    '-c',
    'git init -q && git add . && git -c user.name=test -c user.email=test@example.test commit -qm test',
  ]);
  return repository;
}

let installing;
/** One project with a tarball in it, which was packed in a fresh clone. */
function projectWithTarball() {
  const install = async () => {
    const packed = scratch();
    await succeed(await freshClone(), ['npm', 'pack', '--prefer-offline', '--pack-destination', packed]);
    return emptyProjectWith(join(packed, readdirSync(packed)[0]));
  };
  return (installing ??= install());
}

test("from a tarball, the tutorial's scenario type-checks, runs and is in the reports", async () => {
  const project = await projectWithTarball();
  const spec = tutorialBlock('ts');
  assert.ok(spec.trim().split('\n').length <= 20);
  mkdirSync(join(project, 'scenarios'));
  writeFileSync(join(project, 'scenarios/signer.spec.ts'), spec);
  writeFileSync(join(project, 'recovery.yaml'), tutorialBlock('yaml'));
  const [, compilerArgs] = /^npx tsc (.*)$/m.exec(readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8'));
  const tsc = [process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), ...compilerArgs.split(' ')];
  await succeed(project, tsc);

  const ran = await runIn(project, ['signer-returns', '1744984', '--lab', '--config', 'recovery.yaml']);
  assert.deepEqual(ran, [
    ['leader-lease-delete', 'passed'],
    ['signer-returns', 'passed'],
  ]);
  for (const file of ['recovery-summary.html', 'verification.md', 'junit_recovery.xml']) {
    assert.match(readFileSync(join(project, 'reports', file), 'utf8'), /signer-returns/);
  }

  writeFileSync(join(project, 'scenarios/signer.spec.ts'), spec.replace('toGoQuiet', 'toBeRecreated'));
  assert.match(
    (await launch(tsc[0], tsc.slice(1), { cwd: project }).done).stdout,
    /toBeRecreated/,
    'the types are not `any`',
  );
});

test('from a tarball, every link in the docs works', async () => {
  assert.deepEqual(brokenLinks(join(await projectWithTarball(), 'node_modules/ocp-recovery')), []);
});

test("from a tarball, the docs' scenario runs in one's own project with the oldest Playwright, beside its other tests", async () => {
  const project = await projectWithTarball();
  const { peerDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const oldest = peerDependencies['@playwright/test'].slice(1);
  await succeed(project, ['npm', 'install', '--prefer-offline', '--no-audit', `@playwright/test@${oldest}`]);
  const [config, spec] = blocksIn('playwright.md', 'ts');
  for (const folder of ['scenarios', 'reports']) rmSync(join(project, folder), { recursive: true, force: true });
  mkdirSync(join(project, 'recovery'));
  writeFileSync(join(project, 'playwright.config.ts'), config);
  writeFileSync(join(project, 'recovery/signer.spec.ts'), spec);
  writeFileSync(
    join(project, 'sum.spec.ts'),
    `import { test, expect } from '@playwright/test';\ntest('adds', () => expect(1 + 1).toBe(2));`,
  );
  const examples = join(project, 'node_modules/ocp-recovery/dist/examples');
  const example = readdirSync(examples).find((name) => name.endsWith('leader-lease.spec.ts'));
  cpSync(join(examples, example), join(project, 'recovery', example));
  const passedUnder = async (...filter) => {
    await succeed(project, ['npx', '--offline', 'playwright', 'test', ...filter]);
    return JSON.parse(readFileSync(join(project, 'mine.json'), 'utf8')).stats.expected;
  };

  assert.equal(await passedUnder('sum'), 1);
  assert.ok(!existsSync(join(project, 'reports')), 'no lab is started for other tests');
  assert.equal(await passedUnder(), 3);
  assert.deepEqual(
    resultsIn(join(project, 'reports')).scenarios.map(({ id, verdict }) => [id, verdict]),
    [
      ['leader-lease-delete', 'passed'],
      ['signer-returns', 'passed'],
    ],
  );
});

test('from a git URL, it builds itself and runs', needs('git'), async () => {
  const project = await emptyProjectWith(`git+file://${await freshClone()}`);
  assert.deepEqual(await runIn(project, ['1821689', '--lab', '--topology', 'single']), [
    ['csr-signer-delete', 'passed'],
  ]);
  assert.ok(existsSync(join(project, 'reports/index.html')));
});

test('it installs globally from a git URL, and then from a tarball in its place', needs('git'), async () => {
  const [prefix, packed] = [scratch(), scratch()];
  await succeed(ROOT, ['npm', 'pack', '--pack-destination', packed]);
  for (const source of [`git+file://${await freshClone()}`, join(packed, `ocp-recovery-${VERSION}.tgz`)]) {
    await succeed(scratch(), ['npm', 'install', '-g', '--prefix', prefix, '--prefer-offline', '--no-audit', source]);
    const installed = join(prefix, 'lib/node_modules/ocp-recovery');
    await succeed(installed, ['npm', 'ls', '--all', '--omit=dev']);
    assert.match(await succeed(scratch(), [join(prefix, 'bin/ocp-recovery'), 'list']), /csr-signer-delete/);
  }
});
