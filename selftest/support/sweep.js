import { cli, resultsIn } from './cli.js';
import { scratch } from './scratch.js';

/** Sweeps an operator. `failures` has "object, disturbance, law" of each case that broke a law. */
export async function sweep(args, { operator = 'kube-controller-manager', timeout } = {}) {
  const out = scratch();
  const ended = await cli(['sweep', operator, ...args, '--out', out], { timeout });
  const results = resultsIn(out);
  const failed = results.scenarios.filter(({ law }) => law);
  const failures = failed.map(({ object, disturbance, law }) => `${object}, ${disturbance}, ${law}`).sort();
  return { ...ended, out, results, failed, failures };
}
