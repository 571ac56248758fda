import type { KubeObject } from '../kube/types.js';
import { REVISION_STATUS, revisionOfCopy } from './names.js';
import type { NodeStatus, OperatorConfig } from './resources.js';

export function latestRevision(config: OperatorConfig | undefined): number {
  return config?.status?.latestAvailableRevision ?? 0;
}

export function nodesOf(config: OperatorConfig | undefined): NodeStatus[] {
  return config?.status?.nodeStatuses ?? [];
}

/** The latest revision, and each one that a node runs or is moving to. */
export function revisionsInUse(config: OperatorConfig | undefined): Set<number> {
  const onNodes = nodesOf(config).flatMap((node) => [node.currentRevision ?? 0, node.targetRevision ?? 0]);
  return new Set([latestRevision(config), ...onNodes].filter((revision) => revision > 0));
}

export function nodesBehind(config: OperatorConfig | undefined): NodeStatus[] {
  return nodesOf(config).filter(
    (node) => (node.currentRevision ?? 0) < Math.max(latestRevision(config), node.targetRevision ?? 0),
  );
}

/** A revision's record, or one of its copies or pods. */
export function belongsToRevision({ metadata }: KubeObject): boolean {
  return [metadata, ...(metadata.ownerReferences ?? [])].some(({ name }) => revisionOfCopy(name, REVISION_STATUS));
}
