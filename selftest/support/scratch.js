import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const root = mkdtempSync(join(tmpdir(), 'ocp-recovery-test-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

/** A new folder that goes when the test process ends, holding `files` by relative path. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(root, 'd'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function scratchFile(name, content) {
  return join(scratch({ [name]: content }), name);
}
