import { isDeepStrictEqual } from 'node:util';
import type { Condition } from '../../core/kube/types.js';
import { RELEASE } from '../api/names.js';
import { clusterOperators } from '../api/resources.js';
import { condition, withConditions } from '../api/values.js';
import { KUBERNETES_VERSION } from '../binaries/programs.js';
import { configObject } from '../payload/configuration.js';
import { relatedObjects } from './component.js';
import type { Controller } from './controller.js';

/** A real ClusterOperator shows a Degraded condition in its message at once, but in its status only after 2 min. */
const INERTIA = 20_000;

function versionsOf(operand: string) {
  const own = ['raw-internal', 'operator'].map((name) => ({ name, version: RELEASE }));
  return [...own, { name: operand, version: operand.startsWith('kube-') ? KUBERNETES_VERSION : RELEASE }];
}

/** The ClusterOperator's condition `type`, from all the operator's own that end in it. */
function union(all: Condition[], type: string, normally: boolean, inertias: Record<string, number> = {}): Condition {
  const parts = all.filter((one) => one.type.endsWith(type));
  if (parts.length === 0 && type === 'Available') return { type, status: 'Unknown', reason: 'NoData' };
  const bad = parts.filter(({ status }) => (status === 'True') !== normally);
  const lines = (bad.length > 0 ? bad : parts).flatMap((one) => (one.message ? [`${one.type}: ${one.message}`] : []));
  const message = lines.join('\n') || 'All is well';
  const lasting = (one: Condition) =>
    Date.now() - Date.parse(one.lastTransitionTime ?? '') >= (inertias[one.type] ?? INERTIA);
  if (!bad.some((one) => type !== 'Degraded' || lasting(one))) return condition(type, normally, 'AsExpected', message);
  const reasons = bad.map((one) => [one.type.slice(0, -type.length), one.reason].filter(Boolean).join('_'));
  return condition(type, !normally, reasons.join('::'), message);
}

function describeChange(before: Condition | undefined, { type, status, message = '' }: Condition): string[] {
  const [was, now] = [before?.message ?? '', message].map((text) => JSON.stringify(text));
  if (!before) return [`${type} set to ${status} (${now})`];
  if (before.status !== status) return [`${type} changed from ${before.status} to ${status} (${now})`];
  return was === now ? [] : [`${type} message changed from ${was} to ${now}`];
}

/** `inertias` has the conditions that stay hidden for longer, and for how many milliseconds. */
export function clusterOperatorController(inertias?: Record<string, number>): Controller {
  return {
    name: 'StatusSyncer',
    conditionless: true,
    async sync({ cluster, component, status, events }) {
      const { name } = component;
      const object =
        cluster.get({ resource: clusterOperators, name }) ??
        (await cluster.create(clusterOperators, configObject(clusterOperators, {}, name)));
      const own = status.current.conditions ?? [];
      const before = object.status?.conditions;
      const conditions = withConditions(before, [
        union(own, 'Degraded', false, inertias),
        union(own, 'Progressing', false),
        union(own, 'Available', true),
        union(own, 'Upgradeable', true),
        { type: 'EvaluationConditionsDetected', status: 'Unknown', reason: 'NoData' },
      ]);
      if (isDeepStrictEqual(conditions, before)) return;
      await cluster.patch(clusterOperators, object, {
        status: { conditions, versions: versionsOf(name), relatedObjects: relatedObjects(component) },
      });
      const changes = conditions.flatMap((one, index) => describeChange(before?.[index], one));
      events.record('OperatorStatusChanged', `Status for clusteroperator/${name} changed: ${changes.join(',')}`);
    },
  };
}
