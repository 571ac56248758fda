import { type WriteFailure, watchesKindOf } from '../../../core/engine/fault-protocol.js';
import type { Operator } from '../../../core/openshift/operators/operator.js';
import type { Learned } from '../../../helpers/operator-faults/repair.js';
import { type Case, caseId, familyOf } from '../cases.js';
import { INSTALL, describeTrigger, RECREATE, type Trigger } from './triggers.js';

/** `--only` and `--exclude` take this for all of them. */
export const OPERATOR_FAULTS = 'operator-faults';

/** All that a case can be called, for a repair of up to 300 writes. */
export const FAULT_NAMES = [
  'miss-events',
  'stale-read',
  ...Array.from({ length: 300 }, (_, index) => [`crash-after-write:${index + 1}`, `fail-write:${index + 1}`]).flat(),
];

/** One repetition of the repair. */
export type FaultRound =
  | { verb: 'crashAfterWrite'; write: number }
  | { verb: 'failWrite'; write: number; how: WriteFailure }
  | { verb: 'missEvents'; recreates?: boolean }
  | { verb: 'staleRead' };

/** A repair with a fault of the operator's own. One with no rounds only learns the repair. */
export interface FaultCase extends Pick<Case, 'id' | 'name' | 'title' | 'target' | 'spoilsLab'> {
  trigger: Trigger;
  rounds: FaultRound[];
  learned?: Learned | undefined;
  /** Cases with the same key put the same fault at the same place. */
  key: string;
}

export type AnyCase = Case | FaultCase;

export const isFaultCase = (sweepCase: AnyCase): sweepCase is FaultCase => 'trigger' in sweepCase;
export const isLearning = (sweepCase: AnyCase) => isFaultCase(sweepCase) && sweepCase.rounds.length === 0;

export function faultCaseId(operator: Operator, { name, target }: Trigger, fault: string): string {
  return caseId(operator, target.name, `${name}_${fault}`);
}

export function learningCase(operator: Operator, trigger: Trigger): FaultCase {
  const id = faultCaseId(operator, trigger, 'undisturbed');
  const title = `Watch the operator while it ${describeTrigger(trigger)}`;
  return {
    id,
    key: id,
    name: 'none',
    title,
    target: trigger.target,
    trigger,
    rounds: [],
    spoilsLab: trigger.name === INSTALL,
  };
}

/** The middle first, then the middles of the halves, so that any first few are spread over the whole. */
function spread(length: number): number[] {
  const ranges = [[1, length]];
  const places: number[] = [];
  for (const [from = 1, to = 0] of ranges) {
    if (from > to) continue;
    const middle = Math.floor((from + to) / 2);
    places.push(middle);
    ranges.push([from, middle - 1], [middle + 1, to]);
  }
  return places;
}

/** The cases of one repair, the most telling first. */
export function faultCasesOf(operator: Operator, trigger: Trigger, learned: Learned): FaultCase[] {
  const { writes } = learned;
  const { name: repair, target } = trigger;
  const caseOf = (name: string, what: string, key: string, rounds: FaultRound[]): FaultCase => ({
    ...learningCase(operator, trigger),
    id: faultCaseId(operator, trigger, name),
    title: `${what} while it ${describeTrigger(trigger)}`,
    name,
    key: `${familyOf({ name })} ${repair === INSTALL} ${key}`,
    rounds,
    learned,
  });
  const around = (from: number, to: number) =>
    writes
      .slice(Math.max(0, from - 1), to)
      .map(({ identity }) => identity)
      .join();

  // After its last write a crash is a mere restart, which is worth trying once.
  const crash = (write: number) =>
    write === writes.length && repair !== INSTALL
      ? []
      : caseOf(`crash-after-write:${write}`, `Kill the operator after write ${write}`, around(write, write + 1), [
          { verb: 'crashAfterWrite', write },
        ]);
  const fail = (write: number) => {
    const ways: WriteFailure[] = writes[write - 1]?.isConditional
      ? ['error', 'lost reply', 'conflict']
      : ['error', 'lost reply'];
    return caseOf(
      `fail-write:${write}`,
      `Fail the operator's write ${write}`,
      around(write - 1, write + 1),
      ways.map((how) => ({ verb: 'failWrite', write, how })),
    );
  };
  const [first, ...others] = spread(writes.length).map((write) => [crash(write), fail(write)].flat());
  if (!first) return [];

  // A finalizer keeps an object until the operator has seen its deletion.
  const canBeMissed =
    ['delete', RECREATE].includes(repair) &&
    watchesKindOf(learned, target.ref) &&
    !target.object.metadata.finalizers?.length;
  const missing: FaultRound[] =
    repair === RECREATE ? [{ verb: 'missEvents' }] : [{ verb: 'missEvents' }, { verb: 'missEvents', recreates: true }];
  return [
    ...first,
    ...(canBeMissed ? [caseOf('miss-events', "Hold the operator's watches", target.name, missing)] : []),
    ...(learned.acceptsStale
      ? [
          caseOf('stale-read', 'Restart the operator, and show it the past,', `${repair} ${target.name}`, [
            { verb: 'staleRead' },
          ]),
        ]
      : []),
    ...others.flat(),
  ];
}
