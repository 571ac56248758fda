import type { DowntimeFigures } from '../openshift/downtime.js';
import { splitSamplerName } from '../openshift/backends.js';

export interface DowntimeSource extends DowntimeFigures {
  /** The scenario's id, or "check". */
  id: string;
  verdict: string;
}

const SCHEMA = {
  Scenario: 'string',
  Verdict: 'string',
  BackendName: 'string',
  ConnectionType: 'string',
  DisruptionSeconds: 'int64',
};

/**
 * The downtime as a table that OpenShift's CI loads into its database, where every value is a string. The table is our
 * own: origin's `backend-disruption*.json` would feed a fault's downtime into everyone's allowances.
 */
export function downtimeTable(sources: DowntimeSource[]): string {
  const rows = sources.flatMap(({ id, verdict, downtime = [] }) =>
    downtime.map(({ backend, seconds }): Record<keyof typeof SCHEMA, string> => ({
      Scenario: id,
      Verdict: verdict,
      BackendName: backend,
      ConnectionType: splitSamplerName(backend).connection,
      DisruptionSeconds: String(seconds),
    })),
  );
  return `${JSON.stringify({ table_name: 'ocp_recovery_downtime', schema: SCHEMA, rows }, undefined, 2)}\n`;
}
