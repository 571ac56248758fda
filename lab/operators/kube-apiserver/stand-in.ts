import { KUBE_APISERVER, MANAGED_CONFIG } from '../../api/names.js';
import { together } from '../../api/loop.js';
import { configMap, secret } from '../../api/resources.js';
import { mirror } from '../../library-go/apply.js';
import { clusterOperatorController } from '../../library-go/cluster-operator.js';
import { ENCRYPTION_CONFIG, encryptionController, stallUnderDebug } from '../../library-go/encryption.js';
import { guardController } from '../../library-go/guards.js';
import { logLevelController } from '../../library-go/log-level.js';
import type { SyncContext, Controller } from '../../library-go/operator.js';
import { pruneController } from '../../library-go/pruning.js';
import { optionalSecret, requiredConfigMap, requiredSecret, revisionController } from '../../library-go/revisions.js';
import { rolloutController } from '../../library-go/rollout.js';
import {
  applyPlaceholder,
  applyPodManifest,
  ensureRecoveryToken,
  RECOVERY_TOKEN,
} from '../../library-go/static-pod.js';
import type { LabSettings } from '../../settings.js';
import { boundTokenSignerController, PUBLIC_KEYS } from './bound-token-signer.js';

const { name: NAME, operandNamespace: OPERAND } = KUBE_APISERVER;

const SIDECARS = ['cert-syncer', 'cert-regeneration-controller', 'insecure-readyz', 'check-endpoints'];
const CONTAINERS = [NAME, ...SIDECARS.map((sidecar) => `${NAME}-${sidecar}`)];
const LEGACY_KEYS = 'sa-token-signing-certs';

const INPUTS = [
  ...[`${NAME}-pod`, 'config', PUBLIC_KEYS, LEGACY_KEYS].map(requiredConfigMap),
  optionalSecret(ENCRYPTION_CONFIG),
  requiredSecret(RECOVERY_TOKEN),
];

async function syncTargetConfig(context: SyncContext): Promise<void> {
  // Without the pod there is no first revision, so none is cut before the signing key is in.
  const hasKey = context.cluster.get(secret(OPERAND, 'bound-service-account-signing-key')) !== undefined;
  // As in 4.20, the config learns of encryption one revision after the Secret, so a first enablement takes three.
  const encrypts =
    context.cluster.get(secret(OPERAND, `${ENCRYPTION_CONFIG}-${context.status.latestRevision}`)) !== undefined;
  await together([
    applyPlaceholder(
      context,
      'config',
      'config.yaml',
      encrypts ? `encryption-provider-config: ${ENCRYPTION_CONFIG}\n` : '',
    ),
    ensureRecoveryToken(context),
    mirror(context, configMap(MANAGED_CONFIG, LEGACY_KEYS), configMap(OPERAND, LEGACY_KEYS)),
    ...(hasKey ? [applyPodManifest(context, { app: OPERAND, apiserver: 'true' }, CONTAINERS)] : []),
  ]);
}

export function kubeApiServerControllers({ fault, nodes }: LabSettings): Controller[] {
  return [
    { name: 'TargetConfigController', sync: syncTargetConfig },
    boundTokenSignerController(fault === 'rotation-publishes-empty-key'),
    revisionController(INPUTS, { stalled: fault === 'encryption-debug-stall' ? stallUnderDebug() : undefined }),
    rolloutController(nodes),
    guardController(nodes),
    encryptionController({
      resources: ['configmaps', 'secrets'].map((Resource) => ({ Group: '', Resource })),
      replicas: nodes.length,
      neverMigrates: fault === 'encryption-migration-stuck',
      ignoresForcedRotation: fault === 'encryption-rotation-ignored',
    }),
    pruneController(),
    logLevelController(),
    clusterOperatorController(),
  ];
}
