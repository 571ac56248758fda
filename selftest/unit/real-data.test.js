import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { readPath } from '../../core/history/read-path.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { View } from '../../core/history/view.js';
import { obstaclesIn } from '../../core/openshift/readiness.js';
import { assertExit, check } from '../support/cli.js';
import { needsShared, SHARED } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

const UPGRADES = join(SHARED, 'dumps/oc-upgrade-status-4.14-4.20');
const expectedIn = (folder) => Object.entries(JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')));

describe('recordings of the real operators', needsShared, () => {
  for (const [name, { failed, undecided }] of expectedIn(join(SHARED, 'recordings'))) {
    test(name, async () => {
      const ended = await check([join(SHARED, 'recordings', `${name}.jsonl.gz`)]);
      assert.deepEqual(
        ended.failed.filter((id) => !undecided.includes(id)),
        failed,
      );
      assertExit(ended, ended.failed.length > 0 ? 1 : 0);
    });
  }
});

describe('dumps of healthy clusters', needsShared, () => {
  for (const name of readdirSync(join(SHARED, 'dumps')).filter((each) => /^(mg|inspect)-/.test(each))) {
    test(name, async () => {
      const ended = await check([join(SHARED, 'dumps', name)]);
      assertExit(ended, 0);
      const passed = ended.report.findings.filter(({ verdict }) => verdict === 'passed');
      // Neither must-gather is encrypted, and each partial set holds the data of one check.
      assert.equal(passed.length, name.startsWith('mg-') ? 10 : 1);
    });
  }
});

describe('clusters in mid-upgrade', needsShared, () => {
  for (const [name, { preflight, unhealthy }] of expectedIn(UPGRADES)) {
    test(name, async () => {
      const folder = scratch();
      for (const file of ['co', 'cv', 'node'].map((kind) => `${name}-${kind}.yaml`)) {
        if (existsSync(join(UPGRADES, file))) copyFileSync(join(UPGRADES, file), join(folder, file));
      }
      const view = new View();
      await readPath(folder, () => (entry) => view.observe(entry), new Scrubber());
      assert.equal(obstaclesIn(view, []).length > 0 ? 'blocked' : 'ready', preflight);

      const { verdict, message } = (await check([folder])).of['operators-healthy'];
      const named = new Set(
        [...message.matchAll(/^(?: +also +)?ClusterOperator (\S+) is/gm)].map(([, operator]) => operator),
      );
      assert.deepEqual(named, new Set(unhealthy));
      assert.equal(verdict, unhealthy === null ? 'not-applicable' : unhealthy.length > 0 ? 'failed' : 'passed');
    });
  }
});
