import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { draftFrom } from '../../cli/script/draft.js';
import { headerOf } from '../../cli/script/header.js';
import { needsShared, SHARED } from '../support/needs.js';

const commandsOf = (draft) => draft.split('\n').filter((line) => /^[^#]/.test(line));
const todosOf = (draft) => draft.split('\n').filter((line) => line.startsWith('# TODO'));
const DELETE = 'oc delete cm a -n b';

test('a command is found after a prompt, in a list, in backquotes and at the end of a sentence', () => {
  for (const form of [
    '$ %',
    '# %',
    '[root@bastion ~]# %',
    '2) %',
    'Then run `%` and wait.',
    'Run {{%}} twice',
    'Just run %.',
  ])
    assert.deepEqual(
      commandsOf(draftFrom(`Some prose.\n${form.replace('%', DELETE)}\nconfigmap "a" deleted`)),
      [DELETE],
      form,
    );
});

test('a report gives the same draft however it was saved', () => {
  const report = `OCPBUGS-7: it stays away\nSteps to Reproduce:\n1. oc patch cm a -n b -p '{"data":null}' --type=merge\n`;
  const draft = draftFrom(report);
  assert.deepEqual(headerOf(draft), { title: 'it stays away', bugs: ['OCPBUGS-7'] });
  for (const saved of [
    report.replaceAll('\n', '\r\n'),
    report.replaceAll('\n', '  \n').trimEnd(),
    report.replaceAll(' ', '\u00a0'),
    report.replace(`'{"data":null}' --`, '‘{“data”:null}’ —'),
  ])
    assert.equal(draftFrom(saved), draft);
});

test('a step that cannot be carried over is marked, and keeps the draft from running', () => {
  for (const [step, why] of [
    ['$ oc edit cm a -n b', /editor/],
    ['$ oc delete pod web-7b5648c9dd-8spms -n b', /deploy\/web/],
    ['$ oc delete pod <name> -n b', /placeholder/],
    ['$ oc delete cm a', /no namespace/],
    ['$ oc apply -f mine.yaml', /file/],
    ['$ rm -rf ~/.kube', /rm on this machine/],
    ['sh-5.1# systemctl stop kubelet', /another machine/],
    ['Run oc delete cm a -n b and see. Then wait', /where it ends/],
  ]) {
    const draft = draftFrom(`${step}\n$ oc get co`);
    assert.match(todosOf(draft).join(), why);
    assert.match(commandsOf(draft).join('\n'), /^echo .*; exit 2\noc get co$/);
  }
});

test('the drafts of the public reports', needsShared, () => {
  const draftOf = (name) => draftFrom(readFileSync(join(SHARED, 'bug-reports', `${name}.txt`), 'utf8'));
  assert.deepEqual(commandsOf(draftOf('csr-signer-1821690')), [
    'oc delete secrets csr-signer -n  openshift-kube-controller-manager',
  ]);
  assert.deepEqual(
    commandsOf(draftOf('namespace-wipe-1825036')),
    ['secrets', 'cm', 'pods'].map((kind) => `oc delete --all ${kind} -n openshift-apiserver-operator`),
  );
  assert.deepEqual(headerOf(draftOf('namespace-wipe-1825036')).bugs, [1825036]);
  assert.equal(todosOf(draftOf('encryption-under-debug')).length, 2);
  assert.match(
    draftOf('token-1813512'),
    /# TODO: it names no namespace.*\n# +for i in \{1\.\.100\} ; do oc patch .*done\n/,
  );
  assert.equal(draftOf('signing-key-1900635'), undefined);
});
