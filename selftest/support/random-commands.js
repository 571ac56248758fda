// Random `oc` commands that write. Few names and values, so that the commands meet each other's objects.
import fc from 'fast-check';

const name = fc.constantFrom('old', 'new');
const key = fc.constantFrom('a', 'b', 'c');
const value = fc.constantFrom('1', '2');
const data = fc.dictionary(key, value, { minKeys: 1, noNullPrototype: true });
const kind = fc.constantFrom('configmap', 'secret', 'service', 'deployment');
const json = (object) => `'${JSON.stringify(object)}'`;
const command = (parts, print) => fc.tuple(...parts).map((values) => print(...values));

const configMap = (metadata, content) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: content });
const service = (id, type, ports) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: id },
  spec: { type, selector: { app: id }, ports: ports.map((port) => ({ name: `p${port}`, port })) },
});
const manifest = fc.oneof(
  command([name, data], (id, content) => configMap({ name: id }, content)),
  command([name, fc.constantFrom('ClusterIP', 'NodePort'), fc.subarray([80, 81], { minLength: 1 })], service),
);
const sending = fc.constantFrom(
  'create',
  'replace',
  'apply',
  'apply --server-side',
  'apply --server-side --force-conflicts',
  'apply --server-side --field-manager=other',
);

export const randomCommand = fc.oneof(
  { weight: 8, arbitrary: command([manifest, sending], (object, how) => `echo ${json(object)} | oc ${how} -f -`) },
  command([name, key, value], (id, k, v) => `oc create secret generic ${id} --from-literal=${k}=${v}`),
  command([name, fc.constantFrom('nodeport', 'clusterip')], (id, type) => `oc create service ${type} ${id} --tcp=80`),
  command([name], (id) => `oc create deployment ${id} --image=good:1 --replicas=0`),
  command([data], (content) => `echo ${json(configMap({ generateName: 'drawn-' }, content))} | oc create -f -`),
  command([kind, name, key, value], (type, id, k, v) => `oc label ${type} ${id} ${k}=${v} --overwrite`),
  command([kind, name, key], (type, id, k) => `oc annotate ${type} ${id} ${k}=x`),
  command([name, data], (id, content) => `oc patch configmap ${id} -p ${json({ data: content, typo: 1 })}`),
  command(
    [name, key],
    (id, k) => `oc patch configmap ${id} --type=json -p ${json([{ op: 'remove', path: `/data/${k}` }])}`,
  ),
  command([name], (id) => `oc patch service ${id} --type=merge -p ${json({ spec: { type: 'NodePort' } })}`),
  command([name, key, value], (id, k, v) => `oc set data secret/${id} ${k}=${v}`),
  command([name, key, value], (id, k, v) => `oc set env deployment/${id} ${k}=${v}`),
  command([name, fc.nat(1)], (id, replicas) => `oc scale deployment ${id} --replicas=${replicas}`),
  command([kind, name], (type, id) => `oc delete ${type} ${id}`),
);
