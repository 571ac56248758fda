import { unescape } from 'node:querystring';
import { JSONStringify } from 'json-with-bigint';
import type { Credentials } from '../kube/transport.js';
import type { ConfigMap, KubeObject, Metadata, Secret } from '../kube/types.js';
import { isSigningKeyMap, REVISION_STATUS, revisionOfCopy } from '../openshift/names.js';
import { parsesAsSigningKey } from '../openshift/signing-key.js';
import { excerptOf, scrubDeep } from './excerpt.js';
import type { Scrubber } from './scrubber.js';
import { isNameOrPath, namesCredential, URL_CREDENTIALS } from './secret-patterns.js';

const LONGEST_KEPT_VALUE = 2048;
const REVISION_RECORD = ['reason', 'revision', 'status'];
const VALID_KEY = ' (a valid signing key)';
/** Annotations that hold a copy of the object, or a token. */
const TELLTALE = ['kubectl.kubernetes.io/last-applied-configuration', 'openshift.io/token-secret.value'];
/** In JSON: a field, or a container's variable, with a name that may be a credential's. */
const NAMED_VALUE = /(passw(?:or)?d|passphrase|secret|token|key)"(?::|,"value":)("(?:[^"\\]|\\.){8,512}")/gi;

function mapValues(values: Record<string, string> | undefined, map: (value: string, key: string) => string) {
  return (
    values &&
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value ? map(String(value), key) : '']))
  );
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

/** A log or an Event may quote these out of their place, where no pattern would know them. */
function learnContent(object: KubeObject, json: string, scrubber: Scrubber): void {
  const learn = (value: unknown) => typeof value === 'string' && scrubber.learn(Buffer.from(value));
  for (const { 1: ending = '', 2: quoted = '', index } of json.matchAll(NAMED_VALUE)) {
    const value = JSON.parse(quoted) as string;
    const name = json.slice(Math.max(0, index - 8), index) + ending;
    if (namesCredential(name) && (/^pass/i.test(ending) || !isNameOrPath(value))) learn(value);
  }
  for (const [credentials] of json.includes('@') ? json.matchAll(URL_CREDENTIALS) : []) {
    const password = credentials.slice(credentials.indexOf(':') + 1);
    for (const form of [password, unescape(password)]) learn(form);
  }
  if (object.kind !== 'OAuthClient') return;
  const { secret, additionalSecrets } = object as { secret?: unknown; additionalSecrets?: unknown };
  for (const value of [secret, additionalSecrets].flat()) learn(value);
}

function redactConfigValue(value: string, key: string, map: ConfigMap, scrubber: Scrubber): string {
  // A public key is also the value of a Secret, so only what it parses as is kept.
  if (isSigningKeyMap(map.metadata.name)) return scrubber.digest(value) + (parsesAsSigningKey(value) ? VALID_KEY : '');
  // A revision's record says why it was cut, which a finding quotes. No check needs any other value.
  const isNeeded = revisionOfCopy(map.metadata.name, REVISION_STATUS) && REVISION_RECORD.includes(key);
  return isNeeded && value.length <= LONGEST_KEPT_VALUE ? scrubber.scrub(value) : scrubber.digest(value);
}

function redactAnnotation(value: string, key: string, scrubber: Scrubber): string {
  if (TELLTALE.includes(key) || namesCredential(key) || value.length > LONGEST_KEPT_VALUE)
    return scrubber.digest(value);
  const clean = scrubber.scrub(value);
  return clean === value ? value : `${clean} (${scrubber.digest(value)})`;
}

function redactMetadata({ annotations, labels, managedFields, ...kept }: Metadata, scrubber: Scrubber): Metadata {
  const safe: Metadata = kept;
  if (annotations) safe.annotations = mapValues(annotations, (value, key) => redactAnnotation(value, key, scrubber));
  if (labels)
    safe.labels = mapValues(labels, (value, key) =>
      key === 'app' || key.endsWith('/component') ? value : scrubber.scrub(value),
    );
  // The latest write comes first, where format 1 of a recording has it.
  if (managedFields)
    safe.managedFields = managedFields
      .map(({ manager, operation, subresource, time }) => ({ manager, operation, subresource, time }))
      .sort((a, b) => ((a.time ?? '') < (b.time ?? '') ? 1 : -1));
  return safe;
}

function redactValues(
  object: Secret & ConfigMap & { stringData?: Record<string, string> },
  scrubber: Scrubber,
): object {
  const { type, immutable, data, binaryData, stringData } = object;
  const hideEncoded = (value: string) => scrubber.digest(Buffer.from(value, 'base64'));
  if (object.kind === 'ConfigMap')
    return {
      immutable,
      data: mapValues(data, (value, key) => redactConfigValue(value, key, object, scrubber)),
      binaryData: mapValues(binaryData, hideEncoded),
    };
  learnSecret(object, scrubber);
  const hidden = mapValues(data, hideEncoded);
  const written = mapValues(stringData, (value) => scrubber.digest(value));
  return { immutable, type, data: written ? { ...hidden, ...written } : hidden };
}

function redactContent(object: KubeObject, scrubber: Scrubber): object {
  const {
    apiVersion = 'v1',
    kind,
    metadata: _metadata,
    status,
    ...content
  } = object as KubeObject & { status?: unknown };
  if (apiVersion === 'v1' && (kind === 'Secret' || kind === 'ConfigMap')) return redactValues(object, scrubber);
  if (kind === 'Event' && (apiVersion === 'v1' || apiVersion.startsWith('events.k8s.io/')))
    return scrubDeep(content, scrubber) as object;
  const json = JSONStringify(content);
  learnContent(object, json, scrubber);
  const excerpt = excerptOf(status === undefined ? content : { ...content, status }, scrubber);
  return json === '{}' ? excerpt : { ...excerpt, contentDigest: scrubber.digest(json) };
}

/**
 * A copy that is safe to publish. A hidden value becomes its digest, so equal stays equal and empty stays empty. Of
 * other kinds than Secrets, ConfigMaps and Events it is an excerpt, and `contentDigest` stands for all but the status.
 */
export function redact<T extends KubeObject>(object: T, scrubber: Scrubber): T {
  const { apiVersion, kind, metadata } = object;
  // The content goes first, so that its secrets are known when an annotation quotes one.
  const content = redactContent(object, scrubber);
  return { apiVersion, kind, metadata: redactMetadata(metadata, scrubber), ...content } as T;
}

/** What a recorded entry of a signing key ConfigMap is. */
export function signingKeyState(value: string): 'valid' | 'invalid' | 'unknown' {
  if (value.startsWith('redacted:')) return value.endsWith(VALID_KEY) ? 'valid' : 'invalid';
  // A plain recording replaces a value over 2 KB by twelve hex digits in base64.
  if (value.length === 16 && /^[0-9a-f]{12}$/.test(Buffer.from(value, 'base64').toString())) return 'unknown';
  return parsesAsSigningKey(value) ? 'valid' : 'invalid';
}
