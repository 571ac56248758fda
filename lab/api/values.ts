import type { Condition, KubeObject, Secret } from '../../core/kube/types.js';
import type { Certificate } from '../control-plane/certificates.js';

/** As the API writes times: in whole seconds. */
export function timestamp(date = new Date()): string {
  return date.toISOString().replace(/\.\d+/, '');
}

/** As Leases hold times. */
export function microTimestamp(): string {
  return new Date().toISOString().replace('Z', '000Z');
}

export function encode(data: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(data).map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
}

export function decode(object: Secret | undefined, key: string): string | undefined {
  const value = object?.data?.[key];
  return value === undefined ? undefined : Buffer.from(value, 'base64').toString();
}

export function tlsContent({ cert, key }: Pick<Certificate, 'cert' | 'key'>) {
  return { type: 'kubernetes.io/tls', data: encode({ 'tls.crt': cert, 'tls.key': key }) };
}

export function isTrue(object: { status?: { conditions?: Condition[] } } | undefined, type: string): boolean {
  return object?.status?.conditions?.some((one) => one.type === type && one.status === 'True') ?? false;
}

export function condition(type: string, holds: boolean, reason?: string, message?: string): Condition {
  return { type, status: holds ? 'True' : 'False', ...(reason && { reason }), ...(message && { message }) };
}

/** `current` with `updates` in place. A condition's transition time moves only with its status. */
export function withConditions(current: Condition[] = [], updates: Condition[], now = new Date()): Condition[] {
  const byType = new Map(current.map((one) => [one.type, one]));
  for (const update of updates) {
    const before = byType.get(update.type);
    const since = before?.status === update.status ? before.lastTransitionTime : undefined;
    byType.set(update.type, { ...update, lastTransitionTime: since ?? timestamp(now) });
  }
  return [...byType.values()];
}

/** One of service-ca's annotations, which each have a beta and an alpha spelling. */
export function serviceCaAnnotation({ metadata: { annotations } }: KubeObject, name: string): string | undefined {
  return annotations?.[`service.beta.openshift.io/${name}`] ?? annotations?.[`service.alpha.openshift.io/${name}`];
}

export function servingSecretName(service: KubeObject): string | undefined {
  return serviceCaAnnotation(service, 'serving-cert-secret-name');
}
