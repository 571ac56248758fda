// Scenarios, scripts and a sweep on a cluster with nothing of OpenShift in it, which the last tests mark as hosted and managed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { configMaps, deployments, namespaces, pods, services } from '../../dist/core/kube/resources.js';
import { assertExit, check, configWith, isolated, launch, resultsIn, run } from '../support/cli.js';
import { served } from '../support/contents.js';
import { keeper } from '../support/keeper.js';
import { outputsOf } from '../support/leaks.js';
import { needs, ROOT } from '../support/needs.js';
import { plainCluster } from '../support/plain-cluster.js';
import { workload } from '../support/played-operator.js';
import { scratch } from '../support/scratch.js';
import { project, savedSpecs, scripts, titlesOf } from '../support/scripts.js';
import { sweep } from '../support/sweep.js';
import { audited, configMap, soon } from '../support/test-lab.js';

const map = (name) => [configMaps, { metadata: { name }, data: { colour: 'blue' } }];
const stuck = [services, { metadata: { name: 'stuck' }, spec: { selector: { app: 'server' }, ports: [{ port: 80 }] } }];
const widgets = keeper('widgets', [map('kept'), map('lost'), stuck], { namespace: 'widgets', reports: false });
let hasMadeLost = false;
widgets.repair = (now, wanted) => {
  if (wanted.metadata.name === 'stuck') return now ? undefined : wanted;
  if (wanted.metadata.name !== 'lost') return widgets.mend(now, wanted);
  hasMadeLost ||= now !== undefined;
  return hasMadeLost ? undefined : wanted;
};

/** The operand. It logs each new order. */
async function server({ log, signal }) {
  for (let last; !signal.aborted; await setTimeout(100)) {
    const order = await cluster.client.get(configMap('order', 'widgets')).catch(() => undefined);
    if (order && order.metadata.uid !== last) log.klog('I', 'server.go:1', `took an order for ${order.data.item}`);
    last = order?.metadata.uid;
  }
}

const SETTINGS = {
  operators: [
    { name: 'widgets', namespaces: ['widgets'], deployment: { namespace: widgets.home, name: widgets.deployment } },
  ],
  deadlines: {
    preflightQuiet: '0s',
    quiet: '1s',
    stillness: '500ms',
    syncInterval: '250ms',
    relapse: '1s',
    heal: '8s',
    nudge: '2s',
    resync: '1s',
  },
};
const OWN_SPEC = `scenario('own', { title: 'it comes back' }, async ({ cluster, disrupt }) => {
  const kept = cluster.operator('widgets').configMap('kept');
  await disrupt.delete(kept);
  await expect(kept).toBeRecreated();
});`;

let cluster;
before(async () => {
  cluster = await plainCluster({ ...widgets.programs, 'widgets/server': server });
  await widgets.install(cluster, [[deployments, { metadata: { name: 'server' }, spec: workload('server') }]]);
  await soon(async () => {
    assert.ok(await cluster.client.get(configMap('lost', 'widgets')));
    const { items } = await cluster.client.list({ resource: pods, namespace: 'widgets' });
    assert.equal(items[0].status.phase, 'Running');
  });
});
after(() => cluster?.stop());

const flags = (settings) => [...cluster.flags, '--confirm', cluster.name, ...configWith({ ...SETTINGS, ...settings })];
const verdictOf = ({ verdict, reason }) => `${verdict}: ${reason}`;

async function assertOnlyOwnScenarioRuns(kind) {
  const ended = await run(['--irreversible', ...flags({ spec: OWN_SPEC })]);
  assertExit(ended, 0);
  const builtIn = ended.results.scenarios.filter(({ id }) => id !== 'own');
  assert.ok(builtIn.length >= 12);
  for (const scenario of builtIn)
    assert.match(verdictOf(scenario), new RegExp(`^not-applicable: (This is ${kind}|.* only when it is named)`));
  assert.match(verdictOf(ended.of.own), /^passed: ConfigMap widgets\/kept recovered/);
  assertExit(await check([...cluster.flags, ...configWith(SETTINGS)]), 0);
}

