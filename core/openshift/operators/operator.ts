import type { Ref, Scope } from '../../kube/resources.js';
import type { OperatorConfig } from '../resources.js';

/** An entry of a ClusterOperator's `status.relatedObjects`. An empty name stands for all objects of the resource. */
export interface RelatedObject {
  group?: string;
  /** The plural. */
  resource: string;
  namespace?: string;
  name?: string;
}

/** An operator, and where it keeps things. It is plain data, and a recording carries it. */
export interface Operator {
  /** As its ClusterOperator is named. */
  name: string;
  /** How we know of it. `assumed` is one that every cluster has, though this input does not show it. */
  source: 'ClusterOperator' | 'ClusterVersion' | 'config file' | 'assumed';
  /** The operator's own namespaces. Several operators may run in one, and those that the whole cluster shares are nobody's. */
  namespaces: string[];
  /** Where the operator itself runs. */
  home?: string | undefined;
  /** Where its operand runs. */
  namespace?: string | undefined;
  /** The operator's Deployment in `home`, and the labels by which that selects its pods. */
  deployment?: string | undefined;
  podLabels?: Record<string, string> | undefined;
  /** The resource through which it is configured and reports. */
  config?: Ref<OperatorConfig> | undefined;
  /** The operator's leader lock in `home`. */
  lock?: string | undefined;
  /** The field managers that write its status, and so are the operator's own. */
  managers?: string[] | undefined;
  /** Whether it cuts revisions: numbered copies of its operand's inputs. */
  revisions: boolean;
  /** Whether it rolls those out node by node. */
  staticPods: boolean;
  /** The label that tells operand pods from installers, pruners and guards. */
  operandLabel?: [string, string] | undefined;
  /** What it must list as migrated once encryption is complete, in every release. */
  encrypts: string[];
  /** The objects outside its namespaces that its ClusterOperator names. */
  related?: RelatedObject[] | undefined;
  /** The further kinds of object that it names in its namespaces. */
  kinds?: Scope[] | undefined;
}

/** What a user's config file, or a lab, says of an operator. It adds to, or corrects, what was discovered. */
export interface OperatorDescription {
  name: string;
  namespaces?: string[] | undefined;
  deployment?: { namespace: string; name: string } | undefined;
  config?: { apiVersion: string; kind: string; namespace?: string | undefined; name: string } | undefined;
  lock?: string | undefined;
  /** Only a lab gives these. */
  related?: RelatedObject[] | undefined;
}

/** A name without the affixes by which operators, their namespaces and their Deployments differ. */
export function stemOf(name: string): string {
  return name.replace(/^((cluster|openshift)-)+/, '').replace(/-operator$/, '');
}

/** The command that shows its log, if we know where it runs. */
export function logCommandOf({ deployment, home }: Operator): string | undefined {
  return deployment && `oc logs deploy/${deployment} -n ${home}`;
}
