import { cli, resultsIn } from './cli.js';
import { scratch } from './scratch.js';

/** Sweeps the controller manager's operator. `failures` has "object, disturbance, law" of each case that broke a law. */
export async function sweep(args) {
  const out = scratch();
  const ended = await cli(['sweep', 'kube-controller-manager', ...args, '--out', out]);
  const results = resultsIn(out);
  const failed = results.scenarios.filter(({ law }) => law);
  const failures = failed.map(({ object, disturbance, law }) => `${object}, ${disturbance}, ${law}`).sort();
  return { ...ended, out, results, failed, failures };
}
