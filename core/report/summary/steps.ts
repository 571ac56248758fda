import { formatDuration } from '../../base/durations.js';
import { count } from '../../base/text.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { FaultResult, ScenarioResult, Step } from '../results.js';
import { limitOf } from '../wording.js';
import { stepAnchor, timelineAnchor } from './links.js';
import { cell, chip, measureCells, message, stepChip, stepDetails, table } from './parts.js';

/** Longer output is folded, unless its command failed. */
const MOST_OPEN_LINES = 6;

const FAULT_CHIPS: Record<FaultResult['outcome'], Markup> = {
  resolved: chip('passed', 'Resolved'),
  'set-up': chip('not-applicable', 'Set-up'),
  open: chip('inconclusive', 'Open'),
  failed: chip('failed'),
};

const FAULT_KINDS: Record<FaultResult['kind'], string> = {
  damage: 'Damage to what an operator keeps',
  stimulus: 'A change that an operator should react to',
  opaque: 'A step that the suite cannot see into',
  node: 'A fault on a node',
};

function faultRow({ kind, object, outcome, shown, at, ms }: FaultResult): Markup {
  return markup`<td class="tight">${FAULT_CHIPS[outcome]}</td><td class="tight dim">+${formatDuration(at)}</td>
<td class="wide"><b>${object}</b><p><span class="dim">${FAULT_KINDS[kind]}.</span> ${shown}</p></td>${cell('value', 'Took', ms !== undefined && formatDuration(ms))}`;
}

export function faultsTable({ faults = [] }: ScenarioResult): Content {
  return table('Faults', ['Outcome', 'At', 'What was disturbed, and what was seen', 'Took'], faults.map(faultRow));
}

function outputOf({ output, outcome }: Step): Content {
  if (!output) return undefined;
  const lines = output.trimEnd().split('\n').length;
  const text = markup`<pre class="output">${output}</pre>`;
  return lines <= MOST_OPEN_LINES
    ? text
    : markup`<details${outcome === 'failed' && ' open'}><summary>Output, ${count(lines, 'line')}</summary>${text}</details>`;
}

/** A script's command is shown as it was typed, in place of a title, and the writes that it sent stand below it. */
function description(step: Step): Content {
  const { kind, title, outcome, typed, line, exitCode, observed } = step;
  const heading = typed
    ? markup`<span class="dim">Line ${line}</span>${exitCode !== undefined && markup` <span class="${exitCode === 0 ? 'dim' : 'exit'}">· exit code ${exitCode}</span>`}`
    : [kind === 'cleanup' && markup`<span class="dim">Cleanup: </span>`, title];
  const isSent = !typed && kind === 'action' && line !== undefined;
  return [
    isSent && markup`<span class="dim">↳ </span>`,
    heading,
    outcome !== 'done' && [' ', stepChip(step)],
    stepDetails(isSent ? { ...step, command: undefined } : step),
    outputOf(step),
    observed && markup`<div class="dim">${message(observed)}</div>`,
  ];
}

export function stepsTable({ id, steps, timeline, outputWithheld }: ScenarioResult): Content {
  const rows = steps.map((step, index) => {
    const at = `+${formatDuration(step.start)}`;
    const when = timeline
      ? markup`<a class="at" href="#${timelineAnchor(id)}" title="Show it in the timeline">${at}</a>`
      : at;
    return {
      attributes: markup` id="${stepAnchor(id, index + 1)}" data-step="${index + 1}"`,
      cells: markup`<td class="tight">${index + 1}</td><td class="tight dim">${when}</td><td class="wide">${description(step)}</td>
${measureCells(step.measured, limitOf(step), step.outcome === 'failed')}`,
    };
  });
  return [
    table('Steps', ['#', 'At', 'Step', 'Measured', 'Limit'], rows),
    outputWithheld && markup`<p class="dim caption">${outputWithheld}</p>`,
  ];
}
