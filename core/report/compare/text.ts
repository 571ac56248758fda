import { firstLine } from '../../base/text.js';
import type { Finding } from '../../base/verdict.js';
import { codeBlock, inline, items, joined, part, type Block } from '../markdown.js';
import type { ScenarioResult, Step } from '../results.js';
import { bugsInMarkdown, causeBlocks } from '../verification.js';
import { downtimeOf, measurementOf, rateOf } from '../wording.js';
import { COMPARISON_NAMES, hasNothingToShow, type Comparison, type ScenarioPair } from './comparison.js';
import { pairFailedChecks, pairSteps, type Paired } from './steps.js';
import { buildFacts, noticesOf, SIDES } from './wording.js';

function bothSides<T>(
  paired: Omit<Paired<T>, 'named'>,
  absent: string,
  words: (item: T) => string,
): [string, string][] {
  return SIDES.map(([side, name]) => {
    const item = paired[side];
    return [name, item ? words(item) : absent];
  });
}

function stepBlocks(paired: Paired<Step>, index: number): Block[] {
  const { title, command, departure } = paired.named;
  const outcome = (step: Step) => [step.outcome, measurementOf(step)].filter(Boolean).join('; ');
  return [
    `**Step ${index + 1}** ${inline(title)}`,
    command && codeBlock('sh', command),
    items([['**Departs from the bug report**', departure], ...bothSides(paired, 'not taken', outcome)]),
  ];
}

function checkBlocks(paired: Paired<Finding>): Block[] {
  const outcome = (finding: Finding) => `${finding.verdict}; ${measurementOf(finding) || firstLine(finding.message)}`;
  return [`Check ${inline(paired.named.check)}`, items(bothSides(paired, 'not run', outcome))];
}

function pairBlocks(pair: ScenarioPair): Block[] {
  const { id, title, bugs } = pair.named;
  const wasMeasured = SIDES.some(([side]) => pair[side]?.downtime);
  const causes = SIDES.flatMap(([side, name]) => {
    const scenario = pair[side];
    return scenario
      ? causeBlocks(`${name}: ${rateOf(scenario) ?? scenario.verdict}.`, scenario)
      : `**${name}: not run.**`;
  });
  return [
    `## ${inline(`${id}: ${title}`)} (${pair.change})`,
    bugs.length > 0 && `Bugs: ${bugsInMarkdown(bugs)}`,
    ...causes,
    ...part('Downtime', wasMeasured && items(bothSides(pair, 'not run', (side) => downtimeOf(side) ?? 'not measured'))),
    ...part('Checks that failed', ...pairFailedChecks(pair).flatMap(checkBlocks)),
    ...part('Steps', ...pairSteps(pair).flatMap(stepBlocks)),
  ];
}

/** comparison.md, to paste into the bug. */
export function comparisonText(comparison: Comparison): string {
  const { verdict, reason, pairs } = comparison;
  const verdictOf = (scenario: ScenarioResult | undefined) => scenario?.verdict ?? 'not run';
  const others = pairs
    .filter(hasNothingToShow)
    .map(({ named, before, after }): [string, string] => [
      `Before ${verdictOf(before)}, after ${verdictOf(after)}`,
      named.id,
    ]);
  return joined([
    '# Control-plane recovery: before and after',
    `**${COMPARISON_NAMES[verdict]}.** ${inline(reason)}`,
    items(noticesOf(comparison).map(([name, text]) => [`**${name}**`, text])),
    ...SIDES.flatMap(([side, name]) => [`## ${name}`, items(buildFacts(comparison[side]))]),
    ...pairs.filter((pair) => !hasNothingToShow(pair)).flatMap(pairBlocks),
    ...(others.length > 0 ? ['## The others', items(others)] : []),
  ]);
}
