import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { nodes, pods } from '../../dist/core/kube/resources.js';
import { leaseOfNode } from '../../dist/core/openshift/nodes.js';
import { etcd } from '../../dist/core/openshift/operators/overrides.js';
import { isReady } from '../../dist/core/openshift/pods.js';
import { assertExit, check, cli, configWith, run, startRun } from '../support/cli.js';
import { joinControlPlane, mirrorOf, playLeader, WHOLE_ETCD } from '../support/real-node/control-plane.js';
import { needsRealNode, startRealNode } from '../support/real-node/index.js';
import { audited, CONFIRM, soon, testLab } from '../support/test-lab.js';

const KILLS = ['kube-apiserver-kill', 'etcd-kill', 'kube-controller-manager-leader-kill', 'kube-scheduler-leader-kill'];
const STOPS = ['kube-apiserver-stop', 'kubelet-stop'];
const MANIFESTS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'machine-config-daemon'];
/** A real kubelet is slower than the lab's, and backs off before it restarts a container that was killed before. */
const deadlines = { podStart: '2m', nodeReady: '2m', leaderTakeover: '2m', preflight: '2m', recreate: '1m' };

describe('node faults', { concurrency: 1 }, () => {
  let lab;
  before(async () => (lab = await testLab()));
  after(() => lab.stop());

  test("are not applicable on the lab's stand-in nodes", async () => {
    const { results, writes } = await audited(lab, () => run(['--suite', 'nodes', ...lab.flags, ...CONFIRM]));
    assert.deepEqual(
      results.scenarios.map(({ id, verdict }) => [id, verdict]),
      [...KILLS, ...STOPS].map((id) => [id, 'not-applicable']),
    );
    assert.deepEqual(writes, []);
  });

  describe('on a real kubelet', needsRealNode(), () => {
    let node;
    before(async () => {
      // A scenario picks the first pod or node by name.
      node = await startRealNode(lab, 'a-real-node');
      await joinControlPlane(lab, node);
    });
    after(() => node?.stop());

    const flags = (settings) => [
      ...lab.flags,
      ...CONFIRM,
      '--allow-node-faults',
      ...configWith({ deadlines, ...settings }),
    ];
    const own = (steps) =>
      flags({
        spec: `scenario('own', { title: 'own', nodeFaults: true }, async ({ cluster, disrupt }) => { ${steps} });`,
      });
    const containerOf = async (name) => (await lab.client.get(mirrorOf(node, name)))?.status.containerStatuses?.[0];
    const kubelet = (property) => node.shell(`systemctl show --value --property ${property} kubelet.service`);
    const serverIsBack = async () => assert.ok(isReady(await lab.client.get(mirrorOf(node, 'kube-apiserver'))));

    async function assertNothingLeft() {
      assert.equal(node.shell("systemctl list-units --all --no-legend 'ocp-recovery-*'"), '');
      assert.deepEqual(
        node.shell('ls -A /etc/kubernetes/manifests | grep pod').split('\n'),
        MANIFESTS.map((name) => `${name}-pod.yaml`),
      );
      assert.deepEqual((await lab.client.list({ resource: pods, namespace: 'kube-system' })).items, []);
    }

    /** Has the node's systemd-run report success, and arm nothing, for the timer whose name ends so. */
    function loseTimer(t, ending) {
      const script = `#!/bin/sh\ncase "$3" in *${ending}) exit 0;; esac\nexec /tmp/systemd-run "$@"\n`;
      node.shell(
        'cp /usr/bin/systemd-run /tmp; cat > /tmp/lossy; chmod +x /tmp/lossy; mount --bind /tmp/lossy /usr/bin/systemd-run',
        script,
      );
      t.after(() => node.shell('umount /usr/bin/systemd-run'));
    }

    test('no other flag is consent to them, and a scenario must declare them', async () => {
      const others = ['--irreversible', '--allow-exec'];
      const ended = await audited(lab, () => run(['etcd-kill', ...lab.flags, ...CONFIRM, ...others]));
      assert.equal(ended.of['etcd-kill'].verdict, 'blocked');
      assert.match(ended.of['etcd-kill'].reason, /--allow-node-faults/);
      // The kubelet writes as the same user.
      assert.deepEqual(
        ended.writes.filter((write) => !write.includes('node')),
        [],
      );

      const spec = `scenario('own', { title: 'own' }, ({ cluster, disrupt }) => disrupt.stopKubelet(cluster.node('${node.name}')));`;
      const undeclared = await run(['own', ...flags({ spec })]);
      assertExit(undeclared, 2);
      assert.match(undeclared.output, /nodeFaults: true/);
    });

    test("a stop that would get the node's pods evicted is refused", async () => {
      const steps = `await disrupt.stopKubelet(cluster.node('${node.name}'), { for: '6m' });`;
      const ended = await run(['own', ...own(steps)]);
      assertExit(ended, 2);
      assert.match(ended.output, /A stop lasts from 30 s to 5 min/);
    });

    test('the guard refuses them unless the control plane is whole', async () => {
      const { containerID } = await containerOf('etcd');
      const refusedFor = async (ref, broken, mended, subresource) => {
        await lab.client.patch(ref, broken, { subresource });
        const { of } = await run(['own', ...own(`await disrupt.stopKubelet(cluster.node('${node.name}'));`)]);
        await lab.client.patch(ref, mended, { subresource });
        assert.equal(of.own.verdict, 'blocked', of.own.reason);
        return of.own.reason;
      };
      const members = (status) => ({ status: { conditions: WHOLE_ETCD.with(1, { ...WHOLE_ETCD[1], status }) } });
      assert.match(await refusedFor(etcd.config, members('True'), members('False'), 'status'), /EtcdMembersDegraded/);
      const cordon = (unschedulable) => ({ spec: { unschedulable } });
      const other = { resource: nodes, name: 'master-1' };
      assert.match(await refusedFor(other, cordon(true), cordon(null)), /master-1 is cordoned/);
      assert.equal((await containerOf('etcd')).containerID, containerID);
      await assertNothingLeft();
    });

    test('the only node of a control plane may lose a container, and nothing more', async (t) => {
      const setRoles = async (value) => {
        const labels = { 'node-role.kubernetes.io/master': value, 'node-role.kubernetes.io/control-plane': value };
        for (const index of [0, 1, 2])
          await lab.client.patch({ resource: nodes, name: `master-${index}` }, { metadata: { labels } });
      };
      await setRoles(null);
      t.after(() => setRoles(''));
      const { of } = await run(['etcd-kill', ...STOPS, ...flags()]);
      assert.deepEqual(
        ['etcd-kill', ...STOPS].map((id) => of[id].verdict),
        ['passed', 'not-applicable', 'not-applicable'],
        of['etcd-kill'].reason,
      );
    });

    test('each scenario of the suite lands, is proved and ends, and its recording agrees', async (t) => {
      t.after(await playLeader(lab, node, 'kube-controller-manager', 'kube-system'));
      t.after(await playLeader(lab, node, 'kube-scheduler', 'openshift-kube-scheduler'));
      const names = MANIFESTS.slice(0, 4);
      const [containers, kubeletBefore] = [await Promise.all(names.map(containerOf)), kubelet('InvocationID')];
      const ended = await run(['--suite', 'nodes', ...flags()]);
      assertExit(ended, 0);
      for (const id of [...KILLS, ...STOPS]) {
        const { verdict, reason, faults, cleanup, warnings, recording } = ended.of[id];
        assert.deepEqual([verdict, cleanup, warnings], ['passed', 'clean', []], reason);
        assert.deepEqual(
          faults.map(({ kind, outcome }) => [kind, outcome]),
          [['node', 'resolved']],
        );
        if (STOPS.includes(id)) assert.ok(faults[0].ms >= 30_000);
        assert.equal((await check([join(ended.out, recording)])).report.reason, reason);
      }
      for (const [index, name] of names.entries()) {
        const now = await containerOf(name);
        assert.notEqual(now.containerID, containers[index].containerID);
        if (name !== 'kube-apiserver') assert.equal(now.lastState.terminated.exitCode, 137);
      }
      assert.notEqual(kubelet('InvocationID'), kubeletBefore);
      assert.equal((await containerOf('etcd')).ready, true);
      await assertNothingLeft();
    });

    test('a second fault is refused until the cluster has recovered from the first', async () => {
      const kill = (name) => `disrupt.killContainer(await cluster.operator('${name}').operandPods.pick(), '${name}')`;
      const { of } = await run(['own', ...own(`await Promise.all([${kill('kube-scheduler')}, ${kill('etcd')}]);`)]);
      assert.equal(of.own.verdict, 'inconclusive');
      assert.match(of.own.reason, /A second node fault was refused/);
      await soon(assertNothingLeft);
    });

    test('a fault whose undo is not seen armed is refused', async (t) => {
      loseTimer(t, '-undo');
      const invocation = kubelet('InvocationID');
      const { of } = await run(['kubelet-stop', ...flags()]);
      assert.equal(of['kubelet-stop'].verdict, 'inconclusive');
      assert.match(of['kubelet-stop'].reason, /undo could not be armed/);
      assert.equal(of['kubelet-stop'].cleanup, 'clean');
      await assertNothingLeft();
      assert.equal(kubelet('InvocationID'), invocation);
    });

    test('a fault that does not land is inconclusive', async (t) => {
      loseTimer(t, '-fault');
      const { of } = await run(['kube-apiserver-kill', ...flags({ deadlines: { ...deadlines, podStart: '10s' } })]);
      assert.equal(of['kube-apiserver-kill'].verdict, 'inconclusive');
      assert.match(of['kube-apiserver-kill'].reason, /Expected the fault to land/);
    });

    test('Ctrl-C ends the stop of a static pod early', async () => {
      const running = startRun(['kube-apiserver-stop', ...flags({ deadlines: { ...deadlines, nodeFault: '5m' } })]);
      await running.until(/done +Expect the fault to land/);
      running.child.kill('SIGINT');
      assertExit(await running.finished(), 130);
      // On a busy machine, the few seconds after an interruption may not be enough to start a pod.
      assertExit(await cli(['restore', ...lab.flags, ...CONFIRM]), 0);
      await soon(serverIsBack);
      await assertNothingLeft();
    });

    test('after SIGKILL in mid-fault, the node comes back by itself', async () => {
      const killSuiteIn = async (id, isInForce) => {
        const running = startRun([id, ...flags()]);
        await running.until(/done +Stop /);
        await soon(isInForce);
        running.child.kill('SIGKILL');
        await running.done;
      };
      const restore = async () => {
        await soon(assertNothingLeft);
        assertExit(await cli(['restore', ...lab.flags, ...CONFIRM]), 0);
      };

      await killSuiteIn('kubelet-stop', () => assert.equal(kubelet('ActiveState'), 'inactive'));
      const { spec } = await lab.client.get(leaseOfNode(node.name));
      await soon(async () => assert.notDeepEqual((await lab.client.get(leaseOfNode(node.name))).spec, spec));
      await restore();

      await killSuiteIn('kube-apiserver-stop', async () =>
        assert.equal(await containerOf('kube-apiserver'), undefined),
      );
      await soon(serverIsBack);
      await restore();
    });
  });
});
