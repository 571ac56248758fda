import { configMaps, secrets } from '../../../helpers/kube/resources.js';
import type { Secret } from '../../../helpers/kube/types.js';
import { CONTROLLER_MANAGER, MANAGED_CONFIG } from '../../api/names.js';
import { issueCsrSigner, NOT_BEFORE } from './csr-signer.js';
import { together } from '../../api/loop.js';
import { INJECT_BUNDLE } from '../../payload/stand-in-manifests.js';
import { configMap, secret } from '../../api/resources.js';
import { apply, mention, mirror } from '../../library-go/apply.js';
import { clusterOperatorController } from '../../library-go/cluster-operator.js';
import { guardController } from '../../library-go/guards.js';
import { logLevelController } from '../../library-go/log-level.js';
import type { SyncContext, Controller } from '../../library-go/operator.js';
import { pruneController } from '../../library-go/pruning.js';
import {
  exactCopy,
  inertCopy,
  optionalSecret,
  requiredConfigMap,
  requiredSecret,
  revisionController,
} from '../../library-go/revisions.js';
import { rolloutController } from '../../library-go/rollout.js';
import {
  applyPlaceholder,
  applyPodManifest,
  ensureRecoveryToken,
  RECOVERY_TOKEN,
} from '../../library-go/static-pod.js';
import type { FaultName } from '../../options.js';
import type { LabSettings } from '../../settings.js';

const { name: NAME, namespace: OPERATOR, operandNamespace: OPERAND } = CONTROLLER_MANAGER;

const CONTAINERS = [NAME, 'cluster-policy-controller', `${NAME}-cert-syncer`, `${NAME}-recovery-controller`];

const PLACEHOLDERS = {
  config: 'config.yaml',
  'cluster-policy-controller-config': 'config.yaml',
  'controller-manager-kubeconfig': 'kubeconfig',
  'kube-controller-cert-syncer-kubeconfig': 'kubeconfig',
  'recycler-config': 'recycler-pod.yaml',
};

const INPUTS = [
  ...[`${NAME}-pod`, ...Object.keys(PLACEHOLDERS), 'serviceaccount-ca', 'service-ca'].map(requiredConfigMap),
  requiredSecret('service-account-private-key'),
  optionalSecret('serving-cert'),
  requiredSecret(RECOVERY_TOKEN),
];

const MIRRORED = [
  [configMap(MANAGED_CONFIG, 'kube-apiserver-aggregator-client-ca'), configMap(OPERAND, 'aggregator-client-ca')],
  [configMap(MANAGED_CONFIG, 'kube-apiserver-client-ca'), configMap(OPERAND, 'client-ca')],
  [configMap(MANAGED_CONFIG, 'kube-apiserver-server-ca'), configMap(OPERAND, 'serviceaccount-ca')],
  [configMap(MANAGED_CONFIG, 'service-ca'), configMap(OPERAND, 'service-ca')],
  [secret(MANAGED_CONFIG, `${NAME}-client-cert-key`), secret(OPERAND, `${NAME}-client-cert-key`)],
  [secret(OPERATOR, 'next-service-account-private-key'), secret(OPERAND, 'service-account-private-key')],
] as const;

const SIGNER = secret(OPERAND, 'csr-signer');
const SIGNER_SOURCE = secret(OPERATOR, 'csr-signer');
const SIGNER_UPDATED = `Updated ${mention(SIGNER)} because it changed`;
/** A new source waits this long, so that others can come to trust it first. */
const SIGNER_DELAY = 300_000;
/** Where the count froze on the real operator. */
const LAST_COUNT = 24;
const STORM_PAUSE = 1000;

async function manageSigner(context: SyncContext, fault: FaultName | undefined): Promise<void> {
  const { cluster, status, events } = context;
  const source = cluster.get(SIGNER_SOURCE) ?? (await apply(context, SIGNER_SOURCE, (await issueCsrSigner(0)).source));
  const existing = cluster.get(SIGNER);
  const young = Date.now() - Date.parse(source.metadata.annotations?.[NOT_BEFORE] ?? '') < SIGNER_DELAY;
  if (existing ? young : fault === 'csr-signer-not-restored' && status.latestRevision > 0) return;
  await mirror(context, SIGNER_SOURCE, SIGNER);
  if (fault !== 'csr-signer-hot-loop' || !existing) return;
  // The server sees no change, so the resourceVersion stays and no watch hears of it.
  await cluster.replace(secrets, cluster.get(SIGNER) ?? existing);
  events.record('SecretUpdated', SIGNER_UPDATED);
}

async function ensureTrustedBundle({ cluster }: SyncContext): Promise<void> {
  const metadata = { namespace: OPERAND, name: 'trusted-ca-bundle', labels: INJECT_BUNDLE };
  // The real operator creates this one without an Event.
  if (!cluster.get(configMap(OPERAND, metadata.name))) await cluster.create(configMaps, { metadata });
}

function targetConfigController(fault: FaultName | undefined): Controller {
  let lackedConfigAt: number | undefined;
  return {
    name: 'TargetConfigController',
    start({ events }) {
      if (fault === 'csr-signer-hot-loop') events.exhaust('SecretUpdated', SIGNER_UPDATED, LAST_COUNT);
    },
    sync(context) {
      // The real operator takes the pod's flags from its config, so losing that cuts two revisions: without, then with.
      const { latestRevision } = context.status;
      if (latestRevision > 0 && !context.cluster.get(configMap(OPERAND, 'config'))) lackedConfigAt = latestRevision;
      const flags = lackedConfigAt === latestRevision ? [] : ['--leader-elect=true'];
      const forgetful = fault === 'owned-config-not-restored' && latestRevision > 0;
      const placeholders = Object.entries(PLACEHOLDERS).filter(([name]) => !(forgetful && name === 'recycler-config'));
      return together([
        ...placeholders.map(([name, file]) => applyPlaceholder(context, name, file)),
        applyPodManifest(context, { app: NAME, [NAME]: 'true' }, CONTAINERS, flags),
        ensureRecoveryToken(context),
        ensureTrustedBundle(context),
        manageSigner(context, fault),
      ]);
    },
  };
}

/** Once it has seen the token blank, it finds a reason for a revision every second. */
function stormyRevisionController(): Controller {
  let due = Infinity;
  const pretext = () => {
    if (Date.now() < due) return undefined;
    due = Date.now() + STORM_PAUSE;
    return `required secret/${RECOVERY_TOKEN} has changed`;
  };
  return {
    ...revisionController(INPUTS, { pretext }),
    start({ cluster, signal }) {
      cluster.subscribe((_, object: Secret) => {
        const { namespace, name } = object.metadata;
        if (namespace === OPERAND && name === RECOVERY_TOKEN && object.data && !object.data.token) due = 0;
      }, signal);
    },
  };
}

export function controllerManagerControllers({ fault, nodes }: LabSettings): Controller[] {
  const tokenCopies: Partial<Record<FaultName, typeof exactCopy>> = {
    'token-snapshot-race': exactCopy,
    'token-guard-missing': inertCopy,
  };
  return [
    targetConfigController(fault),
    {
      name: 'ResourceSyncController',
      sync: (context) => together(MIRRORED.map(([source, target]) => mirror(context, source, target))),
    },
    fault === 'revision-storm'
      ? stormyRevisionController()
      : revisionController(INPUTS, { copyToken: fault && tokenCopies[fault] }),
    rolloutController(nodes),
    guardController(nodes),
    pruneController(),
    logLevelController(),
    clusterOperatorController(),
  ];
}
