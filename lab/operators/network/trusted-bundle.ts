import { configMaps } from '../../../core/kube/resources.js';
import type { KubeObject } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { together } from '../../api/loop.js';
import { MANAGED_CONFIG } from '../../api/names.js';
import { bundleManifest, configMap, type Manifest } from '../../api/resources.js';
import { issueAuthority } from '../../control-plane/certificates.js';
import { INJECT_BUNDLE } from '../../library-go/manifests.js';

const SOURCE = configMap(MANAGED_CONFIG, 'trusted-ca-bundle');
const KEY = 'ca-bundle.crt';

export function wantsTrustedBundle({ metadata: { labels } }: KubeObject): boolean {
  return Object.entries(INJECT_BUNDLE).every(([key, value]) => labels?.[key] === value);
}

/** One made-up authority stands for the system's. */
export async function trustedBundleSource(): Promise<Manifest[]> {
  return [bundleManifest(MANAGED_CONFIG, SOURCE.name, await issueAuthority('system-trust'))];
}

/** Fills each ConfigMap that asks for the cluster's trusted authorities by its label. */
export async function injectTrustedBundle(cluster: LabApi): Promise<void> {
  const bundle = cluster.get(SOURCE)?.data?.[KEY];
  if (!bundle) return;
  const lacking = cluster.list(configMaps).filter((each) => wantsTrustedBundle(each) && each.data?.[KEY] !== bundle);
  await together(
    lacking.map((each) => cluster.replace(configMaps, { ...each, data: { ...each.data, [KEY]: bundle } })),
  );
}
