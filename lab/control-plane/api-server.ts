import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { pause } from '../../core/base/pause.js';
import { Client } from '../../core/kube/client.js';
import type { Connection } from '../../core/kube/transport.js';
import type { Child } from '../host/child.js';
import { goSettings } from '../host/go-settings.js';
import { LOOPBACK } from '../host/ports.js';
import type { Sandbox } from '../host/sandbox.js';
import { auditPolicy } from './audit.js';
import { connectionFor, type LabCredentials } from './credentials.js';
import { ETCD_URL } from './etcd.js';
import { flags, launch } from './launch.js';

export const SERVICE_NETWORK = '172.30.0.0/16';

/** In the sandbox, which is the server's working folder. A whole path could be too long for a socket. */
export const EGRESS_SOCKET = 'egress.sock';

const EGRESS = {
  apiVersion: 'apiserver.k8s.io/v1beta1',
  kind: 'EgressSelectorConfiguration',
  egressSelections: ['cluster', 'controlplane'].map((name) => ({
    name,
    connection: { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName: EGRESS_SOCKET } } },
  })),
};

const NO_ENCRYPTION = JSON.stringify({
  apiVersion: 'apiserver.config.k8s.io/v1',
  kind: 'EncryptionConfiguration',
  resources: [{ resources: ['secrets', 'configmaps'], providers: [{ identity: {} }] }],
});
/** The server looks at the file once a minute. */
const RELOAD = { poll: 5000, limit: 300_000 };

/** What a server of OpenShift's reads once, at its start. */
export interface ServerKeys {
  /** An EncryptionConfiguration. */
  encryptionConfig?: string | undefined;
  /** The private key that signs tokens. */
  signingKey: string;
  /** Public keys that verify tokens, besides the first one of the lab. */
  publicKeys: string[];
}

export interface ApiServerSetup {
  binary: string;
  credentials: LabCredentials;
  auditLog: string | undefined;
  /** Real operators will run from their manifests. */
  hostsPayload: boolean;
  isCopy: boolean;
  /** Called if it exits unasked. */
  died: (error: Error) => void;
}

