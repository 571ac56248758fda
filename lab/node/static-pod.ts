import { createHash } from 'node:crypto';
import { parseDocuments } from '../../core/kube/manifests.js';
import type { Pod } from '../../core/kube/types.js';

export const CONFIG_HASH = 'kubernetes.io/config.hash';

export function isMirror({ metadata }: Pod): boolean {
  return metadata.annotations?.[CONFIG_HASH] !== undefined;
}

/** A static pod as the API shows it. Only names and labels are kept, since the lab runs no static pod's command. */
export function mirrorPod(manifest: string, nodeName: string): Pod {
  const { metadata, spec } = parseDocuments(manifest, 'A static pod')[0] as Pod;
  const hash = createHash('sha256').update(manifest).update(nodeName).digest('hex').slice(0, 32);
  const containers = (spec?.containers ?? []).map(({ name, image }) => ({ name, image }));
  const annotations = {
    'kubectl.kubernetes.io/default-container': containers[0]?.name ?? '',
    ...metadata.annotations,
    [CONFIG_HASH]: hash,
    'kubernetes.io/config.mirror': hash,
    'kubernetes.io/config.source': 'file',
  };
  const { namespace, name, labels } = metadata;
  return {
    metadata: { namespace, name: `${name}-${nodeName}`, labels, annotations },
    spec: { nodeName, hostNetwork: true, containers },
  };
}
