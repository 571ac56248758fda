import { formatDuration } from '../../base/durations.js';
import { quote } from '../../base/text.js';
import type { Client, RequestOptions } from '../../kube/client.js';
import { hasStatus, ignoring } from '../../kube/errors.js';
import { pods, type Ref } from '../../kube/resources.js';
import type { Pod } from '../../kube/types.js';
import { waitForObject } from '../../kube/watch.js';
import { containersOf, describePod, isSpent } from '../../openshift/pods.js';
import { CREATED_BY, OURS } from '../journal.js';
import { toPerform, toWatch } from '../permissions.js';

/** A pod that starts later than this many milliseconds does nothing, as the guard's findings may be out of date by then. */
export const START_WITHIN = 60_000;

const MACHINE_CONFIG_PODS = { resource: pods, namespace: 'openshift-machine-config-operator' };

/** origin runs its own such pods in kube-system, which admits privileged ones. */
export function hostPodRef(name: string): Ref<Pod> {
  return { resource: pods, namespace: 'kube-system', name };
}

export const TO_RUN_ON_NODES = [
  ...toPerform({ verb: 'create', ref: hostPodRef('') }, 'remove'),
  ...[hostPodRef(''), MACHINE_CONFIG_PODS].flatMap(toWatch),
];

/** By node, an image that needs no pull there: that of the machine-config daemon, which runs on every OpenShift node. */
export async function imagesOnNodes(client: Client, signal?: AbortSignal): Promise<Map<string, string>> {
  const query = { labelSelector: 'k8s-app=machine-config-daemon', fieldSelector: 'status.phase=Running' };
  const { items } = await client.list(MACHINE_CONFIG_PODS, { query, signal });
  return new Map(
    items.flatMap(({ spec }) => {
      const image = spec?.containers.find(({ name }) => name === 'machine-config-daemon')?.image;
      return spec?.nodeName && image ? [[spec.nodeName, image]] : [];
    }),
  );
}

export interface HostCommand {
  /** The pod's name. */
  name: string;
  node: string;
  image: string;
  script: string;
  /** The run that may remove the pod. */
  run?: string;
}

function podFor({ name, node, image, script, run }: HostCommand, notAfter: number): Pod {
  const isInTime = `[ "$(date +%s)" -le ${Math.floor(notAfter / 1000)} ]`;
  const whole = `${isInTime} || { echo "Its pod started too late, by the node's clock."; exit 1; }\n${script}`;
  return {
    metadata: {
      name,
      namespace: hostPodRef(name).namespace,
      labels: OURS,
      annotations: run ? { [CREATED_BY]: run } : {},
    },
    spec: {
      nodeName: node,
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: 0,
      automountServiceAccountToken: false,
      hostPID: true,
      hostNetwork: true,
      tolerations: [{ operator: 'Exists' }],
      volumes: [{ name: 'host', hostPath: { path: '/' } }],
      containers: [
        {
          name: 'command',
          image,
          imagePullPolicy: 'IfNotPresent',
          command: ['chroot', '/host', '/bin/sh', '-c', whole],
          securityContext: { privileged: true, runAsUser: 0 },
          volumeMounts: [{ name: 'host', mountPath: '/host' }],
          terminationMessagePolicy: 'FallbackToLogsOnError',
        },
      ],
    },
  };
}

export async function removeHostPod(client: Client, name: string, options: RequestOptions): Promise<void> {
  await client.delete(hostPodRef(name), options).catch(ignoring(404));
}

/** Runs a script as root on a node, in a privileged pod that is removed afterwards. Returns why it failed, if it did. */
export async function runOnNode(
  client: Client,
  command: HostCommand,
  within: number,
  options: RequestOptions,
): Promise<{ why: string; wasCutShort: boolean } | undefined> {
  const pod = podFor(command, Date.now() + client.skew + START_WITHIN);
  await client.create(pods, pod, options).catch((error: unknown) => {
    if (!(hasStatus(error, 409) && error.afterLostReply)) throw error;
  });
  const seen: { latest?: Pod | undefined } = {};
  const hasEnded = (now: Pod | undefined) => {
    seen.latest = now ?? seen.latest;
    return now !== undefined && isSpent(now);
  };
  await waitForObject(client, hostPodRef(command.name), hasEnded, within, options.signal);
  await removeHostPod(client, command.name, options);
  const { latest = pod } = seen;
  if (latest.status?.phase === 'Succeeded') return undefined;
  if (!isSpent(latest)) return { why: `After ${formatDuration(within)}, ${describePod(latest)}.`, wasCutShort: true };
  const exit = containersOf(latest)[0]?.state?.terminated;
  const words = (exit?.message ?? latest.status?.message)?.trim();
  // A shell that is ended by a signal exits with more than 128.
  return {
    why: words ? quote(words, 400) : 'Its pod failed, and left no message.',
    wasCutShort: (exit?.exitCode ?? 0) > 128,
  };
}