/** The real kube-apiserver. It keeps its port across restarts. */
export class ApiServer {
  /** For the next start. */
  keys: ServerKeys;
  private port: number | undefined;
  private child: Child | undefined;
  private starting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly setup: ApiServerSetup,
  ) {
    this.keys = { signingKey: setup.credentials.signingKey['service-account.key'], publicKeys: [] };
  }

  get url(): string {
    return `https://${LOOPBACK}:${this.port}`;
  }

  get auditLog(): string {
    return this.setup.auditLog ?? join(this.sandbox.folder, 'audit.log');
  }

  /** Resolves once it is ready. A running server is killed first: a graceful stop takes seconds, and saves nothing. */
  start(): Promise<void> {
    const started = this.replaceProcess();
    this.starting = started.catch(() => undefined);
    return started;
  }

  /** A connection whose requests wait out a restart. A server that is half up would tell them to come back in five seconds. */
  waitingConnection(user: string, program: string): Connection {
    const { server, credentials } = connectionFor(this.url, this.setup.credentials, user);
    const whenReady = async (refused: boolean) => {
      await this.starting;
      const { headers, ...tls } = await credentials(refused);
      // The server takes the field manager's name from the user agent.
      return { ...tls, headers: { ...headers, 'user-agent': program } };
    };
    return { server, credentials: whenReady };
  }

  /**
   * Real operators report even a short outage, which a cluster with three servers would not have. So beside them the
   * server takes up an encryption config without a restart, although that is slower.
   */
  get reloadsEncryption(): boolean {
    return this.setup.hostsPayload;
  }

  /** Resolves once the running server uses this config. */
  async reloadEncryption(config: string): Promise<void> {
    const { signal } = this.sandbox;
    const reloads = async () => {
      const metrics = await this.ask('/metrics', 60_000);
      return /^apiserver_encryption_config_controller_automatic_reloads_total\{.*"success"\} (\d+)/m.exec(metrics)?.[1];
    };
    const before = await reloads();
    renameSync(this.sandbox.write('encryption.draft', config), join(this.sandbox.folder, 'encryption.yaml'));
    for (const deadline = Date.now() + RELOAD.limit; (await reloads()) === before; await pause(RELOAD.poll, signal)) {
      if (Date.now() > deadline) throw new Error('kube-apiserver did not take up the new encryption config.');
    }
  }

  private async replaceProcess(): Promise<void> {
    const previous = this.child;
    this.child = undefined;
    await previous?.kill();
    const spawn = async () => {
      if (!previous) this.port = await this.sandbox.port();
      return this.sandbox.spawn(this.setup.binary, this.arguments(), { env: goSettings(this.setup.isCopy) });
    };
    const child = await launch(spawn, async () => (await this.ask('/readyz', 0)) === 'ok', this.sandbox.signal);
    this.child = child;
    void child.exited.then(() => this.child === child && this.setup.died(new Error(child.describe())));
  }

  private ask(path: string, retryFor: number): Promise<string> {
    const connection = connectionFor(this.url, this.setup.credentials, 'lab-stand-ins');
    const client = new Client(connection, { timeout: Math.max(5000, retryFor / 2), retryFor });
    return client.text('GET', path, undefined, { signal: this.sandbox.signal }).finally(() => client.close());
  }

  private arguments(): string[] {
    const { auditLog, credentials, hostsPayload } = this.setup;
    const { encryptionConfig = hostsPayload ? NO_ENCRYPTION : undefined, publicKeys } = this.keys;
    const { authority, authorities, serving, kubeletClient, signingKey, tokens } = credentials;
    const file = (name: string, content: string) => this.sandbox.write(name, content);
    const users = Object.entries(tokens).map(([user, token]) => `${token},${user},${user},system:masters\n`);
    return flags({
      'etcd-servers': ETCD_URL,
      'bind-address': LOOPBACK,
      'advertise-address': LOOPBACK,
      'secure-port': this.port,
      // The reconciler refuses to advertise a loopback address.
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': SERVICE_NETWORK,
      'tls-cert-file': file('serving.crt', serving.cert),
      'tls-private-key-file': file('serving.key', serving.key),
      'token-auth-file': file('tokens.csv', users.join('')),
      // Other users of the machine can reach the port, and a manifest may grant rights to anyone.
      'anonymous-auth': false,
      'authorization-mode': 'RBAC',
      'allow-privileged': true,
      // It would cost CPU time even at rest, and a lab has no crowd to queue.
      'enable-priority-and-fairness': false,
      // A real operator's own server does not start until both authorities are published.
      'client-ca-file': file('client-ca.crt', authorities.client.cert),
      'requestheader-client-ca-file': file('aggregator-ca.crt', authorities.aggregator.cert),
      'requestheader-allowed-names': 'front-proxy',
      'requestheader-username-headers': 'X-Remote-User',
      'requestheader-group-headers': 'X-Remote-Group',
      'requestheader-extra-headers-prefix': 'X-Remote-Extra-',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': file(
        'service-account.pub',
        [signingKey['service-account.pub'], ...publicKeys].join('\n'),
      ),
      'service-account-signing-key-file': file('service-account.key', this.keys.signingKey),
      'kubelet-preferred-address-types': 'InternalIP',
      'kubelet-certificate-authority': file('ca.crt', authority.cert),
      'kubelet-client-certificate': file('kubelet-client.crt', kubeletClient.cert),
      'kubelet-client-key': file('kubelet-client.key', kubeletClient.key),
      // Streamed lists need progress requests, which conda-forge's etcd 3.4 lacks. The fault proxy answers them instead.
      'feature-gates': 'WatchList=false',
      'encryption-provider-config': encryptionConfig && file('encryption.yaml', encryptionConfig),
      // Otherwise it would dial the addresses of Services and webhooks on the host's own network.
      'egress-selector-config-file': file('egress.json', JSON.stringify(EGRESS)),
      'encryption-provider-config-automatic-reload': hostsPayload,
      // No controller here would take the first one's taint off a new node. And OpenShift completes a pod's security
      // context before the second sees it, which the lab does not.
      'disable-admission-plugins': ['TaintNodesByCondition', ...(hostsPayload ? ['PodSecurity'] : [])].join(','),
      'audit-policy-file': file('audit-policy.json', auditPolicy(credentials, auditLog !== undefined)),
      'audit-log-path': this.auditLog,
      // In megabytes. Rotation cannot be turned off.
      'audit-log-maxsize': 1_000_000,
    });
  }
}
