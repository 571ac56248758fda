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
    if (cases.length === 1 && summary.isTroubled) this.troublesome.push(...cases);
    if (cases.length === 1) return summary.isTroubled;
    const open = cases.filter((each) => !summary.decided.includes(each));
    if (!summary.isTroubled) return this.oneByOne(open, false);
    const found = await this.narrow(open, summary.likely, summary.neededQuiet, withQuiet);
    if (!found) this.trials.unexplained(summary, cases);
    return true;
  }

  /** One of `open` is taken to have broken a law. Returns whether one was found. */
  private async narrow(open: Case[], likely: Case[], needsQuiet: boolean, withQuiet: boolean): Promise<boolean> {
    if (open.length <= 1) return this.examine(open, needsQuiet);
    const isTelling = likely.length > 0 && (likely.length < open.length || likely.length <= FEW);
    const [first, rest] = isTelling ? [likely, open.filter((each) => !likely.includes(each))] : inTwo(open);
    let found = false;
    if (!isTelling) found = await this.examine(first, needsQuiet);
    // The likely ones have just run together, so it is no use to run them so again.
    else if (first.length > FEW) found = await this.narrow(first, [], needsQuiet, withQuiet);
    else for (const each of first) found = (await this.examine([each], needsQuiet)) || found;

    // If the cause was not in the first part, a trial of all the rest would tell nothing new.
    if (!found) return this.narrow(rest, [], needsQuiet, withQuiet);
    await this.examine(rest, withQuiet);
    return true;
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
