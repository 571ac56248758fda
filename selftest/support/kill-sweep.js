import assert from 'node:assert/strict';
import { configMaps, secrets } from '../../dist/core/kube/resources.js';
import { assertExit, check, cli, configWith, isolated, start } from './cli.js';
import { startProxy } from './proxy.js';
import { scratch } from './scratch.js';
import { CONFIRM, JOURNAL_HOME, NETWORK_OPERATOR, OPERAND, secret, soon } from './test-lab.js';

const WIPED = 'openshift-apiserver-operator';
/** A short Lease, since `restore` has to wait for it to expire. */
const CONFIG = configWith({ deadlines: { lease: '3s' } });

/** The removal of a journal entry races with the next write, so one count for both would hit some twice and miss others. */
export const SERIES = ['write', 'journal removal'];

function seriesOf(method, url) {
  if (method === 'PATCH' && url.includes('/leases/ocp-recovery')) return 'renewal';
  return method === 'DELETE' && url.includes('/undo-') ? 'journal removal' : 'write';
}

export async function reversibleScenarios() {
  const listed = JSON.parse((await cli(['list', '--json'])).stdout);
  return listed.filter(({ readOnly, irreversible }) => !readOnly && !irreversible).map(({ id }) => id);
}

/** Objects that no operator would bring back, so that only the journal can. */
export async function plantBystanders({ client }) {
  await client.create(configMaps, { metadata: { name: 'notes', namespace: WIPED }, data: { note: 'keep me' } });
  await client.create(secrets, {
    metadata: { name: 'password', namespace: WIPED },
    data: { password: btoa('keep me as well') },
  });
}

async function settingsOf({ client }) {
  const lists = await Promise.all(
    [OPERAND, WIPED].flatMap((namespace) =>
      [secrets, configMaps].map((resource) => client.list({ resource, namespace })),
    ),
  );
  const stable = lists.flatMap(({ items }) => items).filter(({ metadata }) => !/-\d+$/.test(metadata.name));
  const token = await client.get(secret('localhost-recovery-client-token'));
  return {
    objects: stable.map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`),
    kept: stable
      .filter(({ metadata }) => ['notes', 'password', 'csr-signer'].includes(metadata.name))
      .map(({ data }) => data),
    token: { filled: Boolean(token?.data?.token), immutable: token?.immutable },
    replicas: (await client.get(NETWORK_OPERATOR)).spec.replicas,
    ours: await client.get(JOURNAL_HOME),
  };
}

/**
 * Runs a scenario and sends SIGKILL when the nth write of `series` has landed. Then restores twice. Returns that write,
 * or undefined if the run made fewer.
 */
export async function killAfterWrite(lab, id, n, series = 'write') {
  const original = await settingsOf(lab);
  const proxy = await startProxy(lab);
  const running = start(['run', id, ...proxy.flags, ...CONFIRM, ...CONFIG]);
  let writes = 0;
  let fatal;
  proxy.after = async ({ isWrite, method, url }) => {
    if (!isWrite || seriesOf(method, url) !== series || ++writes !== n) return undefined;
    fatal = `${method} ${url}`;
    running.child.kill('SIGKILL');
    await running.done;
    return 'drop';
  };
  const ended = await running.done;
  proxy.after = () => undefined;
  try {
    if (fatal) await restoreTwice(lab, proxy, original, fatal);
    else assertExit(ended, 0);
    return fatal;
  } finally {
    proxy.close();
  }
}

/** The later commands go through the proxy only because they start faster without TLS. */
async function restoreTwice(lab, proxy, original, fatal) {
  for (const attempt of ['first', 'second']) {
    const restored = await cli(['restore', ...(attempt === 'first' ? lab : proxy).flags, ...CONFIRM], {
      env: isolated({ HOME: scratch(), XDG_CACHE_HOME: scratch() }),
    });
    assertExit(restored, 0);
    if (attempt === 'second') assert.match(restored.stdout, /Nothing to restore/);
    await soon(async () =>
      assert.deepEqual(await settingsOf(lab), original, `after the ${attempt} restore from ${fatal}`),
    );
  }
  assertExit(await check(proxy.flags), 0);
}
