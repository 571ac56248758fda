import { expect, forEachOperator } from '../../helpers/index.js';

forEachOperator(
  'operand-workload-change',
  {
    title: "an edit of the operand's workload is taken back",
    expected: '3m',
    target: ({ operand }) => !operand?.isKeptByOlm && operand,
  },
  async ({ cluster, disrupt, operator, target: { kind, namespace, name, pods } }) => {
    const workload = cluster.object({ apiVersion: 'apps/v1', kind, namespace, name });
    // Neither edit replaces or removes a pod, so the operand keeps serving even if nobody takes the edit back.
    const edit = kind === 'Deployment' ? { replicas: pods + 1 } : { minReadySeconds: 61 };

    await disrupt.patch(workload, { spec: edit });

    // Some operators do not watch their workloads, and notice an edit only in their periodic sync.
    await expect(workload).toHeal({ by: operator, within: 'resync' });
    await expect(operator).toGoQuiet();
  },
);
