import { failing, notRun, passing, resultsOf, signerHistory, timelineOf } from './sample-results.js';

const OPERATORS = ['dns', 'etcd', 'ingress', 'kube-apiserver', 'monitoring', 'network', 'service-ca', 'storage'];
const OBJECT = 'ConfigMap openshift-dns/dns-default';

/** A script that failed, with all that a result can say of a failure. */
export function failedScript(id = 'dns-config') {
  const typed = { kind: 'wait', typed: true, outcome: 'done', exitCode: 0 };
  const lines = [
    'oc get cm -n openshift-dns',
    'oc patch cm dns-default -p "$patch"',
    'oc wait co/dns --for=condition=Degraded',
  ];
  const yaml = (corefile) => `kind: ConfigMap\nmetadata:\n  name: dns-default\ndata:\n  Corefile: ${corefile}\n`;
  const panic = { t: 12_000, log: 'E0101 runtime.go:79] Observed a panic: nil map' };
  const gaps = ['pods', 'secrets', 'leases'].map((resource, index) => ({
    t: 41_000,
    gap: { resource, from: 20_000 + index },
  }));
  return failing(id, {
    title: 'the Corefile comes back',
    reason: `${OBJECT} was not reconciled in 8 s.`,
    findings: [{ check: 'no-panic', verdict: 'failed', message: 'The operator logged 1 panic.', at: 13_000 }],
    timeline: timelineOf([...signerHistory(0), panic, ...gaps]),
    steps: [
      {
        ...typed,
        title: 'Line 1',
        line: 1,
        command: lines[0],
        start: 4000,
        end: 4200,
        output: 'NAME   DATA\ndns-default   1',
      },
      { ...typed, title: 'Line 2', line: 2, command: lines[1], start: 5000, end: 5100 },
      { kind: 'action', outcome: 'done', title: `Patch ${OBJECT}`, line: 2, start: 5050, end: 5070 },
      {
        ...typed,
        title: 'Line 3',
        line: 3,
        command: lines[2],
        start: 5100,
        end: 35_000,
        outcome: 'failed',
        exitCode: 1,
        output: 'waiting\n'.repeat(9),
      },
    ],
    faults: [{ kind: 'damage', object: OBJECT, outcome: 'failed', shown: 'Its Corefile stayed garbled.', at: 5050 }],
    failure: {
      source: { file: 'dns-config.sh', line: 3, firstLine: 1, lines },
      object: { name: OBJECT, before: yaml('sound'), after: yaml('garbled') },
    },
    spec: '// the steps\n',
  });
}

/** 300 scenarios: three failed, two inconclusive, five blocked, and the rest passed. */
export function manyResults() {
  const scenarios = Array.from({ length: 299 }, (_, index) => {
    const operator = OPERATORS[index % OPERATORS.length];
    const id = `${operator}-config-${index}`;
    if (index < 2) return failing(id, { tags: [operator] });
    if (index < 9) return notRun(id, index < 4 ? 'inconclusive' : 'blocked');
    return passing(id, {
      title: `the configuration of ${operator} comes back`,
      tags: [operator],
      recoveryMs: 900 + index * 97,
    });
  });
  return resultsOf([...scenarios, failedScript()], {
    invocation: { command: 'run', names: [], filters: [], flags: ['--lab'] },
  });
}
