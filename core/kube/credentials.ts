import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { caching } from './caching.js';
import { InputError, messageOf } from '../base/errors.js';
import { selectFromKubeconfig, type KubeconfigOptions, type KubeconfigChoice, type UserEntry } from './kubeconfig.js';
import { pause } from '../base/pause.js';
import { withPrograms } from '../base/programs.js';
import { proxyFor } from './proxy.js';
import { systemAuthorities } from './system-trust.js';
import type { Connection, Credentials } from './transport.js';

const PLUGIN_TIMEOUT = 60_000;

/** client-node runs exec plugins without the KUBERNETES_EXEC_INFO that they may expect. */
function execOf({ cluster, user: { exec } }: KubeconfigChoice): UserEntry['exec'] {
  if (!exec) return undefined;
  const spec = { interactive: false, ...(exec.provideClusterInfo && { cluster }) };
  const value = JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec });
  return { ...exec, args: exec.args ?? [], env: [...(exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value }] };
}

function impersonation(user: UserEntry): Credentials['headers'] {
  const extra = Object.entries(user['as-user-extra'] ?? {}).map(([key, values]) => [
    `Impersonate-Extra-${encodeURIComponent(key)}`,
    values,
  ]);
  const headers = [
    ['Impersonate-User', user.as],
    ['Impersonate-Uid', user['as-uid']],
    ['Impersonate-Group', user['as-groups']],
    ...extra,
  ];
  return Object.fromEntries(headers.filter(([, value]) => value?.length)) as Credentials['headers'];
}

async function load(selection: KubeconfigChoice): Promise<Credentials> {
  const { cluster, user } = selection;
  // Over plain HTTP, as to `oc proxy`, kubectl sends no credentials.
  if (cluster.server.startsWith('http:')) return { headers: impersonation(user) };
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const token = user.tokenFile ? readFileSync(user.tokenFile, 'utf8').trim() : user.token;
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      caFile: cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      skipTLSVerify: cluster['insecure-skip-tls-verify'] === true,
      tlsServerName: cluster['tls-server-name'],
    },
    {
      name: 'user',
      token,
      certFile: user['client-certificate'],
      certData: user['client-certificate-data'],
      keyFile: user['client-key'],
      keyData: user['client-key-data'],
      exec: token ? undefined : execOf(selection),
      authProvider: user['auth-provider'],
    },
  );
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  const [ca, cert, key] = [options.ca, options.cert, options.key].map((pem) =>
    (pem as Buffer | string | undefined)?.toString(),
  );
  // Throws on a broken certificate or key, which is better found here than at each request.
  createSecureContext({ ca, cert, key });
  const basic = user.username && {
    Authorization: `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`,
  };
  const headers = { ...basic, ...(options.headers as Credentials['headers']), ...impersonation(user) };
  return {
    ca,
    cert,
    key,
    headers,
    ...(options.servername && { servername: options.servername }),
    rejectUnauthorized: options.rejectUnauthorized ?? true,
  };
}

async function loadOrExplain(selection: KubeconfigChoice): Promise<Credentials> {
  const done = new AbortController();
  const source = selection.user.exec ? 'its exec plugin' : 'their source';
  const tooSlow = pause(PLUGIN_TIMEOUT, done.signal).then(() =>
    Promise.reject(new Error(`${source} gave no answer within a minute`)),
  );
  try {
    return await Promise.race([withPrograms(() => load(selection)), tooSlow]);
  } catch (error) {
    // A parser's message would quote the plugin's output.
    const cause =
      error instanceof SyntaxError || error instanceof TypeError
        ? 'a field, or the output of its exec plugin, is malformed'
        : messageOf(error).trim() || `${source} failed`;
    throw new InputError(`Cannot get the credentials of the kubeconfig's context "${selection.context}": ${cause}`);
  } finally {
    done.abort();
  }
}

/** `onLoad` hears of each credential before it is used. */
export function connectionFromKubeconfig(
  options: KubeconfigOptions,
  onLoad: (credentials: Credentials) => void,
  env = process.env,
): Connection {
  const selection = selectFromKubeconfig(options, env);
  const { server, 'proxy-url': proxyUrl } = selection.cluster;
  let system: string | undefined;
  const credentials = caching(async () => {
    const loaded = await loadOrExplain(selection);
    onLoad(loaded);
    if (loaded.ca || !loaded.rejectUnauthorized) return loaded;
    system ??= systemAuthorities(env);
    return { ...loaded, ca: system };
  });
  return { server, proxy: proxyFor(server, proxyUrl, env), namespace: selection.namespace, credentials };
}
