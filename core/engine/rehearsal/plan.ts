import type { Permission } from '../../faults/permissions.js';
import type { Scrubber } from '../../history/scrubber.js';
import type { Client } from '../../kube/client.js';
import type { Scope } from '../../kube/resources.js';
import type { Deadlines } from '../../openshift/deadlines.js';
import type { ClusterIdentity } from '../../openshift/identify.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';

/** What a scenario would do, as far as running it without writes or waits can tell. No verdict rests on it. */
export interface Plan {
  steps: {
    title: string;
    command?: string;
    limit?: string;
    irreversible?: boolean | undefined;
    departure?: string | undefined;
  }[];
  operators: string[];
  scopes: Scope[];
  permissions: Permission[];
  /** Why it would not run as things stand. An earlier scenario may change that. */
  declined?: string;
  /** Why it cannot run on a cluster of this kind, whatever an earlier scenario does. */
  lacking?: string | undefined;
  /** Why the guard refuses one of its steps on this cluster, though it might not on another. */
  refused?: string;
  /** A step runs a command in a container or on a node. */
  needsExec?: boolean;
  /** Why the rehearsal ended early. */
  incomplete?: string;
  /** What is wrong with the spec itself, on any cluster, with its line. */
  mistake?: string;
}

export interface ReachedCluster {
  client: Client;
  cluster: ClusterIdentity;
  operators: OperatorIndex;
  deadlines: Deadlines;
  scrubber: Scrubber;
  runId: string;
  signal: AbortSignal;
}
