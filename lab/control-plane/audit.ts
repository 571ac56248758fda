import { ADMIN, OWN_USERS, type LabCredentials } from './credentials.js';

/**
 * A log that the user asked for leaves out every user that the lab plays. The lab's own log keeps the stand-in
 * operators, as evidence of what each touches, and leaves out Leases and the suite's reads, which would be most of it.
 */
export function auditPolicy({ tokens }: LabCredentials, isUsersLog: boolean): string {
  const unlogged = isUsersLog ? Object.keys(tokens).filter((user) => user !== ADMIN) : OWN_USERS;
  const leases = { level: 'None', resources: [{ group: 'coordination.k8s.io' }] };
  const ourReads = { level: 'None', users: [ADMIN], verbs: ['get', 'list', 'watch'] };
  return JSON.stringify({
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    omitStages: ['RequestReceived'],
    rules: [
      { level: 'None', users: [...unlogged, 'system:apiserver'] },
      ...(isUsersLog ? [] : [leases, ourReads]),
      { level: 'Metadata' },
    ],
  });
}
