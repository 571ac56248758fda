import type { Credentials } from '../kube/transport.js';
import type { ConfigMap, KubeObject, Secret } from '../kube/types.js';
import { isSigningKeyMap } from '../openshift/names.js';
import { parsesAsSigningKey } from '../openshift/signing-key.js';
import type { Scrubber } from './scrubber.js';

const LONGEST_KEPT_VALUE = 2048;
const VALID_KEY = ' (a valid signing key)';
/** Annotations that hold a copy of the object, or a token. */
const TELLTALE = ['kubectl.kubernetes.io/last-applied-configuration', 'openshift.io/token-secret.value'];
/** Identifiers that the checks go by. A Secret's value may well equal one of them. */
const KEPT = new Set([
  'apiVersion',
  'kind',
  'name',
  'namespace',
  'uid',
  'resourceVersion',
  'nodeName',
  'type',
  'status',
  'reason',
]);
/** No check reads these, and they are where a workload's passwords tend to be. */
const DROPPED = new Set(['env', 'args', 'command']);

function mapValues(values: Record<string, string> | undefined, map: (value: string, key: string) => string) {
  return (
    values &&
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value ? map(String(value), key) : '']))
  );
}

function scrubDeep(value: unknown, scrubber: Scrubber): unknown {
  if (typeof value === 'string') return scrubber.scrub(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => scrubDeep(item, scrubber));
  const clean: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(value)) {
    if (key === '__proto__' || (DROPPED.has(key) && 'image' in value)) continue;
    clean[key] = KEPT.has(key) && typeof item === 'string' && !item.includes(' ') ? item : scrubDeep(item, scrubber);
  }
  return clean;
}

export function learnSecret({ data, metadata }: Secret, scrubber: Scrubber): void {
  for (const encoded of Object.values(data ?? {})) {
    const value = Buffer.from(String(encoded ?? ''), 'base64');
    // Every token Secret holds its namespace's name.
    if (value.toString() !== metadata.namespace) scrubber.learn(value);
  }
}

export function learnCredentials({ headers, key }: Credentials, scrubber: Scrubber): void {
  const secret = String(headers.Authorization ?? '').replace(/^\w+ /, '');
  for (const value of [secret, key ?? '']) scrubber.learn(Buffer.from(value), true);
}

function redactConfigValue(value: string, map: ConfigMap, scrubber: Scrubber): string {
  // A public key is also the value of a Secret, so only what it parses as is kept.
  if (isSigningKeyMap(map.metadata.name)) return scrubber.digest(value) + (parsesAsSigningKey(value) ? VALID_KEY : '');
  return value.length <= LONGEST_KEPT_VALUE && scrubber.scrub(value) === value ? value : scrubber.digest(value);
}

/** A copy that is safe to publish. A hidden value becomes its digest, so equal stays equal and empty stays empty. */
export function redact<T extends KubeObject>(object: T, scrubber: Scrubber): T {
  const isSecret = object.kind === 'Secret';
  if (isSecret) learnSecret(object, scrubber);
  const { metadata, ...rest } = object;
  const { managedFields, ...kept } = metadata;
  const lastWrite = managedFields
    ?.map(({ time }) => time ?? '')
    .sort()
    .at(-1);
  const annotations = mapValues(metadata.annotations, (value, key) =>
    TELLTALE.includes(key) ? scrubber.digest(value) : scrubber.scrub(value),
  );
  const labels = mapValues(metadata.labels, (value, key) =>
    key === 'app' || key.endsWith('/component') ? value : scrubber.scrub(value),
  );
  const safe = {
    ...kept,
    ...(annotations && { annotations }),
    ...(labels && { labels }),
    ...(lastWrite && { managedFields: [{ time: lastWrite }] }),
  };
  if (!isSecret && object.kind !== 'ConfigMap')
    return { ...(scrubDeep(rest, scrubber) as object), metadata: safe } as T;

  const { apiVersion, kind, type, immutable, data, binaryData, stringData } = object as Secret &
    ConfigMap & { stringData?: Record<string, string> };
  const hideEncoded = (value: string) => scrubber.digest(Buffer.from(value, 'base64'));
  const values = isSecret
    ? {
        type,
        data: stringData
          ? { ...mapValues(data, hideEncoded), ...mapValues(stringData, (value) => scrubber.digest(value)) }
          : mapValues(data, hideEncoded),
      }
    : {
        data: mapValues(data, (value) => redactConfigValue(value, object, scrubber)),
        binaryData: mapValues(binaryData, hideEncoded),
      };
  const redacted: Secret & ConfigMap = { apiVersion, kind, metadata: safe, immutable, ...values };
  return redacted as T;
}

/** What a recorded entry of a signing key ConfigMap is. */
export function signingKeyState(value: string): 'valid' | 'invalid' | 'unknown' {
  if (value.startsWith('redacted:')) return value.endsWith(VALID_KEY) ? 'valid' : 'invalid';
  // A plain recording replaces a value over 2 KB by twelve hex digits in base64.
  if (value.length === 16 && /^[0-9a-f]{12}$/.test(Buffer.from(value, 'base64').toString())) return 'unknown';
  return parsesAsSigningKey(value) ? 'valid' : 'invalid';
}
