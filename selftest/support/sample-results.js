import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { overall, unstarted } from '../../core/report/outcome.js';
import { TimelineBuilder } from '../../core/report/timeline/builder.js';

const NAMESPACE = 'openshift-kube-controller-manager';

/** Would end a script, a CDATA section, a code span or a comment, run in a shell, or recolour a terminal. */
export const HOSTILE =
  '</script><img src=x id=planted onerror="globalThis.planted=1"> ]]> ``` `id` $(id) \u001b[31mred &lt;b&gt; --> ' +
  '![x](planted.png) \u202e\u0000';

const PIECES = '< > & " \' ` ``` ~~~ \\ * _ [ ]( ) | # @ $ <!-- --> ]]> </p> &lt; &amp; &#60 http://a.test'.split(' ');

/** For fast-check: text made of whatever some format gives a meaning to. */
export const awkwardText = fc
  .array(
    fc.oneof(
      fc.constantFrom(...PIECES, ' ', '\n', '\r', '\t', '\u001b', '\ud800'),
      fc.string({ unit: 'binary', maxLength: 2 }),
    ),
  )
  .map((pieces) => pieces.join(''));

/** A folder that goes when the test ends. */
export function folder(t) {
  const dir = mkdtempSync(join(tmpdir(), 'report-'));
  t.after(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function timelineOf(entries) {
  const builder = new TimelineBuilder();
  for (const entry of entries) builder.observe(entry);
  return builder.finish();
}

export function change(t, type, resource, name, rest = {}) {
  return { t, type, resource, object: { ...rest, metadata: { name, namespace: NAMESPACE, ...rest.metadata } } };
}

export function logged(t, reason, message) {
  return { t, log: `I0101 event.go:278] Event(v1.ObjectReference{}): type: 'Normal' reason: '${reason}' ${message}` };
}

/** csr-signer is deleted and comes back; then the operator announces `rewrites` needless updates. */
export function signerHistory(rewrites) {
  const write = { verb: 'delete', resource: 'secrets', kind: 'Secret', namespace: NAMESPACE, name: 'csr-signer' };
  const update = `Updated Secret/csr-signer -n ${NAMESPACE} because it changed`;
  return [
    { t: 0, phase: 'preflight' },
    change(0, 'ADDED', 'secrets', 'csr-signer'),
    { t: 2000, phase: 'baseline' },
    { t: 5000, phase: 'disturbance' },
    { t: 5000, write },
    change(5020, 'DELETED', 'secrets', 'csr-signer'),
    { t: 5100, phase: 'recovery' },
    change(6100, 'ADDED', 'secrets', 'csr-signer'),
    { t: 6200, phase: 'quiet' },
    ...Array.from({ length: rewrites }, (_, index) => logged(8000 + index * 4000, 'SecretUpdated', update)),
    { t: 40_000, phase: 'cleanup' },
    { t: 41_000, tick: 41_000 },
  ];
}

export function passing(id = 'csr-signer-delete', more = {}) {
  const name = { id, title: 'csr-signer comes back and is then left alone', bugs: [1821690, 'RHBA-2020:0062'] };
  const done = { outcome: 'done' };
  return {
    ...unstarted(name, 'passed', 'csr-signer came back and was left alone.'),
    startedAt: '2026-01-31T14:05:00.000Z',
    durationMs: 41_000,
    timeline: timelineOf(signerHistory(0)),
    steps: [
      {
        ...done,
        kind: 'action',
        title: 'Delete csr-signer',
        start: 5000,
        end: 5100,
        command: `oc delete secret csr-signer -n ${NAMESPACE}`,
      },
      {
        ...done,
        kind: 'wait',
        title: 'It is recreated',
        start: 5100,
        end: 6200,
        observed: 'It has a new UID.',
        measured: '1.1 s',
        limit: '2 min',
      },
      {
        ...done,
        kind: 'action',
        title: 'Provoke syncs',
        start: 6200,
        end: 39_000,
        command: 'oc annotate secret csr-signer sync=1',
        departure: 'The report only waits.',
      },
      {
        ...done,
        kind: 'cleanup',
        title: 'Remove the annotation',
        start: 40_000,
        end: 40_200,
        command: 'oc annotate secret csr-signer sync-',
      },
    ],
    findings: [
      {
        check: 'no-hot-loop',
        verdict: 'passed',
        message: 'Nothing was rewritten.',
        measured: '0 rewrites',
        limit: '2 rewrites',
      },
    ],
    recoveries: [{ object: `Secret ${NAMESPACE}/csr-signer`, ms: 1100, limitMs: 120_000 }],
    evidence: [{ name: 'Operator conditions', text: 'Available=True\nDegraded=False' }],
    ...more,
  };
}

export function failing(id = 'csr-signer-delete', more = {}) {
  const message =
    `Secret ${NAMESPACE}/csr-signer was rewritten 7 times in 24 s with no change; expected none.\n` +
    '  first  +8 s  operator log: SecretUpdated';
  return passing(id, {
    verdict: 'failed',
    reason: message,
    timeline: timelineOf(signerHistory(7)),
    findings: [
      { check: 'no-hot-loop', verdict: 'failed', message, measured: '7 rewrites', limit: '2 rewrites', at: 16_000 },
    ],
    ...more,
  });
}

export function notRun(id, verdict) {
  return unstarted({ id, title: `the title of ${id}`, bugs: [] }, verdict, `Why ${id} is ${verdict}.`);
}

export function resultsOf(scenarios, more = {}) {
  return {
    format: 1,
    ...overall(scenarios, more.interrupted ?? false),
    cluster: {
      name: 'ocp-recovery-lab',
      version: '4.20.0',
      platform: 'None',
      topology: 'HighlyAvailable',
      lab: true,
      standIns: ['nodes', 'the three operators'],
    },
    suiteVersion: '0.1.0',
    pace: 'lab',
    startedAt: '2026-01-31T14:04:50.000Z',
    finishedAt: '2026-01-31T14:08:00.000Z',
    interrupted: false,
    scenarios,
    leftOut: [],
    ...more,
  };
}

/** Results with `text` in every field that a cluster, or a scenario's author, can fill. */
export function resultsHolding(text) {
  const said = { measured: text, limit: text };
  const scenario = failing('hostile', {
    title: text,
    bugs: [text],
    reason: `${text}\n${text}\n\`\`\`sh\nplanted\n\`\`\``,
    cleanup: 'failed',
    cleanupNotes: [text],
    warnings: [text],
    findings: [{ check: text, verdict: 'failed', message: text, at: 5, ...said }],
    steps: [
      {
        kind: 'action',
        outcome: 'failed',
        start: 0,
        end: 9,
        title: text,
        command: `echo '${text}'`,
        departure: text,
        observed: text,
        ...said,
      },
    ],
    recoveries: [{ object: text, ms: 1, limitMs: 2 }],
    evidence: [{ name: text, text }],
    recording: text,
    timeline: timelineOf([
      { t: 0, phase: text },
      change(1, 'ADDED', 'secrets', text, { metadata: { namespace: text } }),
      change(2, 'ADDED', 'events', 'one', { reason: text, message: text }),
      { t: 9, gap: { resource: text, from: 0 } },
    ]),
  });
  const cluster = { name: text, version: text, platform: text, topology: text, lab: true, standIns: [text] };
  return resultsOf([scenario, passing()], {
    cluster,
    pace: text,
    suiteVersion: text,
    leftOut: [{ id: text, reason: text }],
  });
}
