import { Stop } from '../core/base/verdict.js';
import type { Operator } from '../core/openshift/operators/operator.js';

/** A scenario needs something of an operator that discovery did not find. */
export function notDiscovered({ name }: Operator, what: string): Stop {
  return new Stop(
    'inconclusive',
    `No ${what} of the ${name} operator was found. If it has one, name it under "operators" in the config file.`,
  );
}
