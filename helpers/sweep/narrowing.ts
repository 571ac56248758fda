import { familyOf, type Case } from './cases.js';

/** What one trial showed, as far as narrowing goes. */
export interface TrialSummary {
  /** A law was broken, and in company it is not known by whom. */
  isTroubled: boolean;
  /** The trouble showed only in the quiet period. */
  neededQuiet: boolean;
  /** The cases that have their verdict from this trial. */
  decided: Case[];
  /** Of the others, those that had begun when the trouble did. */
  possible: Case[];
  /** Of those, the few that the evidence points to, the likeliest first. */
  likely: Case[];
}

export interface Trials {
  /** Runs these cases together. A case that runs alone is always decided. */
  run(cases: Case[], withQuiet: boolean): Promise<TrialSummary>;
  /** The trouble of that trial came back in none of its parts. */
  unexplained(summary: TrialSummary, cases: Case[]): void;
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

  constructor(private readonly trials: Trials) {}

  /** Returns whether any of the cases broke a law when alone. */
  async examine(cases: Case[], withQuiet: boolean): Promise<boolean> {
    if (cases.length === 0) return false;
    const alike = cases.length > 1 ? cases.filter((each) => this.failuresLike(each) >= 2) : [];
    if (alike.length > 0) {
      const found = await this.oneByOne(alike, false);
      return (
        (await this.examine(
          cases.filter((each) => !alike.includes(each)),
          withQuiet,
        )) || found
      );
    }

    for (const each of cases) this.undecided.add(each);
    const summary = await this.trials.run(cases, withQuiet);
    for (const each of summary.decided) this.undecided.delete(each);
    if (cases.length === 1 && summary.isTroubled) this.troublesome.push(...cases);
    if (cases.length === 1) return summary.isTroubled;
    const open = () => cases.filter((each) => this.undecided.has(each));
    if (!summary.isTroubled) return this.oneByOne(open(), false);
    const suspects = summary.possible.length > 0 ? summary.possible : open();
    if (!(await this.findCulprit(suspects, summary))) this.trials.unexplained(summary, cases);
    await this.examine(open(), withQuiet);
    return true;
  }

  /** How often the same disturbance has failed on an object of the same kind. */
  failuresLike(each: Case): number {
    return this.troublesome.filter((other) => patternOf(other) === patternOf(each)).length;
  }

  /** One of `suspects` is taken to have broken a law. It stops at the first that does so alone. */
  private async findCulprit(suspects: Case[], { likely, neededQuiet }: TrialSummary): Promise<boolean> {
    for (const each of likely) if (await this.examine([each], neededQuiet)) return true;
    let rest = suspects.filter((each) => !likely.includes(each));
    while (rest.length > 1) {
      const [first, second] = inTwo(rest);
      if (await this.examine(first, neededQuiet)) return true;
      // The cause is in the second part, and a trial of all of that would tell nothing new.
      rest = second;
    }
    return this.examine(rest, neededQuiet);
  }

  private async oneByOne(cases: Case[], withQuiet: boolean): Promise<boolean> {
    for (const each of cases) this.suspects.add(each);
    let found = false;
    for (const each of cases) {
      found = (await this.examine([each], withQuiet)) || found;
      this.suspects.delete(each);
    }
    return found;
  }
}
