import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../core/base/errors.js';
import { pause } from '../../../core/base/pause.js';
import type { LabApi } from '../../api/lab-api.js';
import { together } from '../../api/loop.js';
import { RELEASE } from '../../api/names.js';
import { describeManifest, type Manifest } from '../../api/resources.js';
import type { Deployed } from '../../library-go/component.js';
import { lead } from '../../library-go/leader.js';
import { deploymentManifests } from '../../library-go/manifests.js';
import type { StandIn, StandInSetup } from '../../library-go/stand-in.js';
import type { ContainerLog } from '../../node/container-log.js';
import type { ContainerRun, Program } from '../../node/container.js';
import { CLUSTER_VERSION } from '../../payload/checkout.js';
import type { PayloadEntry } from '../../payload/installation.js';
import { CREATE_ONLY } from '../../payload/manifest-files.js';

const DEPLOYED: Deployed = {
  name: CLUSTER_VERSION,
  namespace: 'openshift-cluster-version',
  deployment: 'cluster-version-operator',
  lock: 'version',
};

/** The real one sleeps for 2 to 4 min between passes, and no deletion wakes it. */
const SLEEP = 3000;

/** Whether `actual` has all that a manifest asks for. The server adds defaults, and drops empty values. */
function satisfies(actual: unknown, wanted: unknown): boolean {
  if (wanted === null || wanted === undefined) return true;
  if (typeof wanted !== 'object') return actual === wanted || (actual === undefined && !wanted);
  if (Array.isArray(wanted) && wanted.length > 0 && (actual as unknown[] | undefined)?.length !== wanted.length)
    return false;
  return Object.entries(wanted).every(([key, value]) =>
    satisfies((actual as Record<string, unknown> | undefined)?.[key], value),
  );
}

/** A Deployment whose manifest names no number has one replica. */
function wantedBy(manifest: Manifest): Manifest {
  return manifest.kind === 'Deployment'
    ? { ...manifest, spec: { replicas: 1, ...(manifest.spec as object) } }
    : manifest;
}

/** `written` has the version of each object after our last write, since the server may spell a value in its own way. */
async function reconcile(cluster: LabApi, entry: PayloadEntry, written: Map<PayloadEntry, unknown>, log: ContainerLog) {
  const { resource, manifest } = entry;
  const { namespace, name, annotations } = manifest.metadata;
  const existing = cluster.get({ resource, namespace, name });
  if (!existing) {
    log.klog('I', 'apply.go:31', `${describeManifest(manifest)} not found, creating`);
    await cluster.create(resource, manifest);
    return;
  }
  if (annotations?.[CREATE_ONLY] === 'true' || written.get(entry) === existing.metadata.resourceVersion) return;
  if (satisfies(existing, wantedBy(manifest))) return;
  log.klog('I', 'apply.go:53', `Updating ${describeManifest(manifest)} due to diff: (left out by the stand-in)`);
  written.set(entry, (await cluster.patch(resource, existing, wantedBy(manifest))).metadata.resourceVersion);
}

function program({ cluster, payload, fault }: StandInSetup): Program {
  const isUnreconciled = ({ resource, manifest: { metadata } }: PayloadEntry) =>
    isDeepStrictEqual(
      [resource.kind, metadata.namespace, metadata.name],
      [fault?.unreconciled?.resource.kind, fault?.unreconciled?.namespace, fault?.unreconciled?.name],
    );
  // It leaves its own namespace alone, so that scaling it down always stops it.
  const managed = payload.filter(
    (entry) => !isUnreconciled(entry) && entry.manifest.metadata.namespace !== DEPLOYED.namespace,
  );
  const written = new Map<PayloadEntry, unknown>();
  const passes = async ({ log, signal }: ContainerRun) => {
    for (await pause(SLEEP, signal); !signal.aborted; await pause(SLEEP, signal)) {
      if (!cluster.current) continue;
      log.klog('I', 'sync_worker.go:990', `Running sync for ${RELEASE} in state Reconciling`);
      await together(managed.map((entry) => reconcile(cluster, entry, written, log))).catch((error) =>
        log.klog('E', 'task.go:128', `error running apply: ${messageOf(error)}`),
      );
    }
  };
  return (run) => lead(cluster, DEPLOYED, run, () => passes(run));
}

/** In each pass it creates what is missing of the payload, and reconciles each field that a manifest names. */
export const clusterVersionStandIn: StandIn = { deployed: DEPLOYED, manifests: deploymentManifests(DEPLOYED), program };
