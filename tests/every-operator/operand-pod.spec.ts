import { expect, forEachOperator } from '../../helpers/index.js';

forEachOperator(
  'operand-pod-delete',
  {
    title: 'a deleted pod of the operand is replaced',
    expected: '3m',
    // An API server's operator says so while the old pod stops and the new one starts, which takes about two minutes.
    allow: { conditions: ['APIServerDeploymentDegraded'] },
    target: ({ operand }) => operand,
    irreversible: ({ name, pods }) => pods < 2 && `${name} has only one pod, so it is down meanwhile.`,
  },
  async ({ cluster, disrupt, operator, target: { namespace, labels } }) => {
    const pod = await cluster.objects({ apiVersion: 'v1', kind: 'Pod', namespace, labels }).pick();

    await disrupt.delete(pod);

    await expect(pod).toHeal({ within: 'podStart' });
    await expect(operator).toGoQuiet();
  },
);
