import type { RunOutcome } from '../../core/engine/runner.js';
import type { Law, Severity } from '../../core/report/grid/laws.js';
import { SpecNotFollowed } from '../../helpers/own-resources/reactions.js';
import { familyOf, type Case } from './cases.js';
import { lawOf } from './laws.js';
import { isFaultCase, type AnyCase } from './operator-faults/fault-cases.js';

/** Operators have one piece of code for each kind of object, with a branch for each of these parts. */
function partOf(sweepCase: Case, { result }: RunOutcome): string {
  const state = result.faults?.find(({ object }) => object === sweepCase.target.name)?.state;
  const family = familyOf(sweepCase);
  if (state === 'relapsed') return 'undoes its own repair of a';
  if (family === 'delete')
    return state === 'missing' ? 'does not recreate a deleted' : 'puts other values into a recreated';
  if (sweepCase.subresource) return 'does not act on the status of a';
  if (family.startsWith('strip-')) return 'does not put back the labels or annotations of a';
  if (sweepCase.hold) return 'says nothing when it cannot repair a';
  return family === 'set-field'
    ? 'does not take back a field that was set on a'
    : 'does not reconcile the content of a';
}

function describeNeglect({ how }: SpecNotFollowed, { name }: Case): string {
  const field = name.replace(/^.*?:|=.*$/g, '');
  if (how === 'no effect') return `ignores ${field} of a`;
  if (how === 'not taken back') return `does not take back what it did for ${field} of a`;
  return how === 'leftovers' ? 'leaves objects behind after the deletion of a' : 'never finishes the deletion of a';
}

/** A file of Go's runtime. Its path starts at the Go installation, unless the build used -trimpath. */
const GO_RUNTIME = /^\s*(\S*\/src\/)?(internal\/)?runtime\//;

/** The file and line of a panic: those of the frame below Go's own. */
function placeOf(proof: string[]): string | undefined {
  // zap, the logger of controller-runtime, prints a whole stack trace as one JSON string.
  const lines = proof.flatMap((line) => line.replaceAll('\\t', '\t').split('\\n'));
  const stack = lines.slice(lines.findIndex((line) => /^\s*panic\(/.test(line)) + 1);
  return stack
    .filter((line) => !GO_RUNTIME.test(line))
    .map((line) => /^\s*\S+\/(\S+\.go:\d+)/.exec(line)?.[1])
    .find(Boolean);
}

/** Words that failures with one cause are likely to share. */
export function causeOf(operator: string, outcome: RunOutcome, sweepCase: AnyCase | undefined): string {
  const { check, object, proof = [], message = '' } = outcome.problem ?? {};
  const law = lawOf(outcome);
  const who = `The ${operator} operator`;
  if (check === 'no-panic') {
    const place = placeOf(proof);
    const words = /panic(?:="|: |": ?")(?:runtime error: )?([^"(\\]+)/.exec(proof[0] ?? message)?.[1];
    return `${who} panics${place ? ` at ${place}` : ''}${words ? `: ${words.replace(/\d+/g, 'N').trim()}` : ''}`;
  }
  if (check === 'no-crash-loop') return `A container of the ${operator} operator crashes`;
  if (check === 'no-revision-storm') return `${who} keeps cutting revisions`;
  if (check === 'no-hot-loop') {
    const isOwnLoop = sweepCase !== undefined && object === sweepCase.target.name;
    return `${who} keeps rewriting ${isOwnLoop ? `a ${sweepCase.target.ref.resource.kind} after ${familyOf(sweepCase)}` : object}`;
  }
  if (!sweepCase) return `${who} does not settle`;
  if (isFaultCase(sweepCase))
    return law === 'same-end-state'
      ? `${who} gets a ${object?.split(' ')[0]} wrong after ${familyOf(sweepCase)}`
      : `${who} does not get over ${familyOf(sweepCase)}`;
  if (law === 'follows-its-spec' && outcome.error instanceof SpecNotFollowed)
    return `${who} ${describeNeglect(outcome.error, sweepCase)} ${sweepCase.target.ref.resource.kind}`;
  if (law === 'heals-or-says-so') return `${who} ${partOf(sweepCase, outcome)} ${sweepCase.target.ref.resource.kind}`;
  return law === 'contains'
    ? `${who} rolls out a bad value from ${sweepCase.target.name}`
    : `${who} does not get over a fault in ${sweepCase.target.name}`;
}

export function severityOf(law: Law, sweepCase: AnyCase | undefined): Severity {
  if (law === 'no-panic') return 'panic';
  if (law === 'goes-quiet') return 'loop';
  const isInert = sweepCase !== undefined && !isFaultCase(sweepCase) && sweepCase.isInert;
  return law === 'heals-or-says-so' && isInert ? 'harmless drift' : 'breaks the operand';
}
