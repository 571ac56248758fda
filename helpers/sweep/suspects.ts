import type { JudgedProblem } from '../checks/judge.js';
import { noPanic } from '../checks/no-panic.js';
import type { Case } from './cases.js';
import type { Attempt } from './trial/attempt.js';

// Which cases of a batch may have broken a law, and which to try first.

/** More guesses than these cost as much as halving. */
const MOST_GUESSES = 3;
/** These are in most names, and in most stack traces. */
const COMMON = new Set(['openshift', 'kube', 'cluster', 'operator', 'controller', 'manager', 'config', 'map']);

/** A panic follows its cause at once, so what had healed well before it is clear. A loop may take its time. */
export function hadHealedBefore({ outcome, endedAt }: Attempt, problems: JudgedProblem[], stillness: number): boolean {
  const isLater = ({ check, since }: JudgedProblem) => check === noPanic.id && endedAt < since - stillness / 3;
  return outcome === 'healed' && problems.every(isLater);
}

export function mayHaveCaused({ outcome, startedAt }: Attempt, problems: JudgedProblem[]): boolean {
  return outcome !== 'unstarted' && problems.some(({ at }) => startedAt <= at);
}

function wordsIn(text: string): string[] {
  const words = text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return [...new Set(words.map((word) => word.toLowerCase().replace(/s$/, '')))].filter((word) => !COMMON.has(word));
}

/** The function that panics is often named for the object, as ApplyClusterRoleBinding is. */
function wordsOfPanic({ check, proof = [] }: JudgedProblem): string[] {
  if (check !== noPanic.id) return [];
  const functions = proof.slice(1).map((line) => /([^/\s]+)\([^()]*\)$/.exec(line.trim())?.[1] ?? '');
  return wordsIn(functions.join(' '));
}

/** The best guesses first. A wrong one costs time, never a verdict. */
export function likeliestOf(
  possible: Attempt[],
  problems: JudgedProblem[],
  failuresLike: (each: Case) => number,
): Attempt[] {
  const [first] = problems;
  if (!first) return [];
  const latestFirst = possible.toSorted((a, b) => b.startedAt - a.startedAt);
  const named = latestFirst.filter(({ subject }) => problems.some(({ object }) => object === subject.target.name));
  if (named.length > 0) return named.slice(0, MOST_GUESSES);

  const panicWords = wordsOfPanic(first);
  const likenessOf = ({ subject: { target } }: Attempt) =>
    wordsIn(`${target.ref.resource.kind} ${target.ref.name}`).filter((word) => panicWords.includes(word)).length;
  const unhealed = latestFirst.filter(({ outcome, startedAt }) => outcome !== 'healed' && startedAt <= first.since);
  // Inputs are all disturbed at once, so their order says nothing.
  return unhealed
    .filter((each) => each.subject.target.role === 'owned' || likenessOf(each) > 0)
    .sort((a, b) => likenessOf(b) - likenessOf(a) || failuresLike(b.subject) - failuresLike(a.subject))
    .slice(0, MOST_GUESSES);
}
