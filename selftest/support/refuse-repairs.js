import assert from 'node:assert/strict';
import { configMaps, resource } from '../../dist/core/kube/resources.js';
import { ADMIN } from '../../dist/lab/control-plane/credentials.js';
import { soon } from './test-lab.js';

const GROUP = 'admissionregistration.k8s.io/v1';
const policies = resource(GROUP, 'ValidatingAdmissionPolicy', 'validatingadmissionpolicies');
const bindings = resource(GROUP, 'ValidatingAdmissionPolicyBinding');

const rule = (operations, resources) => ({ apiGroups: ['*'], apiVersions: ['*'], operations, resources });
const RULES = [
  rule(['CREATE', 'UPDATE'], ['configmaps', 'secrets', 'deployments', 'networkpolicies', 'clusteroperators']),
  rule(['CREATE'], ['leases', 'pods']),
  rule(['UPDATE'], ['clusteroperators/status']),
];

/**
 * Has the server refuse each write to the objects that the CEL expression `isGuarded` selects, but for the suite's own.
 * Their operators are then alive, and repair nothing. Returns the function that ends this.
 */
export async function refuseRepairs({ client }, name, isGuarded) {
  const isProbe = `object.metadata.name == '${name}'`;
  const expression = `!(${isProbe}) && (!(${isGuarded}) || request.userInfo.username == '${ADMIN}')`;
  const spec = { matchConstraints: { resourceRules: RULES }, validations: [{ expression }] };
  await client.create(policies, { metadata: { name }, spec });
  await client.create(bindings, { metadata: { name }, spec: { policyName: name, validationActions: ['Deny'] } });
  const probe = () =>
    client.create(configMaps, { metadata: { namespace: 'default', name } }, { query: { dryRun: 'All' } });
  await soon(() => assert.rejects(probe()));
  return async () => {
    await client.delete({ resource: bindings, name });
    await soon(probe);
  };
}
