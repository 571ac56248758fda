import { configMaps, secrets } from '../../../core/kube/resources.js';
import { together } from '../../api/loop.js';
import { MANAGED_CONFIG } from '../../api/names.js';
import { bundleManifest, configMap, manifestOf, secret, secretManifest, type Manifest } from '../../api/resources.js';
import { encode, tlsContent } from '../../api/values.js';
import { HOUR, issue } from '../../control-plane/certificates.js';
import type { LabCredentials } from '../../control-plane/credentials.js';
import { apply, mirror } from '../../library-go/apply.js';
import { clusterOperatorController } from '../../library-go/cluster-operator.js';
import type { Controller, SyncContext } from '../../library-go/controller.js';
import { guardController } from '../../library-go/guards.js';
import { logLevelController } from '../../library-go/log-level.js';
import { componentManifests, INJECT_BUNDLE, serviceManifest } from '../../library-go/manifests.js';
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
import { CONTROLLER_MANAGER } from './component.js';
import { issueCsrSigner, NOT_BEFORE } from './csr-signer.js';

const { name: NAME, namespace: OPERATOR, operandNamespace: OPERAND } = CONTROLLER_MANAGER;

const CONTAINERS = [NAME, 'cluster-policy-controller', `${NAME}-cert-syncer`, `${NAME}-recovery-controller`];

const PLACEHOLDERS = {
  config: 'config.yaml',
  'cluster-policy-controller-config': 'config.yaml',
  'controller-manager-kubeconfig': 'kubeconfig',
  'kube-controller-cert-syncer-kubeconfig': 'kubeconfig',
  'recycler-config': 'recycler-pod.yaml',
};

export const CONTROLLER_MANAGER_INPUTS = [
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

export const SIGNER = secret(OPERAND, 'csr-signer');
const SIGNER_SOURCE = secret(OPERATOR, 'csr-signer');
/** A new source waits this long, so that others can come to trust it first. */
const SIGNER_DELAY = 300_000;

async function manageSigner(context: SyncContext): Promise<void> {
  const { cluster } = context;
  const source = cluster.get(SIGNER_SOURCE) ?? (await apply(context, SIGNER_SOURCE, (await issueCsrSigner(0)).source));
  const young = Date.now() - Date.parse(source.metadata.annotations?.[NOT_BEFORE] ?? '') < SIGNER_DELAY;
  const { data } = cluster.get(SIGNER) ?? {};
  if (!young || !data?.['tls.crt'] || !data['tls.key']) await mirror(context, SIGNER_SOURCE, SIGNER);
}

async function ensureTrustedBundle({ cluster }: SyncContext): Promise<void> {
  const metadata = { namespace: OPERAND, name: 'trusted-ca-bundle', labels: INJECT_BUNDLE };
  const existing = cluster.get(configMap(OPERAND, metadata.name));
  // The real operator writes this one without an Event.
  if (!existing) await cluster.create(configMaps, { metadata });
  else if (Object.entries(INJECT_BUNDLE).some(([key, value]) => existing.metadata.labels?.[key] !== value))
    await cluster.patch(configMaps, existing, { metadata: { labels: INJECT_BUNDLE } });
}

function targetConfigController(): Controller {
  let lackedConfigAt: number | undefined;
  return {
    name: 'TargetConfigController',
    sync(context) {
      // The real operator takes the pod's flags from its config, so losing that cuts two revisions: without, then with.
      const { latestRevision } = context.status;
      if (latestRevision > 0 && !context.cluster.get(configMap(OPERAND, 'config'))) lackedConfigAt = latestRevision;
      const flags = lackedConfigAt === latestRevision ? [] : ['--leader-elect=true'];
      return together([
        ...Object.entries(PLACEHOLDERS).map(([name, file]) => applyPlaceholder(context, name, file)),
        applyPodManifest(context, { app: NAME, [NAME]: 'true' }, CONTAINERS, flags),
        ensureRecoveryToken(context),
        ensureTrustedBundle(context),
        manageSigner(context),
      ]);
    },
  };
}

function controllers(nodes: string[]): Controller[] {
  return [
    targetConfigController(),
    {
      name: 'ResourceSyncController',
      sync: (context) => together(MIRRORED.map(([source, target]) => mirror(context, source, target))),
    },
    revisionController(CONTROLLER_MANAGER_INPUTS),
    rolloutController(nodes),
    guardController(nodes),
    pruneController(),
    logLevelController(),
    clusterOperatorController(),
  ];
}

async function inputs({ authority, authorities, signingKey }: LabCredentials): Promise<Manifest[]> {
  // Backdated, because the operator leaves csr-signer alone for its first five minutes.
  const [signer, client] = await Promise.all([issueCsrSigner(HOUR), issue('system:kube-controller-manager')]);
  return [
    bundleManifest(MANAGED_CONFIG, 'kube-apiserver-server-ca', authority),
    bundleManifest(MANAGED_CONFIG, 'kube-apiserver-client-ca', authorities.client),
    bundleManifest(MANAGED_CONFIG, 'kube-apiserver-aggregator-client-ca', authorities.aggregator),
    bundleManifest(MANAGED_CONFIG, 'service-ca', authorities.service),
    secretManifest(MANAGED_CONFIG, `${NAME}-client-cert-key`, tlsContent(client)),
    // With a different next key, the real operator would swap them after five minutes, in the middle of a scenario.
    secretManifest(OPERATOR, 'next-service-account-private-key', { data: encode(signingKey) }),
    secretManifest(OPERAND, 'service-account-private-key', { data: encode(signingKey) }),
    manifestOf(secrets, signer.root),
    manifestOf(secrets, signer.source),
    manifestOf(configMaps, signer.bundle),
  ];
}

export const controllerManagerStandIn: StandIn = {
  deployed: CONTROLLER_MANAGER,
  component: CONTROLLER_MANAGER,
  manifests: componentManifests(CONTROLLER_MANAGER),
  operandObjects: [...staticPodAccounts(CONTROLLER_MANAGER), serviceManifest(OPERAND, NAME, NAME, 'serving-cert')],
  inputs,
  program: (setup) => operatorProgram(CONTROLLER_MANAGER, setup, () => controllers(setup.nodes)),
};
