// Scripts as QA types them, against an operator that is fixed and one that is not. The two labs run side by side.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { load } from 'js-yaml';
import { configMaps, namespaces, secrets } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, isolated, run, startRun } from '../support/cli.js';
import { outputsOf } from '../support/leaks.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { outputOf, scripts } from '../support/scripts.js';
import { labWithShop } from '../support/shop-operator.js';
import { configMap, CONFIRM } from '../support/test-lab.js';

const casePath = (name) => join(ROOT, 'selftest/cases', name);
const caseText = (name) => readFileSync(casePath(name), 'utf8');
const DEADLINES = { preflightQuiet: '0s', stillness: '500ms', relapse: '500ms', quiet: '1s', heal: '5s', resync: '5s' };
const SHOP = '-n openshift-shop';
const SET_MODE = `oc patch configmap settings ${SHOP} -p '{"data":{"mode":"tcp"}}'`;
const DELETE = `oc delete configmap owned ${SHOP}`;
const MODE = `oc get configmap rendered ${SHOP} -o jsonpath={.data.mode}`;

/** Each has its steps, and the right verdicts on the fixed and the unfixed operator. */
const CASES = {
  rendered: { steps: caseText('script-own-assertions/rendered.sh'), fixed: ['passed'], unfixed: ['failed'] },
  eventually: {
    steps: `${SET_MODE}\neventually --within 4s '${MODE} | grep -q tcp'`,
    fixed: ['passed'],
    unfixed: ['failed'],
  },
  consistently: {
    steps: `${SET_MODE}\nconsistently --for 2s '${MODE} | grep -q http'`,
    fixed: ['failed'],
    unfixed: ['passed'],
  },
  heals: {
    steps: `oc delete secret seeded ${SHOP}\nheals secret/seeded ${SHOP}`,
    fixed: ['passed'],
    unfixed: ['failed'],
  },
  stays: { steps: `stays cm/owned ${SHOP}\noc set data cm/owned ${SHOP} key=mine`, fixed: ['failed'] },
  'only-reads': { steps: `[ "$(${MODE})" = http ]`, fixed: ['passed'] },
  'true-all-along': {
    steps: `oc create configmap note -n default\noc wait configmap/owned ${SHOP} --for=jsonpath='{.data.key}'=good`,
    fixed: ['inconclusive'],
  },
  'names-nobody': {
    steps: `oc patch configmap wish -n openshift-config -p '{"data":{"colour":"red"}}'`,
    fixed: ['inconclusive'],
  },
  piped: { steps: `${DELETE}\noc delete configmap onwed ${SHOP} | tee /dev/null`, unfixed: ['inconclusive'] },
  handles: {
    steps: `oc project openshift-shop
oc get configmap absent
[ $? = 1 ]
oc get configmap absent 2>&1 | grep -q NotFound
oc patch configmap wish -n openshift-config -p '{"data":{"colour":"red"}}'
is_red() { [ "$(oc get configmap granted -o jsonpath='{.data.colour}')" = red ]; }
eventually is_red`,
    fixed: ['passed'],
  },
  edits: { steps: `oc edit configmap owned ${SHOP}`, unfixed: ['inconclusive'] },
  skips: { steps: 'skip only for AWS\nexit 1', fixed: ['not-applicable'] },
};
for (const folder of ['script-false-passes', 'script-as-typed'])
  for (const [id, right] of Object.entries(JSON.parse(caseText(`${folder}/expected.json`))))
    CASES[id] = { steps: caseText(`${folder}/${id}.sh`), ...right };

