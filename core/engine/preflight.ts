import { Stop } from '../base/verdict.js';
import { describeCluster } from '../openshift/identify.js';
import type { Operator } from '../openshift/operators/operator.js';
import { obstaclesIn } from '../openshift/readiness.js';
import { settled } from '../openshift/settled.js';
import type { Assignment } from './assignment.js';
import type { Wait } from './driver.js';

/** A fresh cluster gets time to settle. One that is upgrading, or has long been unhealthy, is refused at once. */
export function preflight({ cluster, deadlines, ignoredOperators, wasQuiet }: Assignment, operators: Operator[]): Wait {
  return {
    subject: 'the cluster',
    expected: 'to be healthy and settled before we disturb it',
    scopes: [],
    within: 'preflight',
    steadyFor: wasQuiet ? '0s' : 'preflightQuiet',
    otherwise: 'blocked',
    test({ now, time }) {
      const obstacles = obstaclesIn(now, ignoredOperators);
      const advice = obstacles.some(({ what }) => what.startsWith('ClusterOperator'))
        ? '. To pass over an unrelated operator, add: --ignore-operator NAME'
        : '';
      const seen = obstacles.map(({ what }) => what).join('; ') + advice;
      if (obstacles.some(({ since = time }) => time - since > deadlines.preflight))
        throw new Stop('blocked', `Cluster ${describeCluster(cluster)} must not be disturbed now: ${seen}`);
      if (obstacles.length > 0) return { holds: false, seen };
      const states = operators.map((operator) => ({ name: operator.name, ...settled(now, operator, time) }));
      const stirring = states.find(({ holds }) => !holds);
      if (stirring) return { holds: false, seen: `${stirring.name} has not settled: ${stirring.seen}` };
      return {
        holds: true,
        seen: 'it is healthy with no rollout under way',
        mark: states.map(({ mark }) => mark).join(),
      };
    },
  };
}
