// What the real `oc` can and cannot do through the gateway, on one lab.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { namespaces, nodes, pods, resource } from '../../dist/core/kube/resources.js';
import { assertExit, cli, isolated, run, startRun } from '../support/cli.js';
import { contentsOf, fill } from '../support/contents.js';
import { collectSecrets, outputsOf } from '../support/leaks.js';
import { needs } from '../support/needs.js';
import { workload } from '../support/played-operator.js';
import { scratch, scratchFile } from '../support/scratch.js';
import { outputOf, project, QUICK, savedSpecs, scripts, titlesOf } from '../support/scripts.js';
import { audited, configMap, CONFIRM, JOURNAL_HOME, soon, testLab } from '../support/test-lab.js';

const SHOP = 'shop';
/** The shop has no operator, so these scripts name one to judge. */
const BEGIN = `# disturbs: kube-controller-manager
set -e
oc config set-context --current --namespace ${SHOP} >/dev/null
`;
const NODE = { resource: nodes, name: 'master-0' };
const API_SERVER = { resource: resource('config.openshift.io/v1', 'APIServer'), name: 'cluster' };
const BUDGETS = { resource: resource('policy/v1', 'PodDisruptionBudget'), namespace: SHOP };
const BUDGET = `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web, namespace: ${SHOP} }
spec: { minAvailable: 1, selector: { matchLabels: { app: web } } }
`;
const map = (name, labels) => ({ kind: 'ConfigMap', metadata: { name, labels }, data: { key: 'old' } });

