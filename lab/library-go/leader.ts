import { randomUUID } from 'node:crypto';
import { messageOf } from '../../core/base/errors.js';
import { pause } from '../../core/base/pause.js';
import { leases, pods } from '../../core/kube/resources.js';
import type { Lease } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { microTimestamp } from '../api/values.js';
import type { ContainerRun } from '../node/container.js';
import type { Deployed } from './component.js';
import { EventRecorder } from './events.js';

const RETRY_EVERY = 100;

/** Takes the operator's Lease, does `work` while renewing it, and releases it when the container stops. */
export async function lead(
  cluster: LabApi,
  owner: Deployed,
  run: ContainerRun,
  work: () => Promise<unknown>,
): Promise<void> {
  const { pod, log, signal } = run;
  const { namespace, deployment, lock: name = `${deployment}-lock` } = owner;
  const { leaseRenewal, leaseDuration } = cluster.timings;
  const holderIdentity = `${pod.metadata.name}_${randomUUID()}`;
  const current = () => cluster.get({ resource: leases, namespace, name });

  // As client-go does, it trusts no other clock, and counts from when it first saw the Lease as it is now.
  let seen = { record: '', at: 0 };
  const hasExpired = ({ spec }: Lease) => {
    const record = JSON.stringify(spec);
    if (record !== seen.record) seen = { record, at: Date.now() };
    return Date.now() - seen.at >= (spec?.leaseDurationSeconds ?? 0) * 1000;
  };

  const hold = async (): Promise<boolean> => {
    const lease = current();
    const ours = lease?.spec?.holderIdentity === holderIdentity;
    if (lease?.spec?.holderIdentity && !ours && !hasExpired(lease)) return false;
    const renewTime = microTimestamp();
    const acquireTime = ours ? lease.spec?.acquireTime : renewTime;
    const spec = { holderIdentity, leaseDurationSeconds: leaseDuration / 1000, acquireTime, renewTime };
    await (lease
      ? cluster.replace(leases, { ...lease, spec })
      : cluster.create(leases, { metadata: { namespace, name }, spec }));
    return true;
  };
  const logFailure = (error: unknown) => {
    log.klog('E', 'leaderelection.go:429', `Failed to update lock: ${messageOf(error)}`);
    return false;
  };
  const renew = async () => {
    for (await pause(leaseRenewal, signal); !signal.aborted; await pause(leaseRenewal, signal)) {
      await hold().catch(logFailure);
    }
  };

  log.klog('I', 'builder.go:304', `${deployment} version lab (a stand-in)`);
  log.klog('I', 'leaderelection.go:257', `attempting to acquire leader lease ${namespace}/${name}...`);
  while (!(await hold().catch(logFailure))) {
    await pause(RETRY_EVERY, signal);
    if (signal.aborted) return;
  }
  log.klog('I', 'leaderelection.go:271', `successfully acquired lease ${namespace}/${name}`);
  new EventRecorder(cluster, owner, deployment, log).record('LeaderElection', `${holderIdentity} became leader`);
  await Promise.all([work(), renew()]);

  log.klog('I', 'cmd.go:129', 'Received SIGTERM or SIGINT signal, shutting down controller.');
  const lease = current();
  // The token of a pod that was deleted by force is worthless already, so its Lease is left to expire.
  const metadata: { name: string; deletionGracePeriodSeconds?: number } | undefined = cluster.get({
    resource: pods,
    namespace,
    name: pod.metadata.name,
  })?.metadata;
  const signedIn = metadata !== undefined && metadata.deletionGracePeriodSeconds !== 0;
  if (!signedIn || lease?.spec?.holderIdentity !== holderIdentity) return;
  const spec = { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1 };
  await cluster.replace(leases, { ...lease, spec }).catch(logFailure);
}
