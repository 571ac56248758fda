import type { JudgedProblem } from '../checks/judge.js';
import { familyOf, type Case } from './cases.js';
import { lawOf, SETTLES } from './laws.js';

/** Operators have one piece of code for each kind of object, with a branch for each of these parts. */
function partOf(each: Case): string {
  const family = familyOf(each);
  if (family === 'delete') return 'does not make again a deleted';
  if (each.subresource) return 'does not act on the status of a';
  if (family.startsWith('strip-')) return 'does not put back the labels or annotations of a';
  if (each.hold) return 'says nothing when it cannot repair a';
  return family === 'set-field'
    ? 'does not take back a field that was set on a'
    : 'does not put right the content of a';
}

/** The file and line of a panic: those of the frame below Go's own. */
function placeOf({ proof = [] }: JudgedProblem): string | undefined {
  const stack = proof.slice(proof.findIndex((line) => /^\s*panic\(/.test(line)) + 1);
  return stack.map((line) => /^\s*(?!runtime)\S+\/(\S+\.go:\d+)/.exec(line)?.[1]).find(Boolean);
}

/**
 * Whether `found` may be the trouble that a batch had. A loop has many symptoms, but a panic is known by its place. An
 * object that does not heal troubles no batch, unless it keeps the operator from settling.
 */
export function accountsFor(found: JudgedProblem, trouble: JudgedProblem): boolean {
  if (found.check === 'heals-or-says-so') return trouble.check === found.check || trouble.check === SETTLES;
  if (trouble.check !== 'no-panic') return true;
  const [one, other] = [placeOf(found), placeOf(trouble)];
  return found.check === 'no-panic' && (one === undefined || other === undefined || one === other);
}

/** Words that failures with one cause are likely to share. */
export function causeOf(operator: string, problem: JudgedProblem, each: Case | undefined): string {
  const { check, object, proof, message } = problem;
  const who = `The ${operator} operator`;
  if (check === 'no-panic') {
    const place = placeOf(problem);
    const words = /panic(?:="|: )(?:runtime error: )?([^"(\\]+)/.exec(proof?.[0] ?? message)?.[1];
    return `${who} panics${place ? ` at ${place}` : ''}${words ? `: ${words.replace(/\d+/g, 'N').trim()}` : ''}`;
  }
  if (check === 'no-crash-loop') return `A container of the ${operator} operator crashes`;
  if (check === 'no-revision-storm') return `${who} keeps cutting revisions`;
  if (check === 'no-hot-loop') {
    const isOwnLoop = each !== undefined && object === each.target.name;
    return `${who} keeps rewriting ${isOwnLoop ? `a ${each.target.ref.resource.kind} after ${familyOf(each)}` : object}`;
  }
  if (!each) return `${who} does not settle`;
  if (lawOf(check) === 'heals-or-says-so') return `${who} ${partOf(each)} ${each.target.ref.resource.kind}`;
  return lawOf(check) === 'contains'
    ? `${who} rolls out a bad value from ${each.target.name}`
    : `${who} does not get over a fault in ${each.target.name}`;
}
