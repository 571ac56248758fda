import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './needs.js';
import { scratch } from './scratch.js';

/** Only so that a hang fails its test, and not the whole job. */
const HANG = 10 * 60_000;

/** No test may reach the user's own cluster, proxy or artifacts. */
export function isolated(extra = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(https?_proxy|no_proxy|ARTIFACT_DIR|NODE_TEST_CONTEXT|OCP_RECOVERY_(?!BINARIES).*)$/i.test(name),
  );
  return { ...Object.fromEntries(inherited), KUBECONFIG: join(scratch(), 'none'), ...extra };
}

/** Starts a program. `done` resolves with its exit code and output; `until` when the output matches. */
export function launch(program, args, { env = isolated(), cwd = scratch(), timeout = HANG } = {}) {
  const child = spawn(program, args, {
    env,
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout,
    killSignal: 'SIGKILL',
  });
  const seen = { stdout: '', stderr: '', output: '' };
  const waiting = new Set();
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      seen[name] += text;
      seen.output += text;
      for (const look of waiting) look();
    });
  }
  const done = new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...seen })),
  );
  const until = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => pattern.test(seen.output) && resolve();
      waiting.add(look);
      look();
      done.then(() => reject(new Error(`It ended without printing ${pattern}:\n${seen.output}`)), reject);
    });
  return { child, done, until };
}

export function start(args, options) {
  return launch(process.execPath, [join(ROOT, 'bin/ocp-recovery.js'), ...args], options);
}

export function cli(args, options) {
  return start(args, options).done;
}

export function resultsIn(out) {
  return JSON.parse(readFileSync(join(out, 'results.json'), 'utf8'));
}

/** Starts `ocp-recovery run`. What `finished()` gives also has the results, and `of` has them by scenario id. */
export function startRun(args, options) {
  const out = scratch();
  const started = start(['run', ...args, '--out', out], options);
  const finished = async () => {
    const ended = await started.done;
    const results = resultsIn(out);
    return { ...ended, out, results, of: Object.fromEntries(results.scenarios.map((each) => [each.id, each])) };
  };
  return { ...started, finished };
}

export function run(args, options) {
  return startRun(args, options).finished();
}

export function assertExit({ code, output }, expected) {
  assert.equal(code, expected, `exit code ${code}, not ${expected}:\n${output}`);
}

/** The findings of `check --json`, by check. */
export async function check(args) {
  const ended = await cli(['check', ...args, '--json']);
  assert.ok(ended.stdout.startsWith('{'), ended.output);
  const report = JSON.parse(ended.stdout);
  const failed = report.findings.filter(({ verdict }) => verdict === 'failed').map((finding) => finding.check);
  return {
    ...ended,
    report,
    failed,
    of: Object.fromEntries(report.findings.map((finding) => [finding.check, finding])),
  };
}

/** The `--config` flag for these settings, and for a project of one's own with this spec in it. */
export function configWith({ spec, ...settings }) {
  const files = {
    'config.json': JSON.stringify({ ...settings, ...(spec && { scenarios: ['specs'] }) }),
    'node_modules/.keep': '',
  };
  const project = scratch({
    ...files,
    ...(spec && { 'specs/own.spec.ts': `import { expect, scenario } from 'ocp-recovery';\n${spec}` }),
  });
  symlinkSync(ROOT, join(project, 'node_modules/ocp-recovery'));
  return ['--config', join(project, 'config.json')];
}
