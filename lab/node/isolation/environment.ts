import { availableParallelism, totalmem } from 'node:os';
import { messageOf } from '../../../core/base/errors.js';
import type { Pod } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { nodeAddress } from '../../api/names.js';
import type { ContainerSpec } from '../container.js';
import { valuesOf } from '../volumes.js';

type EnvironmentEntry = NonNullable<ContainerSpec['env']>[number];

/** A field of the downward API. */
export function podField({ metadata, spec }: Pod, path: string): string {
  const [, map, key] = /^metadata\.(labels|annotations)(?:\['(.*)'\])?$/.exec(path) ?? [];
  if (map) {
    const entries = (map === 'labels' ? metadata.labels : metadata.annotations) ?? {};
    if (key !== undefined) return entries[key] ?? '';
    return Object.entries(entries)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join('\n');
  }
  if (/^status\.(pod|host)IPs?$/.test(path)) return nodeAddress(spec?.nodeName ?? '');
  const fields: Record<string, string | undefined> = {
    'metadata.name': metadata.name,
    'metadata.namespace': metadata.namespace,
    'metadata.uid': metadata.uid,
    'spec.nodeName': spec?.nodeName,
    'spec.serviceAccountName': spec?.serviceAccountName,
  };
  return fields[path] ?? '';
}

/** Fills in `$(NAME)`, as a kubelet does. An unknown name stays, and `$$` is one dollar sign. */
export function expand(text: string, variables: Map<string, string>): string {
  return text.replaceAll(/\$\$|\$\(([^)]*)\)/g, (whole, name?: string) =>
    name === undefined ? '$' : (variables.get(name) ?? whole),
  );
}

function referencedValue(cluster: LabApi, pod: Pod, { name, valueFrom = {} }: EnvironmentEntry): string | undefined {
  const { fieldRef, resourceFieldRef, configMapKeyRef, secretKeyRef } = valueFrom;
  if (fieldRef) return podField(pod, fieldRef.fieldPath);
  // The lab sets no limits, so a container has the whole host.
  if (resourceFieldRef) return String(resourceFieldRef.resource.endsWith('cpu') ? availableParallelism() : totalmem());
  const source = configMapKeyRef ?? secretKeyRef;
  const kind = secretKeyRef ? 'secret' : 'configmap';
  const value = source && valuesOf(cluster, pod, kind, source.name)?.get(source.key)?.toString();
  if (source && value === undefined && !source.optional) {
    throw new Error(`Error: couldn't find key ${source.key} in ${kind} "${source.name}", for the variable ${name}`);
  }
  return value;
}

/** A container's variables: `defaults`, and over them its own. */
export function environmentOf(
  cluster: LabApi,
  pod: Pod,
  spec: ContainerSpec,
  defaults: Record<string, string>,
): Map<string, string> {
  const variables = new Map(Object.entries(defaults));
  for (const { prefix = '', configMapRef, secretRef } of spec.envFrom ?? []) {
    const source = configMapRef ?? secretRef;
    const kind = secretRef ? 'secret' : 'configmap';
    const values = valuesOf(cluster, pod, kind, source?.name);
    if (!values && !source?.optional) throw new Error(`Error: ${kind} "${source?.name}" not found`);
    for (const [key, value] of values ?? []) variables.set(prefix + key, value.toString());
  }
  for (const entry of spec.env ?? []) {
    const value = entry.valueFrom ? referencedValue(cluster, pod, entry) : expand(entry.value ?? '', variables);
    if (value !== undefined) variables.set(entry.name, value);
  }
  return variables;
}

/** Why a container's variables cannot be filled in, if they cannot. */
export function environmentFailure(cluster: LabApi, pod: Pod, spec: ContainerSpec): string | undefined {
  try {
    environmentOf(cluster, pod, spec, {});
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
