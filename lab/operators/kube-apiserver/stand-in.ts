import { together } from '../../api/loop.js';
import { MANAGED_CONFIG } from '../../api/names.js';
import {
  bundleManifest,
  configMap,
  configMapManifest,
  secret,
  secretManifest,
  type Manifest,
} from '../../api/resources.js';
import { encode } from '../../api/values.js';
import { issueAuthority } from '../../control-plane/certificates.js';
import type { LabCredentials } from '../../control-plane/credentials.js';
import { mirror } from '../../library-go/apply.js';
import { clusterOperatorController } from '../../library-go/cluster-operator.js';
import type { Controller, SyncContext } from '../../library-go/controller.js';
import { ENCRYPTION_CONFIG, encryptionController, type Encryption } from '../../library-go/encryption.js';
import { guardController } from '../../library-go/guards.js';
import { logLevelController } from '../../library-go/log-level.js';
import { componentManifests } from '../../library-go/manifests.js';
import { operatorProgram } from '../../library-go/operator.js';
import { pruneController } from '../../library-go/pruning.js';
import { optionalSecret, requiredConfigMap, requiredSecret, revisionController } from '../../library-go/revisions.js';
import { rolloutController } from '../../library-go/rollout.js';
import type { StandIn } from '../../library-go/stand-in.js';
import {
  applyPlaceholder,
  applyPodManifest,
  ensureRecoveryToken,
  RECOVERY_TOKEN,
  staticPodAccounts,
} from '../../library-go/static-pod.js';
import { ACTIVE_KEY, boundTokenSignerController, NEXT_KEY, PUBLIC_KEYS } from './bound-token-signer.js';
import { KUBE_APISERVER } from './component.js';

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
  const hasKey = context.cluster.get(ACTIVE_KEY) !== undefined;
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

export function kubeApiServerEncryption(nodes: string[]): Encryption {
  return { resources: ['configmaps', 'secrets'].map((Resource) => ({ Group: '', Resource })), replicas: nodes.length };
}

function controllers(nodes: string[]): Controller[] {
  return [
    { name: 'TargetConfigController', sync: syncTargetConfig },
    boundTokenSignerController(),
    revisionController(INPUTS),
    rolloutController(nodes),
    guardController(nodes),
    encryptionController(kubeApiServerEncryption(nodes)),
    pruneController(),
    logLevelController(),
    clusterOperatorController(),
  ];
}

async function inputs({ signingKey }: LabCredentials): Promise<Manifest[]> {
  return [
    bundleManifest(MANAGED_CONFIG, 'csr-controller-ca', await issueAuthority('kubelet-signer')),
    configMapManifest(MANAGED_CONFIG, LEGACY_KEYS, { 'service-account-001.pub': signingKey['service-account.pub'] }),
    // The installer leaves the key that the first API server signed with.
    secretManifest(KUBE_APISERVER.namespace, NEXT_KEY.name, { data: encode(signingKey) }),
  ];
}

export const kubeApiServerStandIn: StandIn = {
  deployed: KUBE_APISERVER,
  component: KUBE_APISERVER,
  manifests: componentManifests(KUBE_APISERVER),
  operandObjects: staticPodAccounts(KUBE_APISERVER),
  inputs,
  outputs: ({ authority, authorities }) => [
    bundleManifest(OPERAND, 'client-ca', authorities.client),
    bundleManifest(OPERAND, 'aggregator-client-ca', authorities.aggregator),
    bundleManifest(OPERAND, 'kube-apiserver-server-ca', authority),
  ],
  program: (setup) => operatorProgram(KUBE_APISERVER, setup, () => controllers(setup.nodes)),
};
