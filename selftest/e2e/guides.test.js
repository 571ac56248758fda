// Runs the commands that the guides show, and looks for the output that they show. "…" stands for what is left out.
import assert from 'node:assert/strict';
import { copyFileSync, cpSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'node:test';
import { isolated, launch } from '../support/cli.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { testLab } from '../support/test-lab.js';

/** The labs that each guide asks its reader to start, by the name of their kubeconfig. */
const GUIDES = {
  'README.md': {},
  'docs/verify-a-bug.md': { 'fixed.kubeconfig': {}, 'unfixed.kubeconfig': { fault: 'csr-signer-hot-loop' } },
  'docs/steps-to-script.md': {},
  'docs/tutorial.md': {},
  'docs/after-a-failure.md': {},
  'docs/nightly.md': {},
};

/** A "$" within a fence inside the block is part of what a command printed. */
function commandsIn(page) {
  const commands = [];
  for (const [, , block] of readFileSync(join(ROOT, page), 'utf8').matchAll(/^(`{3,4})console\n([^]*?)^\1$/gm)) {
    let isQuoted = false;
    for (const line of block.split('\n')) {
      if (line.startsWith('```')) isQuoted = !isQuoted;
      if (line.startsWith('$ ') && !isQuoted) commands.push({ command: line.slice(2), shown: [] });
      else commands.at(-1).shown.push(line);
    }
  }
  return commands;
}

/** Times and counts differ from run to run. */
const withoutFigures = (text) => text.replace(/\d+(\.\d+)?( m?s\b)?/g, 'N').replace(/ +/g, ' ');

/** The first of the shown lines that the output lacks, or has out of order. */
function firstMissing(shown, output) {
  let rest = withoutFigures(output);
  return shown
    .flatMap((line) => line.split('…'))
    .find((part) => {
      const wanted = withoutFigures(part).trim();
      const at = rest.indexOf(wanted);
      rest = rest.slice(at + wanted.length);
      return at < 0;
    });
}

test('a line that the output lacks, or has elsewhere, is noticed', () => {
  const output = 'Deleted\nPASSED  back in 1.2 s\n';
  assert.equal(firstMissing(['…', 'PASSED back in 17 ms'], output), undefined);
  assert.equal(firstMissing(['FAILED'], output), 'FAILED');
  assert.equal(firstMissing(['PASSED …', 'Deleted'], output), 'Deleted');
});

describe('the guides', needs('oc'), () => {
  const bin = scratch();
  symlinkSync(join(ROOT, 'bin/ocp-recovery.js'), join(bin, 'ocp-recovery'));
  const env = isolated({ PATH: bin + delimiter + process.env.PATH });

  for (const [page, labs] of Object.entries(GUIDES)) {
    test(`the commands of ${page} print what it shows`, async (t) => {
      const cwd = scratch();
      cpSync(join(ROOT, 'examples'), join(cwd, 'examples'), { recursive: true });
      for (const [kubeconfig, options] of Object.entries(labs)) {
        const lab = await testLab(options);
        t.after(() => lab.stop());
        copyFileSync(lab.file, join(cwd, kubeconfig));
      }
      const commands = commandsIn(page);
      assert.ok(commands.length > 1);
      for (const { command, shown } of commands) {
        const { output } = await launch('bash', ['-c', command.replace(/^npx /, '')], { cwd, env }).done;
        assert.equal(firstMissing(shown, output), undefined, `${command} printed:\n${output}`);
      }
    });
  }
});
