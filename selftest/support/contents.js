import { resource } from '../../dist/helpers/kube/resources.js';
import { resourceOf } from '../../dist/helpers/openshift/known-resources.js';

export const KINDS = {
  ConfigMap: 'v1',
  Secret: 'v1',
  Service: 'v1',
  Deployment: 'apps/v1',
  Job: 'batch/v1',
  Role: 'rbac.authorization.k8s.io/v1',
};

export const refTo = (namespace, kind, name) => ({ resource: resourceOf(KINDS[kind], kind), namespace, name });

/** Creates a namespace with these objects. An owner is named by kind and name, and must come first. */
export async function fill(client, namespace, objects) {
  await client.create(resource('v1', 'Namespace'), { metadata: { name: namespace } });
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
  const lists = await Promise.all(Object.keys(KINDS).map((kind) => client.list(refTo(namespace, kind))));
  const objects = lists.flatMap(({ items }) => items).filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt');
  const names = new Map(objects.map(({ kind, metadata }) => [metadata.uid, `${kind} ${metadata.name}`]));
  const entries = objects.map(({ metadata, status: _status, ...content }) => {
    const { uid, labels, ownerReferences, finalizers, deletionTimestamp } = metadata;
    const { 'deployment.kubernetes.io/revision': _revision, ...annotations } = metadata.annotations ?? {};
    const json = JSON.stringify({ ...content, labels, annotations, ownerReferences, finalizers, deletionTimestamp });
    return [names.get(uid), JSON.parse(json.replace(/[\da-f]{8}-[\da-f-]{27}/g, (each) => names.get(each) ?? each))];
  });
  return Object.fromEntries(entries);
}
