// A command means through the gateway what it means without: each script here runs both ways, and the two are compared.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import fc from 'fast-check';
import { isolated, launch, run } from '../support/cli.js';
import { contentsOf, fill } from '../support/contents.js';
import { needs } from '../support/needs.js';
import { workload } from '../support/played-operator.js';
import { startProxy } from '../support/proxy.js';
import { randomCommand } from '../support/random-commands.js';
import { scratch, scratchFile } from '../support/scratch.js';
import { QUICK, scripts } from '../support/scripts.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

const seed = Number(process.env.GATEWAY_SEED ?? 1813512);
const numRuns = Number(process.env.GATEWAY_COMMANDS ?? 70);

const caseFile = (name) => readFileSync(new URL(`../cases/gateway/${name}`, import.meta.url), 'utf8');
const old = (kind, content) => ({ kind, metadata: { name: 'old' }, ...content });
const OBJECTS = [
  old('ConfigMap', { data: { a: '0', b: '1' } }),
  old('Secret', { stringData: { a: '0' } }),
  old('Service', { spec: { selector: { app: 'old' }, ports: [{ name: 'p80', port: 80 }] } }),
  old('Deployment', { spec: { replicas: 0, ...workload('old') } }),
];

/** Creates a ConfigMap with nothing but `generateName`, as a Go client would, and prints the status of the answer. */
const PROTOBUF_CLIENT = scratchFile(
  'create.cjs',
  String.raw`const { clusters: [{ cluster }], users: [{ user }] } = JSON.parse(process.argv[3]);
const headers = { authorization: 'Bearer ' + user.token, 'content-type': 'application/vnd.kubernetes.protobuf' };
const url = cluster.server + '/api/v1/namespaces/' + process.argv[2] + '/configmaps';
require('https')
  .request(url, { method: 'POST', headers, agent: false, ca: atob(cluster['certificate-authority-data']) })
  .on('response', (reply) => process.stdout.write(String(reply.resume().statusCode)))
  .end('k8s\0\n\x0f\n\x02v1\x12\x09ConfigMap\x12\x0a\n\x08\x12\x06drawn-');`,
);

/** Each section of the script prints to a file of its name. */
const SECTIONS = {
  'apply-prunes': caseFile('apply-prunes.sh'),
  'node-port': caseFile('node-port.sh'),
  token: `oc create token default | tr -cd . | wc -c`,
  protobuf: `node ${PROTOBUF_CLIENT} "$NS" "$(oc config view --raw -o json)"`,
  random: fc
    .sample(fc.noBias(randomCommand), { seed, numRuns })
    .map((command, index) => `${command}; echo "command ${index} exited $?"`)
    .join('\n'),
  objects: 'oc get configmaps,secrets,services,deployments -o json --show-managed-fields',
};

function scriptFor(namespace, folder) {
  const sections = Object.entries(SECTIONS).map(([name, text]) => `{\n${text}\n} > ${folder}/${name} 2>&1 || true`);
  return `# disturbs: network\nNS=${namespace}\noc() { command oc -n ${namespace} "$@"; }\n${sections.join('\n')}\n`;
}

/** Without the namespace's name, and what the server draws by chance. */
function comparable(text, namespace) {
  return text
    .replaceAll(namespace, 'NAMESPACE')
    .replace(/drawn-\w{5}/g, 'drawn-NAME')
    .replace(/\d{4}-\d\d-\d\dT[\d:]+Z|[\da-f]{8}-[\da-f-]{27}|\d+\.\d+\.\d+\.\d+|\b3\d{4}\b/g, '0');
}

/** Without what the deployment controller writes, which it does in its own time. */
function objectsIn(text) {
  const objects = JSON.parse(text.replace(/"nodePort": 0/g, '"nodePort": "drawn"')).items;
  return objects
    .map(({ metadata, status: _status, ...content }) => {
      const { 'deployment.kubernetes.io/revision': _revision, ...annotations } = metadata.annotations ?? {};
      const managers = metadata.managedFields
        ?.filter(({ manager }) => manager !== 'kube-controller-manager')
        .toSorted((a, b) => `${a.manager} ${a.operation}`.localeCompare(`${b.manager} ${b.operation}`));
      return { name: metadata.name, labels: metadata.labels, annotations, managers, ...content };
    })
    .toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
}

describe('directly and through the gateway', needs('oc'), () => {
  const folders = { 'ns-direct': scratch(), 'ns-proxied': scratch() };
  const printed = (namespace, section) =>
    comparable(readFileSync(join(folders[namespace], section), 'utf8'), namespace);
  const both = (section) => [printed('ns-proxied', section), printed('ns-direct', section)];
  let [lab, proxy, original, result] = [];
  let resets = 0;

  before(async () => {
    lab = await testLab({ topology: 'single' });
    proxy = await startProxy(lab);
    for (const namespace of Object.keys(folders)) await fill(lab.client, namespace, OBJECTS);
    original = await contentsOf(lab.client, 'ns-proxied');
    const [direct, proxied] = scripts({
      direct: scriptFor('ns-direct', folders['ns-direct']),
      proxied: scriptFor('ns-proxied', folders['ns-proxied']),
    });
    await launch('bash', [direct], { env: isolated({ KUBECONFIG: lab.file, KUBECACHEDIR: scratch() }) }).done;
    proxy.before = ({ method, url, outgoing }) => {
      if (method === 'GET' && url.includes('/ns-proxied/configmaps/pruned') && resets++ % 2 === 0)
        outgoing.socket.resetAndDestroy();
    };
    result = (await run([proxied, ...proxy.flags, ...CONFIRM, ...QUICK])).of.proxied;
  });
  after(async () => {
    proxy?.close();
    await lab.stop();
  });

  test('a second server-side apply prunes, and a read survives a reset connection', () => {
    assert.deepEqual(both('apply-prunes'), ['{"a":"1"}', '{"a":"1"}']);
    assert.ok(resets > 1);
  });

  test('the server allocates a node port', () => {
    assert.deepEqual(both('node-port'), ['created: 0\nNodePort', 'created: 0\nNodePort']);
  });

  test('a token needs no consent', () => assert.deepEqual(both('token'), ['2\n', '2\n']));

  test('an object with generateName may come as protobuf', () => assert.deepEqual(both('protobuf'), ['201', '201']));

  test(`${numRuns} random writes print the same and leave the same objects`, () => {
    const [proxied, direct] = both('random');
    assert.deepEqual(proxied.split('\n'), direct.split('\n'));
    assert.ok(direct.match(/exited 0/g).length > numRuns / 2 && /exited 1/.test(direct), direct);
    assert.deepEqual(...both('objects').map(objectsIn));
  });

  test('all of it is undone', async () => {
    assert.notEqual(result.cleanup, 'failed', result.cleanupNotes.join('\n'));
    const withoutAddresses = (contents) => JSON.parse(comparable(JSON.stringify(contents), 'ns-proxied'));
    assert.deepEqual(withoutAddresses(await contentsOf(lab.client, 'ns-proxied')), withoutAddresses(original));
  });
});
