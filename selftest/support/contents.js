import { JSONParse, JSONStringify } from 'json-with-bigint';
import { ignoring } from '../../dist/core/kube/errors.js';
import { pathOf, resource } from '../../dist/core/kube/resources.js';
import { resourceOf } from '../../dist/core/openshift/known-resources.js';
import { soon } from './test-lab.js';

export const KINDS = {
  ConfigMap: 'v1',
  Secret: 'v1',
  Service: 'v1',
  Deployment: 'apps/v1',
  Job: 'batch/v1',
  Role: 'rbac.authorization.k8s.io/v1',
  Oddity: 'example.com/v1',
};

/** Defines a kind that keeps whatever it is given, unless `spec` is the schema of its spec. */
export async function defineKind(client, kind = 'Oddity', { spec, group = 'example.com' } = {}) {
  const plural = resourceOf('example.com/v1', kind).plural;
  const schema = spec
    ? { type: 'object', properties: { spec } }
    : { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const definition = {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: schema } }],
    },
  };
  await client.create(resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), definition).catch(ignoring(409));
  await soon(() =>
    client.json('POST', `/apis/${group}/v1/namespaces/default/${plural}?dryRun=All`, {
      apiVersion: `${group}/v1`,
      kind,
      metadata: { name: 'probe' },
    }),
  );
}

/** Serves a kind, and returns the function that creates an object of it with a status. */
export async function served(client, apiVersion, kind, scope = 'Cluster') {
  const [group, version] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await client.create(resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: [{ name: version, served: true, storage: true, schema }] },
  });
  return (name, status, namespace) =>
    soon(() => client.create(resource(apiVersion, kind), { apiVersion, kind, metadata: { name, namespace }, status }));
}

export const refTo = (namespace, kind, name) => ({ resource: resourceOf(KINDS[kind], kind), namespace, name });

/** Creates a namespace with these objects. An owner is named by kind and name, and must come first. */
export async function fill(client, namespace, objects) {
  await client.create(resource('v1', 'Namespace'), { metadata: { name: namespace } });
  if (objects.some(({ kind }) => kind === 'Oddity')) await defineKind(client);
  const uids = new Map();
  for (const { kind, metadata, ...content } of objects) {
    const ownerReferences = metadata.ownerReferences?.map((owner) => ({
      apiVersion: KINDS[owner.kind],
      ...owner,
      uid: uids.get(`${owner.kind} ${owner.name}`),
    }));
    const object = { ...content, metadata: { ...metadata, namespace, ownerReferences } };
    const created = await client.create(refTo(namespace, kind).resource, object);
    uids.set(`${kind} ${metadata.name}`, created.metadata.uid);
  }
}

/** What a namespace holds, by "Kind name", without what the server and its controllers make up. A UID is given as its object. */
export async function contentsOf(client, namespace) {
  // A plain list rounds big numbers.
  const lists = await Promise.all(
    Object.keys(KINDS).map((kind) =>
      client.json('GET', pathOf({ resource: refTo(namespace, kind).resource, namespace })).catch(ignoring(404)),
    ),
  );
  const objects = lists
    .flatMap((list) => list?.items.map((item) => ({ ...item, kind: list.kind.replace(/List$/, '') })) ?? [])
    .filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt');
  const names = new Map(objects.map(({ kind, metadata }) => [metadata.uid, `${kind} ${metadata.name}`]));
  const entries = objects.map(({ metadata, status: _status, ...content }) => {
    const { uid, labels, ownerReferences, finalizers, deletionTimestamp } = metadata;
    const { 'deployment.kubernetes.io/revision': _revision, ...annotations } = metadata.annotations ?? {};
    const json = JSONStringify({ ...content, labels, annotations, ownerReferences, finalizers, deletionTimestamp });
    return [names.get(uid), JSONParse(json.replace(/[\da-f]{8}-[\da-f-]{27}/g, (each) => names.get(each) ?? each))];
  });
  return Object.fromEntries(entries);
}
