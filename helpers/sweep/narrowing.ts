import type { JudgedProblem } from '../checks/judge.js';
import { familyOf, type Case } from './cases.js';
import { accountsFor } from './causes.js';

/** What one trial showed, as far as narrowing goes. */
export interface TrialSummary {
  /** The laws that were broken, causes first. In company it is not known by whom. */
  problems: JudgedProblem[];
  /** The trouble showed only in the quiet period. */
  neededQuiet: boolean;
  /** The operator has shrugged the trouble off, so another batch may follow before it has settled. */
  mayGoOn: boolean;
  /** The cases that have their verdict from this trial. */
  decided: Case[];
  /** Of the others, those that had their time to heal and did not. */
  unhealed: Case[];
  /** Of the others, those that had begun when the trouble did. */
  possible: Case[];
  /** Of those, the few that the evidence points to, the likeliest first. */
  likely: Case[];
}

export interface Trials {
  /** Runs these cases together. A case that runs alone is always decided, and always meets a settled operator. */
  run(cases: Case[], withQuiet: boolean, atOnce: boolean): Promise<TrialSummary>;
  /** Whether the case has passed so far, and its verdict may still change. */
  isUnproven(each: Case): boolean;
  /** The trouble of that trial came back in none of its parts. */
  unexplained(summary: TrialSummary): void;
}

/** What fails two objects of a kind is likely to fail the others. */
const patternOf = (each: Case) =>
  `${each.target.ref.resource.kind} ${each.target.role} ${each.target.role === 'owned' ? each.name : each.id}`;

/** Cases of one family are likely to share their fate, so they stay together. The smaller side comes first. */
function inTwo(cases: Case[]): [Case[], Case[]] {
  const sizeOf = (each: Case) => cases.filter((other) => familyOf(other) === familyOf(each)).length;
  const sorted = cases.toSorted((a, b) => sizeOf(a) - sizeOf(b) || familyOf(a).localeCompare(familyOf(b), 'en'));
  const families = sorted.map(familyOf);
  const middle = Math.floor(sorted.length / 2);
  const cut = families.indexOf(families[middle] ?? '') || middle;
  return [sorted.slice(0, cut), sorted.slice(cut)];
}

/** Runs a batch, and splits it until each case has passed, or has failed alone. */
export class Narrowing {
  /** The cases that are known to need a trial of their own, for the estimate of the time left. */
  readonly suspects = new Set<Case>();
  private readonly undecided = new Set<Case>();
  private readonly troublesome: Case[] = [];
  /** The problems that have been reported: those of cases alone, and those that no case had. */
  private readonly reported: JudgedProblem[] = [];
  /** The likeliest causes of some troubles. They wait while the rest of their batches goes on. */
  private readonly setAside = new Map<Case, JudgedProblem>();
  /** While this is set, it collects the cases that did not heal in a batch which broke no law. */
  private postponed: Case[] | undefined;

  constructor(private readonly trials: Trials) {}

  async examine(cases: Case[], withQuiet: boolean, atOnce = false): Promise<void> {
    if (cases.length === 0) return;
    const alike = cases.length > 1 ? cases.filter((each) => this.failuresLike(each) >= 2) : [];
    if (alike.length > 0) {
      await this.oneByOne(alike);
      const others = cases.filter((each) => !alike.includes(each));
      return this.examine(others, withQuiet);
    }

    for (const each of cases) this.undecided.add(each);
    const summary = await this.trials.run(cases, withQuiet, atOnce);
    for (const each of summary.decided) this.undecided.delete(each);
    const [trouble] = summary.problems;
    if (cases.length > 1) {
      if (!trouble) {
        this.postpone(summary.unhealed);
        return this.oneByOne(this.openOf(cases));
      }
      await this.explain(cases, summary, trouble, withQuiet);
      await this.examine(this.openOf(cases), withQuiet);
    } else if (trouble) {
      this.troublesome.push(...cases);
      this.reported.push(...summary.problems);
    }
  }

  /** Examines the cases, but leaves those that merely did not heal undecided. It returns them, for `oneByOne`. */
  async examineAllButUnhealed(cases: Case[]): Promise<Case[]> {
    const postponed: Case[] = [];
    this.postponed = postponed;
    await this.examine(cases, false);
    this.postponed = undefined;
    return postponed;
  }

  async oneByOne(cases: Case[]): Promise<void> {
    for (const each of cases) this.suspects.add(each);
    for (const each of cases) {
      await this.examine([each], false);
      this.suspects.delete(each);
    }
  }

  /** Returns a test of whether anything that has been reported from now on accounts for `trouble`. */
  watchFor(trouble: JudgedProblem): () => boolean {
    const earlier = this.reported.length;
    return () => this.reported.slice(earlier).some((found) => accountsFor(found, trouble));
  }

  /** How often the same disturbance has failed on an object of the same kind. */
  failuresLike(each: Case): number {
    return this.troublesome.filter((other) => patternOf(other) === patternOf(each)).length;
  }

  private openOf(cases: Case[]): Case[] {
    return cases.filter((each) => this.undecided.has(each));
  }

  private postpone(cases: Case[]): void {
    if (!this.postponed) return;
    for (const each of cases) {
      this.postponed.push(each);
      this.undecided.delete(each);
      this.suspects.add(each);
    }
  }

  /** Finds a case that has the batch's trouble when it is alone, or else reports that none has. */
  private async explain(
    cases: Case[],
    summary: TrialSummary,
    trouble: JudgedProblem,
    withQuiet: boolean,
  ): Promise<void> {
    const { likely, possible, neededQuiet, mayGoOn } = summary;
    const isExplained = this.watchFor(trouble);
    const [likeliest] = likely;
    const suspectedBefore = [...this.setAside].flatMap(([each, earlier]) =>
      accountsFor(earlier, trouble) ? each : [],
    );
    if (likeliest && mayGoOn && suspectedBefore.length === 0) {
      this.setAside.set(likeliest, trouble);
      this.suspects.add(likeliest);
      const others = this.openOf(cases).filter((each) => each !== likeliest);
      await this.examine(others, withQuiet, true);
      this.suspects.delete(likeliest);
      this.setAside.delete(likeliest);
    }

    const tryNext = async (some: Case[]) => {
      if (!isExplained()) await this.examine(some, neededQuiet);
    };
    for (const each of [...suspectedBefore, ...likely]) await tryNext(this.openOf([each]));
    let rest = this.openOf(possible.length > 0 ? possible : cases);
    while (rest.length > 1 && !isExplained()) {
      const [first, second] = inTwo(rest);
      await tryNext(first);
      // If the cause is in the second part, a trial of all of that would tell nothing new.
      rest = second;
    }
    await tryNext(rest);
    // A write that lands in the middle of a sync can be put right by luck.
    for (const each of likely) if (this.trials.isUnproven(each)) await tryNext([each]);
    if (isExplained()) return;
    this.trials.unexplained(summary);
    this.reported.push(...summary.problems);
  }
}
