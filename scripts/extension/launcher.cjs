// The program inside the extension's executable. Node.js runs only this script there, and Playwright's workers need
// files and a plain Node.js. So it unpacks both into a private folder, and runs `ocp-recovery extension` from that.
const { spawn } = require('node:child_process');
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const paths = require('node:path');
const { getRawAsset } = require('node:sea');
const { deserialize } = require('node:v8');
const { gunzipSync } = require('node:zlib');

let suite;
// openshift-tests signals only this process: SIGINT at a test's timeout, on which the suite undoes its writes, then SIGABRT.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGABRT']) process.on(signal, () => suite.kill(signal));

const root = mkdtempSync(paths.join(tmpdir(), 'ocp-recovery-extension-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
for (const { path, mode, gzipped } of deserialize(Buffer.from(getRawAsset('files')))) {
  mkdirSync(paths.dirname(paths.join(root, path)), { recursive: true });
  writeFileSync(paths.join(root, path), gunzipSync(gzipped), { mode });
}

const args = [paths.join(root, 'bin/ocp-recovery.js'), 'extension', ...process.argv.slice(2)];
suite = spawn(paths.join(root, 'node'), args, { stdio: 'inherit' });
suite.on('exit', (code) => (process.exitCode = code ?? 1));
