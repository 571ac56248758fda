import { expect, forEachOperator } from '../../helpers/index.js';

forEachOperator(
  'network-policies-delete',
  {
    title: 'the NetworkPolicies return',
    expected: '4m',
    target: ({ networkPolicies }) => networkPolicies.length > 0 && networkPolicies,
    irreversible: (policies) =>
      policies.length > 1 && 'A policy that denies traffic may return before the one that allows it, and cut pods off.',
  },
  async ({ cluster, disrupt, operator, target }) => {
    const policies = target.map((policy) =>
      cluster.object({ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', ...policy }),
    );

    for (const policy of policies) await disrupt.delete(policy);

    // The release holds the policies of the operator's own namespace.
    for (const policy of policies) await expect(policy).toHeal({ within: 'clusterVersionPass' });
    await expect(operator).toGoQuiet();
  },
);
