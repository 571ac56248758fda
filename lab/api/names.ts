export const RELEASE = '4.20.0-lab';

export const USER_CONFIG = 'openshift-config';
export const MANAGED_CONFIG = 'openshift-config-managed';

export const NODES = ['master-0', 'master-1', 'master-2'];

/** From a range kept for documentation: Endpoints may not hold loopback addresses, and nothing dials these. */
export function nodeAddress(nodeName: string): string {
  return `192.0.2.${10 + (Number(nodeName.split('-').at(-1)) || 0)}`;
}

/** Nothing is pulled. */
export function imageOf(name: string): string {
  return `lab.invalid/${name}:${RELEASE}`;
}

export const BASE_DOMAIN = 'lab.invalid';
export const APPS_DOMAIN = `apps.${BASE_DOMAIN}`;
