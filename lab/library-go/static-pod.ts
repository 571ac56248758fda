import { imageOf } from '../api/names.js';
import { configMap, secret, type Manifest } from '../api/resources.js';
import { KUBERNETES_VERSION } from '../binaries/programs.js';
import { apply, createIfMissing } from './apply.js';
import type { Component } from './component.js';
import type { SyncContext } from './controller.js';
import { accountManifest } from './manifests.js';

export const RECOVERY_TOKEN = 'localhost-recovery-client-token';

/** The manifest that installer pods hand to the nodes. They replace the word REVISION. */
export function applyPodManifest(
  context: SyncContext,
  labels: Record<string, string>,
  names: string[],
  flags: string[] = [],
): Promise<unknown> {
  const { name, operandNamespace: namespace } = context.component;
  const { logLevel, forceRedeploymentReason = '' } = context.status.spec;
  const args = [`--log-level=${logLevel || 'Normal'}`, ...flags];
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels: { ...labels, revision: 'REVISION' } },
    spec: { containers: names.map((container) => ({ name: container, image: imageOf(container), args })) },
  };
  const data = { 'pod.yaml': JSON.stringify(pod), forceRedeploymentReason, version: KUBERNETES_VERSION };
  return apply(context, configMap(namespace, `${name}-pod`), { data });
}

/** Created empty. The real token controller fills it, and refills it. */
export function ensureRecoveryToken(context: SyncContext): Promise<unknown> {
  return createIfMissing(context, secret(context.component.operandNamespace, RECOVERY_TOKEN), {
    type: 'kubernetes.io/service-account-token',
    metadata: { annotations: { 'kubernetes.io/service-account.name': 'localhost-recovery-client' } },
  });
}

/** A ConfigMap of one file, which nothing in the lab reads. */
export function applyPlaceholder(context: SyncContext, name: string, file: string, text = ''): Promise<unknown> {
  const data = { [file]: `# The lab's stand-in for ${name}\n${text}` };
  return apply(context, configMap(context.component.operandNamespace, name), { data });
}

export function staticPodAccounts({ operandNamespace }: Component): Manifest[] {
  return ['installer-sa', 'localhost-recovery-client'].map((name) => accountManifest(operandNamespace, name));
}
