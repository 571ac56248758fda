import type { LabOptions } from '../../lab/options.js';
import type { ClusterIdentity } from '../../core/openshift/identify.js';

/** What sets a lab apart from another, since all have one version: its real operators and, if we started it, its fault. */
export function buildsOf({ builds = [] }: ClusterIdentity, lab: LabOptions | undefined): string[] | undefined {
  const all = lab?.fault ? [...builds, `stand-ins with the fault ${lab.fault}`] : builds;
  if (all.length > 0) return all;
  return lab && ['stand-ins with no fault'];
}
