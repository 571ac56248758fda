export { expect } from './scenario/api/expect.js';
export { scenario } from './scenario/worker/scenario.js';

export type { CheckId } from './checks/all.js';
export type { Check, CheckContext, Conclusion, Problem } from './checks/check.js';
export type { Allowances, Entry, LogEntry, ObjectEntry } from './history/entries.js';
export type { Finding, Verdict } from './base/verdict.js';
export type {
  Condition,
  ConfigMap,
  DaemonSet,
  Deployment,
  KubeEvent,
  KubeObject,
  Lease,
  Pod,
  Secret,
  Service,
} from './kube/types.js';
export type { DeadlineName, Duration } from './openshift/deadlines.js';
export type { Operator } from './openshift/operators/operator.js';
export type { OperatorConfig } from './openshift/resources.js';
export type { Results, ScenarioResult } from './report/results.js';
export type { AnyObject, Cluster } from './scenario/api/cluster.js';
export type { ScenarioOptions } from './engine/definition.js';
export type { Disrupt, ScenarioBody } from './scenario/api/run-body.js';
export type { ActionOptions, RepeatOptions } from './engine/driver.js';
export type { Collection, ObjectHandle } from './scenario/api/handles.js';
export type { NamespaceHandle, OperatorHandle } from './scenario/api/places.js';
export type { LearnedRepair } from './scenario/api/repair.js';
export type { JsonPatch, MergePatch } from './scenario/api/verbs/patch.js';
