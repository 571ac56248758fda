import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client } from '../../dist/core/kube/client.js';
import { configMaps, deployments, namespaces, secrets } from '../../dist/core/kube/resources.js';
import { startLab } from '../../dist/lab/index.js';
import { scratch, scratchFile } from './scratch.js';

export const OPERAND = 'openshift-kube-controller-manager';
export const JOURNAL = 'ocp-recovery-journal';
export const CONFIRM = ['--confirm', 'ocp-recovery-lab'];
export const JOURNAL_HOME = { resource: namespaces, name: JOURNAL };
export const NETWORK_OPERATOR = {
  resource: deployments,
  namespace: 'openshift-network-operator',
  name: 'network-operator',
};

export const secret = (name, namespace = OPERAND) => ({ resource: secrets, namespace, name });
export const configMap = (name, namespace = OPERAND) => ({ resource: configMaps, namespace, name });

export function readAuditLog(file) {
  return readFileSync(file, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** A lab in the test's own process. The suite reaches it as any cluster, by `flags`. */
export async function testLab(options = {}) {
  const auditLog = join(scratch(), 'audit.log');
  const lab = await startLab({ auditLog, ...options });
  const file = scratchFile('kubeconfig', lab.kubeconfig);
  const client = new Client(lab.connection, { timeout: 20_000, retryFor: 60_000 });
  return {
    ...lab,
    file,
    client,
    flags: ['--kubeconfig', file],
    audit: () => readAuditLog(auditLog),
    async stop() {
      client.close();
      await lab.stop();
    },
  };
}

/** Runs `work`, and gives its result with the writes that the API server logged meanwhile, but for access reviews. */
export async function audited(lab, work) {
  const from = lab.audit().length;
  const result = await work();
  const requests = lab.audit().slice(from);
  assert.ok(requests.length > 0, 'the audit log shows the requests');
  const writes = requests.filter(
    ({ verb, objectRef }) => !['get', 'list', 'watch'].includes(verb) && !objectRef?.resource.startsWith('selfsubject'),
  );
  return { ...result, requests, writes: writes.map(({ verb, requestURI }) => `${verb} ${requestURI}`) };
}

/** Tries an assertion again until it holds. */
export async function soon(assertion) {
  for (let attempts = 300; ; attempts--) {
    try {
      return await assertion();
    } catch (error) {
      if (attempts === 0) throw error;
      await setTimeout(200);
    }
  }
}
