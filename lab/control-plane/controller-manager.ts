import type { Client } from '../../core/kube/client.js';
import { ignoring } from '../../core/kube/errors.js';
import { leases } from '../../core/kube/resources.js';
import type { Child } from '../host/child.js';
import { goSettings } from '../host/go-settings.js';
import type { Sandbox } from '../host/sandbox.js';
import type { BareControlPlane } from './bare.js';
import { kubeconfigFor } from './credentials.js';
import { flags } from './launch.js';

export const LEADER_LEASE = { resource: leases, namespace: 'kube-system', name: 'kube-controller-manager' };

const CONTROLLERS = [
  'daemonset-controller',
  'deployment-controller',
  'garbage-collector-controller',
  'namespace-controller',
  'persistentvolumeclaim-protection-controller',
  'replicaset-controller',
  'root-ca-certificate-publisher-controller',
  'serviceaccount-controller',
  'serviceaccount-token-controller',
  'statefulset-controller',
];

/** Real operators wait for what these write. The stand-ins do not. */
const PAYLOAD_CONTROLLERS = [
  'clusterrole-aggregation-controller',
  'disruption-controller',
  'endpoints-controller',
  'endpointslice-controller',
  'job-controller',
];

export interface ControllerManagerSetup {
  binary: string;
  plane: BareControlPlane;
  client: Client;
  electsLeader: boolean;
  hostsPayload: boolean;
  isCopy: boolean;
  /** Called if it exits unasked. */
  died: (error: Error) => void;
}

/** The real kube-controller-manager. */
export class ControllerManager {
  private child: Child | undefined;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly setup: ControllerManagerSetup,
  ) {}

  /** Any holder of the Lease is a process that has ended, so it is not waited for. */
  async start(): Promise<void> {
    const { binary, plane, client, electsLeader, hostsPayload, died } = this.setup;
    if (electsLeader) {
      const release = { spec: { holderIdentity: '' } };
      await client.patch(LEADER_LEASE, release, { signal: this.sandbox.signal }).catch(ignoring(404));
    }
    const { apiServer, credentials } = plane;
    const file = (name: string, content: string) => this.sandbox.write(`controller-manager.${name}`, content);
    const args = flags({
      kubeconfig: file('kubeconfig', kubeconfigFor(apiServer.url, credentials, 'lab-controller-manager')),
      'secure-port': 0,
      controllers: [...CONTROLLERS, ...(hostsPayload ? PAYLOAD_CONTROLLERS : [])].join(','),
      'service-account-private-key-file': file('key', credentials.signingKey['service-account.key']),
      'root-ca-file': file('ca.crt', credentials.authority.cert),
      // As OpenShift sets them. At the default rate, the token controller falls behind a loop of patches.
      'kube-api-qps': 150,
      'kube-api-burst': 300,
      'leader-elect': electsLeader,
      'leader-elect-lease-duration': '10m',
      'leader-elect-renew-deadline': '9m',
      'leader-elect-retry-period': '2s',
    });
    const child = this.sandbox.spawn(binary, args, { env: goSettings(this.setup.isCopy) });
    this.child = child;
    void child.exited.then(() => this.child === child && died(new Error(child.describe())));
  }

  /**
   * Stays down during `outage`. Left running, its informers would back off further with each restart of the API
   * server, and be blind for up to a minute after the second. A new process is at work within a second.
   */
  async stopDuring(outage: () => Promise<void>): Promise<void> {
    const { child } = this;
    this.child = undefined;
    await child?.kill();
    await outage();
    await this.start();
  }
}
