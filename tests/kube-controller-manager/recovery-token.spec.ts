import { expect, scenario } from '../../helpers/index.js';

const bugs = [1813512, 1819256];

// Two sidecars sign in with this token, and are locked out while it is empty.
const allow = {
  restartsOf: ['kube-controller-manager-cert-syncer', 'kube-controller-manager-recovery-controller'],
  conditions: ['RevisionControllerDegraded', 'TargetConfigControllerDegraded'],
};

scenario(
  'token-blank-loop',
  {
    title: 'no revision gets an empty copy of the recovery token while it is being blanked',
    tags: ['kube-controller-manager'],
    bugs,
    expected: '8m',
    allow: { conditions: allow.conditions },
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.controllerManager;
    const token = operator.secret('localhost-recovery-client-token');

    await disrupt.repeat(() => disrupt.patch(token, [{ op: 'replace', path: '/data/token', value: '' }]), {
      title: 'Blank the recovery token at least 100 times, and until a revision is cut',
      times: 100,
      until: () => operator.hasNewRevision(),
      departure: 'A watch takes the place of the second terminal: it sees every version of every numbered copy.',
    });

    await expect(token).toHaveValue('token');
    await expect(operator).toSettle();
    await expect(cluster).toKeep(
      'token-copies-filled',
      'token-copies-inert',
      'no-revision-storm',
      'controller-manager-up',
    );
  },
);

scenario(
  'token-held-empty',
  {
    title: 'no revision is cut while the recovery token is held empty',
    tags: ['kube-controller-manager'],
    bugs,
    expected: '5m',
    allow,
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.controllerManager;
    const token = operator.secret('localhost-recovery-client-token');
    cluster.notApplicableIf(
      !(await disrupt.wouldAccept(token, { immutable: true })),
      'Secrets cannot be immutable on this cluster.',
    );

    await disrupt.patch(
      token,
      { immutable: true, data: { token: '' } },
      {
        title: 'Blank the recovery token, and make it immutable so that it stays empty',
        departure: 'The documented loop wins its race only by chance. This takes the race away.',
      },
    );
    await expect(operator).toRefuseEmptyToken();
    await disrupt.delete(token, { departure: 'Deleting it is the only way to lift the hold.' });

    await expect(token).toBeRecreated();
    await expect(token).toHaveValue('token');
    await expect(operator).toSettle();
    await expect(cluster).toKeep('token-copies-filled', 'token-copies-inert', 'controller-manager-up');
  },
);
