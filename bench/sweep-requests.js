import { assertExit, isolated, launch, resultsIn } from '../selftest/support/cli.js';
import { ROOT } from '../selftest/support/needs.js';
import { scratch } from '../selftest/support/scratch.js';
import { audited, CONFIRM } from '../selftest/support/test-lab.js';
import { commandIn, RELEASED } from './released.js';

const [ONE, MORE] = ['recycler-config delete', 'recycler-config,serviceaccount-ca'];

async function sweepWith(checkout, lab, only) {
  const out = scratch();
  const args = ['sweep', 'kube-controller-manager', '--only', only, '--irreversible', '--out', out];
  const { requests, ...ended } = await audited(
    lab,
    () => launch(process.execPath, [commandIn(checkout), ...args, ...lab.flags, ...CONFIRM], { env: isolated() }).done,
  );
  assertExit(ended, 0);
  return { requests: new Set(requests.map(({ auditID }) => auditID)).size, cases: resultsIn(out).scenarios.length };
}

/** What one more case costs. The difference of two sweeps leaves out what a sweep does only once, such as its plan. */
async function requestsPerCase(checkout, lab) {
  const few = await sweepWith(checkout, lab, ONE);
  const many = await sweepWith(checkout, lab, MORE);
  return (many.requests - few.requests) / (many.cases - few.cases);
}

export async function measureSweepRequests(lab) {
  return { caseRequests: { value: await requestsPerCase(ROOT, lab), baseline: await requestsPerCase(RELEASED, lab) } };
}
