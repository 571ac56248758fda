export { expect } from './expect.js';
export { forEachOperator } from './worker/for-each-operator.js';
export { scenario } from './worker/scenario.js';
export { test } from './worker/test.js';

export type { CheckId } from '../core/checks/all.js';
export type { Check, CheckContext, Conclusion, Problem } from '../core/checks/check.js';
export type { Allowances, Entry, LogEntry, ObjectEntry } from '../core/history/entries.js';
export type { Finding, Verdict } from '../core/base/verdict.js';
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
} from '../core/kube/types.js';
export type { DeadlineName, Duration } from '../core/openshift/deadlines.js';
export type { Operator } from '../core/openshift/operators/operator.js';
export type { OperatorProfile } from '../core/openshift/operators/profile.js';
export type { OperatorConfig } from '../core/openshift/resources.js';
export type { Results, ScenarioResult } from '../core/report/results.js';
export type { AnyObject, Cluster } from './cluster.js';
export type { ScenarioOptions } from '../core/engine/definition.js';
export type { Disrupt, ScenarioBody } from './run-body.js';
export type { ActionOptions, RepeatOptions } from '../core/engine/driver.js';
export type { Collection, ObjectHandle } from './handles.js';
export type { NamespaceHandle, OperatorHandle } from './places.js';
export type { LearnedRepair } from './operator-faults/repair.js';
export type { JsonPatch, MergePatch } from './verbs/patch.js';
export type { RecoveryTest, TestOptions } from './worker/test.js';
