import { familyOf, type Case } from './cases.js';

/** What one trial showed, as far as narrowing goes. */
export interface TrialSummary {
  /** A law was broken, and in company it is not known by whom. */
  isTroubled: boolean;
  /** The trouble showed only in the quiet period. */
  neededQuiet: boolean;
  /** The cases that have their verdict from this trial. */
  decided: Case[];
  /** Of the others, those that the evidence points to. */
  likely: Case[];
}

export interface Trials {
  /** Runs these cases together. A case that runs alone is always decided. */
  run(cases: Case[], withQuiet: boolean): Promise<TrialSummary>;
  /** The trouble of that trial came back in none of its parts. */
  unexplained(summary: TrialSummary, cases: Case[]): void;
}

/** So few suspects are quicker to try one by one. */
const FEW = 4;

/** What fails two objects of a kind is likely to fail the others. */
const patternOf = (each: Case) =>
  `${each.target.ref.resource.kind} ${each.target.role} ${each.target.role === 'owned' ? each.name : each.id}`;

/** Cases of one family go to one side, as they are likely to share their fate. */
function halves(cases: Case[]): Case[][] {
  const sorted = cases.toSorted((a, b) => familyOf(a).localeCompare(familyOf(b), 'en'));
  const middle = Math.ceil(sorted.length / 2);
  return [sorted.slice(0, middle), sorted.slice(middle)];
}

/** Runs a batch, and splits it until each case has passed, or has failed alone. */
export class Narrowing {
  /** The cases that are known to need a trial of their own, for the estimate of the time left. */
  readonly suspects = new Set<Case>();
  private readonly troublesome: Case[] = [];

  constructor(private readonly trials: Trials) {}

  /** Returns whether any of the cases broke a law when alone. */
  async examine(cases: Case[], withQuiet: boolean): Promise<boolean> {
    if (cases.length === 0) return false;
    const alike = cases.length > 1 ? cases.filter((each) => this.isLikeTroublesome(each)) : [];
    if (alike.length > 0) {
      const found = await this.oneByOne(alike, false);
      return (
        (await this.examine(
          cases.filter((each) => !alike.includes(each)),
          withQuiet,
        )) || found
      );
    }

    const summary = await this.trials.run(cases, withQuiet);
    if (cases.length === 1) return summary.isTroubled;
    const open = cases.filter((each) => !summary.decided.includes(each));
    if (!summary.isTroubled) return this.oneByOne(open, false);
    const found = await this.narrow(open, summary, withQuiet);
    if (!found) this.trials.unexplained(summary, cases);
    return true;
  }

  private async narrow(open: Case[], { likely, neededQuiet }: TrialSummary, withQuiet: boolean): Promise<boolean> {
    const rest = open.filter((each) => !likely.includes(each));
    let found = false;
    // The likely ones have just run together, so it is no use to run them so again.
    const parts = likely.length <= FEW ? likely.map((each) => [each]) : halves(likely);
    for (const part of parts) found = (await this.examinePart(part, neededQuiet)) || found;
    if (found) {
      await this.examine(rest, withQuiet);
      return true;
    }
    for (const part of halves(rest)) found = (await this.examinePart(part, neededQuiet)) || found;
    return found;
  }

  private async examinePart(part: Case[], withQuiet: boolean): Promise<boolean> {
    const found = await this.examine(part, withQuiet);
    if (found && part.length === 1) this.troublesome.push(...part);
    return found;
  }

  private isLikeTroublesome(each: Case): boolean {
    return this.troublesome.filter((other) => patternOf(other) === patternOf(each)).length >= 2;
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