describe('the gateway', needs('oc'), () => {
  let lab;
  let original;
  const live = (args, options) => run([...args, ...lab.flags, ...CONFIRM, ...QUICK], options);
  const dryRun = (args) => audited(lab, () => cli(['run', ...args, ...lab.flags, '--dry-run']));
  const realWrites = ({ requests }) =>
    requests
      .filter(({ verb, objectRef }) => !['get', 'list', 'watch'].includes(verb) && objectRef?.namespace === SHOP)
      .filter(({ verb, requestURI }) => verb !== 'delete' && !requestURI.includes('dryRun=All'));

  async function state() {
    const { metadata, spec } = await lab.client.get(NODE);
    return {
      shop: await contentsOf(lab.client, SHOP),
      node: { labels: metadata.labels, spec },
      apiServer: (await lab.client.get(API_SERVER)).spec,
      budgets: (await lab.client.list(BUDGETS)).items.length,
    };
  }
  async function podsAreUp() {
    const { items } = await lab.client.list({ resource: pods, namespace: SHOP });
    assert.deepEqual(
      items.map(({ status }) => status.phase),
      ['Running'],
    );
  }

  before(async () => {
    lab = await testLab();
    await fill(lab.client, SHOP, [
      ...['edited', 'patched', 'replaced', 'applied', 'deleted'].map((name) => map(name)),
      ...['one', 'two'].map((name) => map(name, { batch: 'yes' })),
      { kind: 'Secret', metadata: { name: 'login' }, stringData: { user: 'stored-Zx81kq-value' } },
      { kind: 'Deployment', metadata: { name: 'web' }, spec: { replicas: 1, ...workload('web') } },
      { kind: 'Service', metadata: { name: 'web' }, spec: { ports: [{ port: 80 }] } },
    ]);
    await soon(podsAreUp);
    original = await state();
  });
  after(() => lab.stop());

  test('each form of write lands, is a step of the report, and is undone', async () => {
    const { 'forms.sh': script } = project({
      'budget.yaml': BUDGET,
      'forms.sh': String.raw`${BEGIN}
cd "$(dirname "$0")"
is() { [ "$1" = "$2" ] || { echo "expected $2, got $1"; exit 9; }; }
KUBE_EDITOR='sed -i s/old$/edit/' oc edit cm edited
oc patch cm patched --type=merge -p '{"data":{"key":"merge"}}'
oc patch cm patched --type=json -p '[{"op":"test","path":"/data/key","value":"merge"},{"op":"replace","path":"/data/key","value":"json"}]'
oc get cm replaced -o yaml | sed 's/: old$/: put/' | oc replace -f -
echo '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"applied"},"data":{"key":"apply"}}' | oc apply --server-side --force-conflicts -f -
oc create cm created --from-literal=key=new
oc delete cm deleted
oc delete --raw '/api/v1/namespaces/${SHOP}/configmaps?labelSelector=batch%3Dyes' >/dev/null
is "$(oc get cm -o jsonpath='{.items[*].data.key}')" 'apply new edit json put'

oc apply -f budget.yaml
oc patch apiserver cluster --type=merge -p '{"spec":{"additionalCORSAllowedOrigins":["example"]}}'
is "$(oc patch service web --subresource=status --type=merge -p '{"status":{"conditions":[{"type":"Seen","status":"True","reason":"Test","message":"","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}' -o jsonpath='{.status.conditions[0].type}')" Seen
oc label node master-0 role=test
oc adm taint node master-0 test:PreferNoSchedule
oc adm cordon master-0
is "$(oc get node master-0 -o jsonpath='{.metadata.labels.role} {.spec.taints[?(@.key=="test")].effect} {.spec.unschedulable}')" 'test PreferNoSchedule true'
oc adm uncordon master-0

pod=$(oc get pod -o wide | grep master- | cut -d' ' -f1)
evict() { echo "{\"apiVersion\":\"policy/v1\",\"kind\":\"Eviction\",\"metadata\":{\"name\":\"$pod\"}}" | oc create --raw "/api/v1/namespaces/${SHOP}/pods/$pod/eviction" -f -; }
oc delete pdb web
evict
oc set image deployment/web web=other
oc scale deployment/web --replicas=0
is "$(oc get deployment web -o jsonpath='{.spec.replicas} {..containers[0].image}')" '0 other'

oc get co kube-apiserver
grep -m1 created < <(oc get cm created --watch)
oc logs -n openshift-kube-controller-manager-operator -l app --tail=-1 | grep -c . >/dev/null
oc get --raw /metrics | grep -c '^apiserver_request_total' >/dev/null
`,
    });
    const ended = await live([script]);
    const { forms } = ended.of;
    // No operator looks after the shop, so there is no recovery to pass.
    assert.doesNotMatch(forms.reason, /^Line /);
    assert.ok(['passed', 'inconclusive'].includes(forms.verdict), ended.output);
    const titles = titlesOf(forms).join('\n');
    for (const step of [
      ...['edited', 'patched', 'replaced', 'applied'].map((name) => `Patch ConfigMap shop/${name}`),
      ...['deleted', 'one', 'two'].map((name) => `Delete ConfigMap shop/${name}`),
      'Create ConfigMap shop/created',
      'Create PodDisruptionBudget shop/web',
      'Patch APIServer cluster',
      'Patch the status of Service shop/web',
      'Patch Node master-0',
      'Evict Pod shop/web-',
      'Patch Deployment shop/web',
    ])
      assert.ok(titles.includes(step), `${step} is not in:\n${titles}`);
    assert.match(forms.steps.find(({ title }) => title.includes('oc delete cm deleted')).output, /"deleted" deleted/);
    assert.deepEqual(await state(), original);
    const service = await lab.client.get({ resource: resource('v1', 'Service'), namespace: SHOP, name: 'web' });
    assert.equal(service.status.conditions, undefined);
    assert.equal(
      readFileSync(join(ended.out, 'steps/forms.spec.ts'), 'utf8').split('\n').slice(1).join('\n'),
      forms.spec,
    );

    await soon(podsAreUp);
    // The saved spec blocks itself until the script's own assertions have been dealt with.
    forms.spec = forms.spec.replace(/^ *cluster\.blockedIf\([^]*?\);\n/gm, '');
    const again = await live(savedSpecs(ended));
    assert.ok(titlesOf(again.of.forms).includes('Patch Deployment shop/web'), again.output);
    assert.deepEqual(await state(), original);
    await soon(podsAreUp);
  });

  test('without consent a script does not start, and --dry-run --execute plans its writes', async () => {
    const marker = join(scratch(), 'ran');
    const script = scripts({
      plan: `${BEGIN}touch ${marker}
for i in 1 2; do oc patch cm patched -p '{"data":{"key":"new"}}'; done
oc delete cm deleted
oc create cm created
oc scale deployment/web --replicas=0`,
    });
    const refused = await audited(lab, () => run([...script, ...lab.flags]));
    assertExit(refused, 3);
    assert.match(refused.of.plan.reason, /add: --confirm ocp-recovery-lab/);
    assert.deepEqual([refused.writes, existsSync(marker)], [[], false]);

    const { uid } = (await lab.client.get(configMap('deleted', SHOP))).metadata;
    const planned = await dryRun([...script, '--execute']);
    assertExit(planned, 0);
    assert.match(
      planned.stdout,
      /Patch ConfigMap shop\/patched, 2 times\n[^]*oc delete configmap deleted -n shop\n[^]*Create ConfigMap shop\/created\n[^]*"replicas":0/,
    );
    assert.deepEqual(realWrites(planned), []);
    assert.equal((await lab.client.get(configMap('deleted', SHOP))).metadata.uid, uid);
    assert.deepEqual(await state(), original);
  });

  test('what has no undo or would do harm is refused with a reason, and only our credential is let in', async () => {
    const { headers } = await lab.connection.credentials(false);
    const env = isolated({ USERS_TOKEN: Object.values(headers)[0].replace('Bearer ', '') });
    const { 'refused.sh': script } = project({
      'refused.sh': `${BEGIN}set +e
oc exec deploy/web -- true
oc port-forward deploy/web :80
oc debug deploy/web -- true
oc delete namespace ${SHOP}
oc patch clusterversion version --type=merge -p '{"spec":{"desiredUpdate":{"image":"example/release","force":true}}}'
oc delete cm bound-sa-token-signing-certs -n openshift-kube-apiserver
oc get cm --as system:admin
oc get cm --token "$USERS_TOKEN"
echo "copies of the credential: $(grep -c "$USERS_TOKEN" "$KUBECONFIG")"`,
    });
    const ended = await live([script], { env });
    assertExit(ended, 3);
    assert.match(
      ended.of.refused.reason,
      /^Line 5 of refused.sh was refused\. .*The exec of Pod .*has no undo.*--allow-exec/,
    );
    const output = outputOf(ended.of.refused);
    for (const expected of [
      /The exec of Pod .*has no undo\. To go ahead, add: --allow-exec/,
      /The portforward of Pod .*--allow-exec/,
      /Create Pod \S+debug.*--allow-exec/,
      /To delete Namespace shop has no undo/,
      /an upgrade cannot be called off/,
      /No scenario may delete ConfigMap/,
      /--as cannot be used/,
      /You must be logged in/,
      /copies of the credential: 0/,
    ])
      assert.match(output, expected);
    assert.deepEqual(await state(), original);
  });

  test('--irreversible lets a stream and a deletion without undo through', async () => {
    await lab.client.create(namespaces, { metadata: { name: 'spare' } });
    // The lab's nodes run no commands. A watch over a WebSocket takes the same way through the gateway.
    const { 'lasting.sh': script } = project({
      'stream.cjs': `const { clusters: [{ cluster }], users: [{ user }] } = JSON.parse(process.argv[2]);
const headers = { authorization: 'Bearer ' + user.token, connection: 'Upgrade', upgrade: 'websocket', origin: cluster.server,
  'sec-websocket-version': 13, 'sec-websocket-key': btoa('sixteen letters.') };
const url = cluster.server + '/api/v1/namespaces/${SHOP}/configmaps?watch=true';
require('https').get(url, { headers, ca: atob(cluster['certificate-authority-data']) }).on('upgrade', (_, socket, head) => {
  socket.unshift(head);
  socket.on('data', (frame) => frame.includes('ADDED') && (console.log('a frame came'), process.exit()));
});`,
      'lasting.sh': `${BEGIN}node "$(dirname "$0")/stream.cjs" "$(oc config view --raw -o json)"
oc exec deploy/web -- true || true
oc delete namespace spare --wait=false`,
    });
    const ended = await audited(lab, () => live([script, '--irreversible']));
    assert.equal(ended.of.lasting.cleanup, 'partial', ended.output);
    assert.match(ended.of.lasting.cleanupNotes.join('\n'), /The exec of Pod[^]*Namespace spare is irreversible/);
    assert.match(outputOf(ended.of.lasting), /a frame came/);
    assert.ok(ended.requests.some(({ objectRef }) => objectRef?.subresource === 'exec'));
    assert.match(ended.of.lasting.spec, /irreversible: "What is done to Namespace spare stays."/);
    await soon(async () => assert.equal(await lab.client.get({ resource: namespaces, name: 'spare' }), undefined));
  });

  test('a Secret that is typed or printed is in no output', async (t) => {
    const known = await collectSecrets(lab);
    t.after(() => known.stop());
    const ended = await live(
      scripts({
        typed: `${BEGIN}set -x
oc create secret generic typed --from-literal=word=typed-Qm42vv-value
oc patch secret login -p '{"stringData":{"more":"patched-Hh77ab-value"}}'
oc patch secret absent -p '{"stringData":{"more":"unsent-Tt19cd-value"}}' || true
oc get secret login -o jsonpath='{.data.user}' | base64 -d
oc get secret typed -o yaml
oc get secrets -n openshift-config-managed -o json
exit 1`,
      }),
    );
    assertExit(ended, 1);
    assert.ok(titlesOf(ended.of.typed).includes('Create Secret shop/typed'), ended.output);
    assert.equal(outputOf(ended.of.typed), '');
    assert.match(ended.of.typed.outputWithheld, /--publish-output/);
    await known.assertAbsentFrom(ended);
    for (const [name, text] of outputsOf(ended)) assert.doesNotMatch(text, /Qm42vv|Hh77ab|Tt19cd|Zx81kq/, name);
    assert.match(ended.of.typed.spec, /word: process\.env\.HIDDEN_VALUE_1/);
    assert.deepEqual(await state(), original);
  });

  test('after SIGKILL the script is gone, and restore undoes its writes', async () => {
    const pidFile = join(scratch(), 'pid');
    const script = scripts({
      killed: `${BEGIN}echo $$ > ${pidFile}
oc patch cm patched -p '{"data":{"key":"new"}}'
oc create cm created
oc delete cm deleted
sleep 600`,
    });
    const started = startRun([...script, ...lab.flags, ...CONFIRM, ...QUICK]);
    await started.until(/Delete ConfigMap shop\/deleted/);
    started.child.kill('SIGKILL');
    await started.done;
    const status = `/proc/${readFileSync(pidFile, 'utf8').trim()}/status`;
    await soon(() => assert.ok(!existsSync(status) || /zombie/.test(readFileSync(status, 'utf8'))));
    assert.notDeepEqual(await state(), original);

    assertExit(await cli(['restore', ...lab.flags, ...CONFIRM]), 0);
    assert.deepEqual(await state(), original);
    assert.equal(await lab.client.get(JOURNAL_HOME), undefined);
  });

  test("a script's exit code counts, a loop is stopped, and what no operator owns proves nothing", async () => {
    const patch = `oc patch cm patched -n ${SHOP} -p '{"data":{"key":"new"}}'`;
    const sources = {
      fails: `${patch}\necho 'it <b>broke</b>'\nexit 7`,
      early: 'oc get cm absent',
      // As Notepad saves it.
      unknown: `\uFEFF${patch}\r\nno-such-program\r\ntrue\r\n`,
      ownerless: patch,
      token: `oc create token default -n ${SHOP} | cut -c1-3`,
      endless: `# stop-after: 1s\nwhile true; do sleep 0.1; done`,
    };
    const ended = await live([...scripts(sources), '--keep-going']);
    const verdictOf = (id) => `${ended.of[id].verdict}: ${ended.of[id].reason}`;
    assert.match(verdictOf('fails'), /^failed: Line 3 of fails.sh ended the script with exit code 7\.[^]*it <b>broke/);
    assert.match(verdictOf('early'), /^inconclusive: Line 1 of early.sh failed[^]*"absent" not found/);
    assert.match(verdictOf('unknown'), /^inconclusive: Line 2 of unknown.sh needs a program .*no-such-program/);
    assert.match(verdictOf('ownerless'), /^inconclusive: [^]*No operator is known to read/);
    assert.match(verdictOf('endless'), /^inconclusive: Line 2 of endless.sh was cut off/);
    assert.ok(titlesOf(ended.of.endless).includes('Run endless.sh, until it was stopped after 1s'));
    assert.ok(ended.of.token.outputWithheld);
    assert.doesNotMatch(outputOf(ended.of.token), /eyJ/);
    assert.doesNotMatch(readFileSync(join(ended.out, 'recovery-summary.html'), 'utf8'), /<b>broke/);
  });

  test('a deletion is refused to a user who could not undo it', async () => {
    const rbac = (kind, name, content) =>
      lab.client.create(resource('rbac.authorization.k8s.io/v1', kind), { metadata: { name }, ...content });
    await rbac('ClusterRole', 'limited', {
      rules: [
        { apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch', 'update', 'patch', 'delete'] },
        { apiGroups: ['*'], resources: ['namespaces', 'leases', 'secrets', 'configmaps'], verbs: ['create'] },
      ],
    });
    await rbac('ClusterRoleBinding', 'limited', {
      roleRef: { kind: 'ClusterRole', name: 'limited' },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: SHOP }],
    });
    const path = `/api/v1/namespaces/${SHOP}/serviceaccounts/default/token`;
    const { status } = await lab.client.json('POST', path, { spec: {} });
    const kubeconfig = scratchFile('kubeconfig', lab.kubeconfig.replace(/(token"?: ?)\S+/, `$1"${status.token}"`));
    const ended = await run([
      ...scripts({ limited: `oc delete service web -n ${SHOP}` }),
      '--kubeconfig',
      kubeconfig,
      ...CONFIRM,
      ...QUICK,
    ]);
    assert.match(ended.of.limited.reason, /needs the permission to create services in shop/);
    assert.deepEqual(await state(), original);
  });

  test("a spec's own oc is journalled, and refused where it blocks the run", async () => {
    const command = `oc patch cm patched -n ${SHOP} -p '{"data":{"key":"new"}}'`;
    const specOf = (id, call) => `import { exec, execSync } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, scenario } from 'ocp-recovery';
scenario('${id}', { title: 'oc', disturbs: ['kube-controller-manager'] }, async ({ cluster }) => {
  ${call}(${JSON.stringify(command)});
  await expect(cluster.controllerManager).toGoQuiet();
});`;
    const specs = project({
      'waits.spec.ts': specOf('waits', 'await promisify(exec)'),
      'blocks.spec.ts': specOf('blocks', 'execSync'),
    });
    const ended = await live([...Object.values(specs), '--keep-going']);
    assert.match(ended.of.blocks.reason, /execSync\(\) blocks it/);
    assert.deepEqual(ended.of.blocks.faults ?? [], []);
    assert.ok(titlesOf(ended.of.waits).includes('Patch ConfigMap shop/patched'));
    assert.deepEqual(await state(), original);
  });
});
