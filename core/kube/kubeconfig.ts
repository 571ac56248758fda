import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { CORE_SCHEMA, load, YAMLException } from 'js-yaml';
import { InputError, messageOf } from '../base/errors.js';
import { decodeText } from '../base/decode.js';

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  exec?: {
    apiVersion?: string;
    command?: string;
    args?: string[];
    env?: { name: string; value: string }[] | null;
    provideClusterInfo?: boolean;
  };
  'auth-provider'?: object;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
}

/** The cluster and user that a kubeconfig selects, with every path in them absolute. */
export interface KubeconfigChoice {
  context: string;
  namespace: string | undefined;
  cluster: ClusterEntry & { server: string };
  user: UserEntry;
}

export interface KubeconfigOptions {
  kubeconfig?: string | undefined;
  context?: string | undefined;
}

type Section = 'cluster' | 'user' | 'context';
type KubeconfigDocument = Record<string, unknown>;

const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

function parse(file: string, mustExist: boolean): KubeconfigDocument | undefined {
  let document: unknown;
  try {
    document = load(decodeText(readFileSync(file)), { schema: CORE_SCHEMA, json: true }) ?? {};
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    if (isMissing && !mustExist) return undefined;
    // The parser's message quotes the text around the mistake, which may be a token.
    if (error instanceof YAMLException)
      throw new InputError(`The kubeconfig ${file} is not valid YAML, at line ${(error.mark?.line ?? 0) + 1}.`);
    throw new InputError(
      `Cannot read the kubeconfig ${file}: ${isMissing ? 'there is no such file' : messageOf(error)}.`,
    );
  }
  if (typeof document !== 'object' || Array.isArray(document)) throw new InputError(`${file} is not a kubeconfig.`);
  return document as KubeconfigDocument;
}

function entriesOf(file: string, document: KubeconfigDocument, section: Section): Map<string, KubeconfigDocument> {
  const list = document[`${section}s`] ?? [];
  if (!Array.isArray(list)) throw new InputError(`In the kubeconfig ${file}, "${section}s" must be a list.`);
  const entries = new Map<string, KubeconfigDocument>();
  for (const item of list as (KubeconfigDocument | null)[]) {
    const name = String(item?.name as string);
    if (entries.has(name)) throw new InputError(`The kubeconfig ${file} has two ${section}s named "${name}".`);
    const entry = { ...(item?.[section] as KubeconfigDocument | undefined) };
    for (const key of PATH_KEYS)
      if (typeof entry[key] === 'string' && entry[key]) entry[key] = resolve(dirname(file), entry[key]);
    const { exec } = entry as UserEntry;
    // A bare command is looked up on PATH.
    if (typeof exec?.command === 'string' && /[/\\]/.test(exec.command))
      entry.exec = { ...exec, command: resolve(dirname(file), exec.command) };
    entries.set(name, entry);
  }
  return entries;
}

function serverOf({ server }: ClusterEntry, name: string): string {
  if (typeof server !== 'string' || !server) throw new InputError(`The kubeconfig's cluster "${name}" has no server.`);
  const url = URL.parse(server.includes('://') ? server : `https://${server}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError(`The server of the kubeconfig's cluster "${name}" is not an http(s) URL.`);
  return url.origin + url.pathname.replace(/\/$/, '');
}

/**
 * Resolves kubeconfigs as kubectl does: the first file to define a name wins, and a missing one in KUBECONFIG is passed
 * over. client-node does neither, and falls back to localhost; so it gets only the result.
 */
export function selectFromKubeconfig(options: KubeconfigOptions, env: NodeJS.ProcessEnv): KubeconfigChoice {
  const isExplicit = options.kubeconfig !== undefined;
  const listed = env.KUBECONFIG
    ? env.KUBECONFIG.split(delimiter).filter(Boolean)
    : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const paths = options.kubeconfig === undefined ? listed : [options.kubeconfig];
  const files = paths.flatMap((file) => {
    const document = parse(file, isExplicit);
    return document ? [{ file, document }] : [];
  });
  if (files.length === 0)
    throw new InputError(
      `There is no kubeconfig at ${paths.join(' or ')}. Give --kubeconfig FILE, or try the lab with: ocp-recovery run --lab`,
    );

  const where = `the kubeconfig ${files.map(({ file }) => file).join(delimiter)}`;
  const find = (section: Section, name: string) => {
    const all = files.map(({ file, document }) => entriesOf(file, document, section));
    const entry = all.find((entries) => entries.has(name))?.get(name);
    const names = [...new Set(all.flatMap((entries) => [...entries.keys()]))];
    if (!entry)
      throw new InputError(`There is no ${section} "${name}" in ${where}. It has: ${names.join(', ') || 'none'}.`);
    return entry;
  };
  const current = files.map(({ document }) => document['current-context'] as string | undefined).find(Boolean);
  const context = options.context ?? current;
  if (!context) throw new InputError(`There is no current-context in ${where}. Give --context NAME.`);
  const {
    cluster: clusterName = '',
    user: userName,
    namespace,
  } = find('context', String(context)) as {
    namespace?: string;
    cluster?: string;
    user?: string;
  };
  const cluster: ClusterEntry = find('cluster', String(clusterName));
  if (
    cluster['insecure-skip-tls-verify'] &&
    (cluster['certificate-authority'] || cluster['certificate-authority-data'])
  ) {
    throw new InputError(
      `The kubeconfig's cluster "${clusterName}" has both a certificate authority and insecure-skip-tls-verify. Remove one.`,
    );
  }
  return {
    context,
    namespace,
    cluster: { ...cluster, server: serverOf(cluster, clusterName) },
    user: userName ? find('user', String(userName)) : {},
  };
}
