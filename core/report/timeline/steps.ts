import type { Step } from '../results.js';

const MOST_ROWS = 16;
/** If there are more steps than that, this many keep a row of their own. */
const MOST_APART = 8;

export interface StepRow {
  label: string;
  steps: Step[];
  /** The number of its first step, counted from 1. */
  first: number;
}

/** What went wrong tells most, and then what took longest. */
function weightOf({ outcome, start, end }: Step): number {
  return outcome === 'done' ? end - start : Number.MAX_SAFE_INTEGER;
}

/** A row for each step. Of many, short neighbours share one. Namespaces go, as the rows of objects have them. */
export function stepRows(steps: Step[]): StepRow[] {
  const byWeight = steps.toSorted((a, b) => weightOf(b) - weightOf(a));
  const apart = new Set(steps.length > MOST_ROWS ? byWeight.slice(0, MOST_APART) : steps);
  const rows: StepRow[] = [];
  for (const [index, step] of steps.entries()) {
    const last = rows.at(-1);
    if (last && !apart.has(step) && !last.steps.some((each) => apart.has(each))) {
      last.steps.push(step);
      last.label = `steps ${last.first} to ${index + 1}`;
    } else {
      const title = step.title.replace(/(?<= )openshift-[\w-]+\//g, '');
      rows.push({ label: `${index + 1}. ${title}`, steps: [step], first: index + 1 });
    }
  }
  return rows;
}