test("on plain Kubernetes, a user's scenario and check pass, and the built-in scenarios do not apply", () =>
  assertOnlyOwnScenarioRuns('plain Kubernetes'));

test('the same holds on MicroShift', async (t) => {
  const marker = configMap('microshift-version', 'kube-public');
  await cluster.client.create(configMaps, { metadata: { name: marker.name, namespace: marker.namespace } });
  t.after(() => cluster.client.delete(marker));
  await assertOnlyOwnScenarioRuns('MicroShift');
});

test("a spec applies a manifest, picks a pod, and judges its containers' logs", async () => {
  const order =
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: order, namespace: widgets }\ndata: { item: bolts }\n';
  const bodies = {
    logs: `await expect(servers).toLog(/order for bolts/, { container: 'server' });
      await expect(await servers.pick(({ spec }) => spec?.nodeName === 'master-0')).notToLog('refused');`,
    unwanted: `await expect(servers).notToLog('an order', { for: '5s' });`,
    silent: `await expect(servers).toLog('never said', { within: '1s' });`,
    mistyped: `await expect(servers).notToLog('an order', { container: 'sever' });`,
    unchanged: `await disrupt.apply(${JSON.stringify(order)});`,
  };
  const specs = Object.entries(bodies).map(
    ([id, body]) => `scenario('${id}', { title: '${id}' }, async ({ cluster, disrupt }) => {
      const servers = cluster.objects({ apiVersion: 'v1', kind: 'Pod', namespace: 'widgets', labels: { app: 'server' } });
      await disrupt.apply('order.yaml');
      ${body}
    });`,
  );
  const files = project({
    'order.yaml': order,
    'logs.spec.ts': `import { expect, scenario } from 'ocp-recovery';\n${specs.join('\n')}`,
  });
  const { of, output } = await run([files['logs.spec.ts'], '--keep-going', ...flags()], {
    cwd: join(files['order.yaml'], '..'),
  });
  assert.match(verdictOf(of.logs), /^passed: .*to log \/order for bolts\//, output);
  assert.match(verdictOf(of.unwanted), /^failed: .*took an order for bolts" in server-/);
  assert.match(verdictOf(of.silent), /^failed: .*none of \d+ lines? matches/);
  assert.match(verdictOf(of.mistyped), /^inconclusive: .*No such pod has run a container named sever/);
  assert.match(verdictOf(of.unchanged), /^inconclusive: The write to ConfigMap widgets\/order changed nothing/);
  assert.equal(await cluster.client.get(configMap('order', 'widgets')), undefined);
});

test(
  "an added or changed field of an operator's object has to heal, and one that is set back proves nothing",
  needs('oc'),
  async () => {
    const patch = (spec) => `oc patch service stuck -n widgets --type=merge -p '${JSON.stringify({ spec })}'\n`;
    const other = patch({ selector: { app: 'other' } });
    const sources = {
      added: patch({ publishNotReadyAddresses: true }),
      reverted: other + patch({ selector: { app: 'server' } }),
      changed: other,
    };
    const { of, output } = await run([...scripts(sources), '--keep-going', ...flags()]);
    assert.match(verdictOf(of.added), /^failed: .*spec\.publishNotReadyAddresses/, output);
    assert.match(verdictOf(of.reverted), /^inconclusive: .*put back by the scenario itself/, output);
    assert.match(verdictOf(of.changed), /^failed: .*Service widgets\/stuck.*spec\.selector/, output);
  },
);

test('record judges a shell, and saves steps that give the same verdict', needs('oc'), async () => {
  const out = scratch();
  const typed = `oc create secret generic typed -n widgets --from-literal=word=typed-Qm42vv-value
oc exec -n widgets deploy/server -- true
oc delete pod -n widgets -l app=server
oc patch service stuck -n widgets -p '{"metadata":{"annotations":{"note":"it'\\''s $(red)"}}}'
oc patch cm kept -n widgets -p '{"data":{"colour":"red"}}'
false`;
  const command = [process.execPath, join(ROOT, 'bin/ocp-recovery.js'), 'record', ...flags(), '--out', out];
  const home = scratch({ '.bashrc': 'export KUBECONFIG=/dev/null' });
  const env = isolated({ HOME: home, TYPED: typed });
  const ended = await launch('setsid', ['-w', 'sh', '-c', 'printf "%s\\n" "$TYPED" | "$@"', 'sh', ...command], { env })
    .done;
  assertExit(ended, 0);
  assert.match(ended.output, /The exec of Pod .* add: --allow-exec/);
  const results = resultsIn(out);
  const [{ id, reason }] = results.scenarios;
  assert.match(reason, /ConfigMap widgets\/kept recovered/);
  for (const [name, text] of outputsOf({ out, output: '' })) assert.doesNotMatch(text, /Qm42vv/, name);

  const script = join(out, `steps/${id}.sh`);
  assert.ok(readFileSync(script, 'utf8').includes(`"it'\\''s $(red)"`));
  const outcomesOf = ({ faults }) => faults.map(({ kind, outcome }) => `${kind} ${outcome}`);
  const withValue = { env: isolated({ HIDDEN_VALUE_1: btoa('again') }) };
  for (const steps of [[script], savedSpecs({ results })]) {
    const again = await run([...steps, ...flags()], withValue);
    assertExit(again, 0);
    assert.deepEqual(outcomesOf(again.of[id]), outcomesOf(results.scenarios[0]));
    assert.match(titlesOf(again.of[id]).join('\n'), /Create Secret widgets\/typed\n[^]*Delete Pod widgets\/server-/);
  }
});

test('an operator that the config describes is swept', async () => {
  const ended = await sweep([...flags(), '--only', 'delete'], { operator: 'widgets' });
  assertExit(ended, 1);
  assert.deepEqual(ended.failures, ['ConfigMap widgets/lost, delete, heals-or-says-so']);
  assert.equal(ended.results.scenarios.find(({ object }) => object === 'ConfigMap widgets/kept').verdict, 'passed');
});

test('a hosted cluster has ClusterOperators for a control plane that it does not run', async () => {
  const create = async (apiVersion, kind, name, status) =>
    (await served(cluster.client, apiVersion, kind))(name, status);
  const conditions = [{ type: 'Available', status: 'True' }];
  await create('config.openshift.io/v1', 'ClusterVersion', 'version', { conditions });
  await create('config.openshift.io/v1', 'Infrastructure', 'cluster', { controlPlaneTopology: 'External' });
  await create('config.openshift.io/v1', 'ClusterOperator', 'kube-controller-manager', { conditions });
  await create('operator.openshift.io/v1', 'KubeControllerManager', 'cluster', {});
  await assertOnlyOwnScenarioRuns('a hosted control plane');

  const swept = await audited(cluster, () => sweep(flags()));
  assertExit(swept, 3);
  assert.match(swept.results.reason, /does not run the kube-controller-manager operator/);
  assert.deepEqual(swept.writes, []);
});

test('a managed cluster is disturbed only with --allow-managed', needs('oc'), async () => {
  await cluster.client.create(namespaces, { metadata: { name: 'openshift-backplane' } });
  const script = scripts({ steps: 'oc delete cm kept -n widgets' });
  const refused = await audited(cluster, () => run([...script, ...flags()]));
  assert.match(verdictOf(refused.of.steps), /^blocked: .*add: --allow-managed$/);
  assert.deepEqual(refused.writes, []);
  const allowed = await run([...script, ...flags(), '--allow-managed']);
  assert.match(verdictOf(allowed.of.steps), /^passed: ConfigMap widgets\/kept recovered/);
});