describe('scripts', { ...needs('oc', 'jq'), concurrency: true }, () => {
  const labs = {};
  const flags = (build, settings) => [
    ...labs[build].flags,
    ...CONFIRM,
    ...configWith({ deadlines: DEADLINES, ...settings }),
  ];
  before(async () => {
    [labs.fixed, labs.unfixed] = await Promise.all([true, false].map((isFixed) => labWithShop({ isFixed })));
  });
  after(() => Promise.all(Object.values(labs).map((lab) => lab.stop())));

  /** The scripts are run as a team keeps them: in a folder. */
  function testVerdicts(build) {
    const ended = {};
    const chosen = Object.entries(CASES).filter(([, right]) => right[build]);
    before(async () => {
      const folder = scratch({
        ...Object.fromEntries(chosen.map(([id, { steps }]) => [`${id}.sh`, steps])),
        '_lib.sh': 'exit 1',
      });
      Object.assign(ended, await run([folder, '--keep-going', ...flags(build)]));
    });
    test('each script of the folder is run', () =>
      assert.deepEqual(Object.keys(ended.of).sort(), chosen.map(([id]) => id).sort()));
    for (const [id, { [build]: right }] of chosen)
      test(`${id} is ${right.join(' or ')}`, () =>
        assert.ok(right.includes(ended.of[id].verdict), ended.of[id].reason));
    return ended;
  }

  describe('on the unfixed operator', { concurrency: 1 }, () => {
    const ended = testVerdicts('unfixed');

    test('a failure names its line, and each command is a step with its exit code and output', () => {
      const { reason, steps, failure } = ended.of.rendered;
      assert.match(reason, /^Line 3 of rendered\.sh/);
      assert.equal(failure.source.line, 3);
      const typed = steps.filter((step) => step.typed);
      assert.deepEqual(
        typed.map(({ line, exitCode, outcome }) => [line, exitCode, outcome]),
        [
          [1, 0, 'done'],
          [2, 0, 'done'],
          [3, 1, 'failed'],
        ],
      );
      assert.equal(typed[1].command, SET_MODE);
      assert.equal(typed[1].output, 'configmap/settings patched');
      assert.match(ended.of['mistyped-step'].reason, /^Line 2 of /);
      assert.match(ended.of.edits.reason, /ocp-recovery record/);
    });

    test('without its assertion, neither the script nor its saved spec verifies a fix', async () => {
      const without = scripts({ rendered: `set -e\n${SET_MODE}\noc delete configmap owned ${SHOP}` });
      const again = await run([...without, ...flags('unfixed')]);
      assertExit(again, 0);
      assertExit(await cli(['compare', ended.out, again.out, '--out', scratch()]), 3);
      // No project around it has ocp-recovery, as after a global install.
      const saved = await run([join(ended.out, 'steps/rendered.spec.ts'), ...flags('unfixed')]);
      assert.equal(saved.of.rendered.verdict, 'blocked');
      assert.match(saved.of.rendered.reason, /Line 3 of the script asserts: oc wait/);
    });

    test('a known failure keeps no run red, and is reported once it passes', async () => {
      const knownFailures = [
        { id: 'open-bug', release: '4.20', reason: 'OCPBUGS-1' },
        { id: 'sound', reason: 'OCPBUGS-2' },
      ];
      const steps = scripts({
        'open-bug': `${SET_MODE}\n[ "$(${MODE})" = tcp ]`,
        sound: `oc delete configmap owned ${SHOP}`,
      });
      const nightly = await run([...steps, ...flags('unfixed', { knownFailures })]);
      assertExit(nightly, 0);
      assert.equal(nightly.of['open-bug'].knownFailure, 'OCPBUGS-1');
      assert.match(nightly.of.sound.warnings.join(), /OCPBUGS-2/);
    });
  });

  describe('on the fixed operator', { concurrency: 1 }, () => {
    const ended = testVerdicts('fixed');
    const marks = scratch();
    const escape = (name) => casePath(`script-escapes/${name}.sh`);
    const exists = async (name) => (await labs.fixed.client.get(configMap(name, 'escapes'))) !== undefined;
    let env;
    before(async () => {
      const { client, connection, kubeconfig } = labs.fixed;
      for (const name of ['escapes', 'leaks']) await client.create(namespaces, { metadata: { name } });
      for (const name of ['removes-file', 'sourced-login', 'trap-stopped']) {
        await client.create(configMaps, { metadata: { name, namespace: 'escapes' } });
        writeFileSync(join(marks, name), '');
      }
      const { clusters, users } = load(kubeconfig);
      const CA = join(scratch({ ca: atob(clusters[0].cluster['certificate-authority-data']) }), 'ca');
      env = isolated({ MARKS: marks, API: connection.server, TOKEN: users[0].user.token, CA });
    });

    test('when nothing names an operator, the one that reacted is suggested', () =>
      assert.match(ended.of['names-nobody'].reason, /# disturbs: shop/));

    test('a saved spec runs where ocp-recovery is not installed beside it', async () => {
      const folder = scratch({ 'package.json': '{"type":"module"}', 'heals.spec.ts': ended.of.heals.spec });
      assertExit(await run([folder, ...flags('fixed')]), 0);
    });

    test('a dry run prints the commands, and starts no program', async () => {
      const planned = await cli(
        ['run', escape('removes-file'), escape('sourced-login'), '--dry-run', ...labs.fixed.flags],
        { env },
      );
      assertExit(planned, 0);
      assert.match(planned.stdout, /2 {2}oc delete configmap sourced-login -n escapes/);
      assert.ok(existsSync(join(marks, 'removes-file')) && (await exists('sourced-login')));
    });

    test('a script that changes its kubeconfig is stopped before its next command', async () => {
      const remove = 'oc delete configmap sourced-login -n escapes';
      const others = scripts({
        exported: `export KUBECONFIG=${labs.fixed.file}\n${remove}`,
        copied: `cp ${labs.fixed.file} "$KUBECONFIG"\n${remove}`,
        flagged: `${remove} --kubeconfig ${labs.fixed.file} || true`,
      });
      const { results } = await run([escape('sourced-login'), ...others, ...flags('fixed')], { env });
      for (const { verdict, reason } of results.scenarios)
        assert.match(`${verdict} ${reason}`, /^inconclusive .*changed its kubeconfig/);
      assert.ok(await exists('sourced-login'));
    });

    test('a script that is stopped runs its trap, with the gateway still open', async () => {
      await run([escape('trap-stopped'), ...flags('fixed')], { env });
      assert.ok(!existsSync(join(marks, 'trap-stopped')));

      const trap = `trap 'oc get configmap owned ${SHOP} -o name >"$MARKS/read"' EXIT`;
      const started = startRun([...scripts({ waits: `${trap}\nsleep 600` }), ...flags('fixed')], { env });
      await started.until(/sleep 600/);
      started.child.kill('SIGTERM');
      assertExit(await started.finished(), 130);
      assert.equal(readFileSync(join(marks, 'read'), 'utf8'), 'configmap/owned\n');
    });

    test('no output holds a part of a Secret, and harmless names stay', async () => {
      const { objects, secrets: canaries } = load(caseText('script-leaks/cases.yaml'));
      for (const object of objects)
        await labs.fixed.client.create(secrets, { ...object, metadata: { ...object.metadata, namespace: 'leaks' } });
      const harmless = scripts({
        harmless: 'oc get nodes -o yaml | grep -i hostname\noc get clusterrolebindings -o yaml | grep -m1 apiGroup',
      });
      const leaky = await run([casePath('script-leaks/prints-parts.sh'), ...harmless, ...flags('fixed')]);
      assert.ok(readdirSync(join(leaky.out, 'steps')).includes('prints-parts.spec.ts'));
      for (const [name, text] of outputsOf(leaky))
        for (const canary of canaries) assert.ok(!text.includes(canary), `${canary} is in ${name}`);
      assert.match(leaky.of['prints-parts'].outputWithheld, /--publish-output/);
      assert.match(outputOf(leaky.of.harmless), /hostname: master-0[^]*apiGroup: rbac\.authorization\.k8s\.io/);

      const copies = scripts({
        copies: `oc annotate cm settings ${SHOP} note="$(oc get secret seeded ${SHOP} -o jsonpath={.data.word} | base64 -d | cut -c1-9)"`,
      });
      for (const [name, text] of outputsOf(await run([...copies, ...flags('fixed')])))
        assert.ok(!text.includes('seeded-va'), `a part that went into an annotation is in ${name}`);

      const prints = scripts({ prints: 'oc get secret pull -n leaks -o jsonpath={.type}' });
      assert.equal(outputOf((await run([...prints, '--publish-output', ...flags('fixed')])).of.prints), 'Opaque');
    });
  });
});
