import type { Ref } from '../../../core/kube/resources.js';
import type { KubeObject } from '../../../core/kube/types.js';

/** An object that the cluster has, as it is. */
export interface Found {
  ref: Ref;
  /** "Kind namespace/name" */
  name: string;
  /** Not redacted. */
  object: KubeObject;
  /** Whether its status is a subresource. */
  hasStatus: boolean;
}

/** What a sweep leaves alone, although the operator has to do with it. */
export interface Spared {
  object: string;
  reason: string;
}

/** An object that an operator owns or reads. */
export interface SweepTarget extends Found {
  role: 'owned' | 'input';
  /** The evidence, as phrases that follow "it". */
  why: string[];
  /** Whether it is in one of the operator's own namespaces. */
  isAtHome: boolean;
  /** Whether the operator makes it when it is missing. */
  isMade: boolean;
  /** Whether the operator writes anything in it. */
  isWritten: boolean;
  /** Whether the operator answers for the field at this path. */
  owns: (path: string[]) => boolean;
  /** The operator's own names in its `managedFields`. */
  managers: string[];
  /** The other managers that have fields in it, its status aside. */
  otherManagers: string[];
  /** Whether each revision has a copy of it. */
  isRevisioned: boolean;
  /** Whether it is a resource through which users tell the operator what to do, in a lab that sees the operator's writes. */
  isOwnResource?: boolean;
  /** Whether it is one of the cluster's settings, or another operator's resource. */
  isSetting?: boolean;
}
