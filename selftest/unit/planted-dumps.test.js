import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { CORE_SCHEMA, dump, load } from 'js-yaml';
import { assertExit, check } from '../support/cli.js';
import { KAS, KCM, MINUTE, updateLine } from '../support/history.js';
import { needs, needsShared, SHARED } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

const GATHERED_AT = Date.parse('2021-08-03T10:12:00Z');
const ago = (ms) => new Date(GATHERED_AT - ms).toISOString();

/** A copy of a healthy must-gather, and ways to change it. */
function mustGather() {
  const top = scratch();
  cpSync(join(SHARED, 'dumps/mg-4.8-aws-healthy'), top, { recursive: true });
  execFileSync('chmod', ['-R', 'u+w', top]);
  const namespaces = join(
    top,
    readdirSync(top).find((name) => name.startsWith('quay')),
    'namespaces',
  );
  const edit = (namespace, resource, change) => {
    const file = join(namespaces, namespace, `core/${resource}.yaml`);
    const list = load(readFileSync(file, 'utf8'), { schema: CORE_SCHEMA });
    change(list.items, (name) => list.items.find(({ metadata }) => metadata.name.startsWith(name)));
    writeFileSync(file, dump(list));
  };
  const log = (lines) => {
    const pods = join(namespaces, `${KCM}-operator/pods`);
    appendFileSync(
      join(
        pods,
        readdirSync(pods, { recursive: true }).find((name) => name.endsWith('current.log')),
      ),
      `${lines.join('\n')}\n`,
    );
  };
  return { top, edit, log };
}

const everyTwelveSeconds = (make) => Array.from({ length: 150 }, (_, n) => make(9 + n, ago(30 * MINUTE - n * 12_000)));
const trigger = (revision) =>
  `new revision ${revision} triggered by "secret/localhost-recovery-client-token has changed"`;

const PLANTS = [
  [
    'token-copies-filled',
    'a copy that is "0 bytes long"',
    ({ edit }) =>
      edit(KCM, 'secrets', (_, find) => (find('localhost-recovery-client-token-8').data.token = btoa('0 bytes long'))),
  ],
  [
    'no-hot-loop',
    'ten minutes of updates, 11 s apart',
    ({ log }) => log(Array.from({ length: 55 }, (_, n) => `${ago(10 * MINUTE - n * 11_000)} ${updateLine()}`)),
  ],
  [
    'encryption-progresses',
    'a config 12 minutes old with no copy',
    ({ edit }) =>
      edit(KAS, 'secrets', (items) =>
        items.push({
          apiVersion: 'v1',
          kind: 'Secret',
          metadata: { name: 'encryption-config', namespace: KAS, creationTimestamp: ago(12 * MINUTE) },
          data: { 'encryption-config': btoa('402 bytes long') },
        }),
      ),
  ],
  [
    'signing-keys-parse',
    'an empty public key',
    ({ edit }) =>
      edit(
        KAS,
        'configmaps',
        (_, find) => (find('bound-sa-token-signing-certs-9').data['service-account-000.pub'] = ''),
      ),
  ],
  [
    'no-crash-loop',
    'an operator in CrashLoopBackOff',
    ({ edit }) =>
      edit('openshift-apiserver-operator', 'pods', ([pod]) =>
        Object.assign(pod.status.containerStatuses[0], {
          ready: false,
          state: { waiting: { reason: 'CrashLoopBackOff' } },
        }),
      ),
  ],
  [
    'no-revision-storm',
    'five revisions a minute, as ConfigMaps',
    ({ edit }) =>
      edit(KCM, 'configmaps', (items) =>
        items.push(
          ...everyTwelveSeconds((n, at) => ({
            apiVersion: 'v1',
            kind: 'ConfigMap',
            metadata: { name: `revision-status-${n}`, namespace: KCM, creationTimestamp: at },
          })),
        ),
      ),
  ],
  [
    'no-revision-storm',
    'five revisions a minute, in the log alone',
    ({ log }) =>
      log(
        everyTwelveSeconds(
          (n, at) => `${at} I0803 1 event.go:282] Event(…): type: 'Normal' reason: 'RevisionTriggered' ${trigger(n)}`,
        ),
      ),
  ],
  [
    'no-revision-storm',
    'five revisions a minute, in Events alone',
    ({ edit }) =>
      edit(`${KCM}-operator`, 'events', (items) =>
        items.push(
          ...everyTwelveSeconds((n, at) => ({
            apiVersion: 'v1',
            kind: 'Event',
            metadata: { name: `e${n}`, namespace: `${KCM}-operator` },
            reason: 'RevisionTriggered',
            message: trigger(n),
            firstTimestamp: at,
            lastTimestamp: at,
          })),
        ),
      ),
  ],
];

describe('planted in a healthy must-gather', needsShared, () => {
  for (const [id, what, plant] of PLANTS) {
    test(`${what} fails ${id} alone`, async () => {
      const copy = mustGather();
      plant(copy);
      const ended = await check([copy.top]);
      assertExit(ended, 1);
      assert.deepEqual(ended.failed, [id]);
    });
  }

  for (const [extension, program] of [
    ['gz', 'gzip'],
    ['xz', 'xz'],
  ]) {
    test(`a tar.${extension} gives the findings of its folder`, needs('tar', program), async () => {
      const copy = mustGather();
      PLANTS[0][2](copy);
      const archive = join(scratch(), `must-gather.tar.${extension}`);
      execFileSync('tar', ['-cf', archive, '-I', `${program} -1`, '-C', copy.top, '.']);
      const verdicts = async (path) => (await check([path])).report.findings.map(({ verdict }) => verdict);
      assert.deepEqual(await verdicts(archive), await verdicts(copy.top));
    });
  }
});
