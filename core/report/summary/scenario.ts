import { count, firstLine } from '../../base/text.js';
import type { Finding } from '../../base/verdict.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Content, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import { commandToRepeatOne } from '../repeat.js';
import type { Results, ScenarioResult, Step } from '../results.js';
import { anchorOf, recordingLink } from './links.js';
import { bugLinks, cause, cell, chip, list, message, proof, stepChip, stepDetails, table } from './parts.js';
import { timelinePictures } from '../timeline/svg.js';
import { CLEANUP_WORDS, isLate, limitOf, limitOfRecovery, ranOn, rateOf, utc } from '../wording.js';

const CHECK_COLUMNS = ['Verdict', 'Check', 'Finding', 'Measured', 'Limit'];

function values(measured: Content, limit: Content, isOver: boolean): Markup {
  return markup`${cell(isOver ? 'value over' : 'value', 'Measured', measured)}${cell('value', 'Limit', limit)}`;
}

/** `reason` is the cause that stands above the table in full, with the proof of every failure. */
export function findingRow(finding: Finding, reason: string): Markup {
  const { check, verdict, message: text, measured, limit } = finding;
  const details = [
    message(text === reason ? firstLine(text) : text),
    !(verdict === 'failed' && reason) && proof(finding.proof),
  ];
  return markup`<td class="tight">${chip(verdict)}</td><td class="name"><code>${check}</code></td>
<td class="wide">${details}</td>${values(measured, limit, verdict === 'failed')}`;
}

function checks({ findings, reason, verdict }: ScenarioResult): Content {
  const isQuiet = (finding: Finding) => finding.verdict === 'passed' || finding.verdict === 'not-applicable';
  const rows = (some: Finding[]) => worstFirst(some).map((finding) => findingRow(finding, reason));
  const quiet = findings.filter(isQuiet);
  if (verdict === 'passed' || quiet.length === 0) return table('Checks', CHECK_COLUMNS, rows(findings));
  return markup`<h3>Checks</h3>${table('', CHECK_COLUMNS, rows(findings.filter((finding) => !isQuiet(finding))))}
<details><summary>${count(quiet.length, 'check')} that passed or did not apply</summary>${table('', CHECK_COLUMNS, rows(quiet))}</details>`;
}

function stepRow(step: Step, index: number): Markup {
  return markup`<td class="tight">${index + 1}</td><td class="tight dim">+${formatDuration(step.start)}</td>
<td class="wide">${step.kind === 'cleanup' && markup`<span class="dim">Cleanup: </span>`}${step.title} ${
    step.outcome !== 'done' && stepChip(step)
  }${stepDetails(step)}${step.observed && markup`<div class="dim">${message(step.observed)}</div>`}</td>
${values(step.measured, limitOf(step), step.outcome === 'failed')}`;
}

function recoveryRow(recovery: ScenarioResult['recoveries'][number]): Markup {
  return markup`<td class="wide">${recovery.object}</td>${values(formatDuration(recovery.ms), limitOfRecovery(recovery), isLate(recovery))}`;
}

function roundRow(
  { verdict, reason, durationMs, recording }: NonNullable<ScenarioResult['rounds']>[number],
  index: number,
): Markup {
  return markup`<td class="tight">${index + 1}</td><td class="tight">${chip(verdict)}</td><td class="wide">${firstLine(reason)}</td>
${cell('tight', 'Took', formatDuration(durationMs))}<td class="tight">${recording && recordingLink('Recording', recording)}</td>`;
}

function evidence({ evidence: attachments, recording, spec, script, disturbance }: ScenarioResult): Content {
  // A sweep shows the spec of a case on its own.
  const saved = [
    ...(script ? [{ name: 'The steps as a script', text: script }] : []),
    ...(spec && !disturbance ? [{ name: 'The steps as a spec', text: spec }] : []),
  ];
  const files = [...attachments, ...saved].map(
    ({ name, text }) => markup`<details class="evidence"><summary>${name}</summary><pre>${text}</pre></details>`,
  );
  const replay =
    recording &&
    markup`<p class="dim">To judge it again: <code>ocp-recovery check ${recordingLink(recording, recording)}</code></p>`;
  return (files.length > 0 || replay) && markup`<h3>Evidence</h3>${files}${replay}`;
}

export function repeatLine(scenario: ScenarioResult, results: Results): Content {
  const command = commandToRepeatOne(results, scenario);
  return command && markup`<p class="dim repeat">To repeat it alone: <code>${command}</code></p>`;
}

/** What passed is folded. A browser unfolds it for a link to anything inside, so that is where the anchor is. */
export function scenarioSection(scenario: ScenarioResult, results: Results): Markup {
  const { id, verdict, startedAt, warnings, cleanup, cleanupNotes, tags = [], rounds = [] } = scenario;
  const cluster = ranOn(results, scenario);
  const about = [
    scenario.bugs.length > 0 && bugLinks(scenario.bugs),
    startedAt ? `${utc(startedAt)}, for ${formatDuration(scenario.durationMs)}` : 'not started',
    cluster && `on ${cluster}`,
    tags.length > 0 && `tags: ${tags.join(', ')}`,
  ].filter(Boolean);
  const timeline = timelinePictures(scenario);
  const isFolded =
    (verdict === 'passed' || verdict === 'not-applicable') && cleanup !== 'failed' && results.scenarios.length > 1;

  return markup`<section class="card scenario v-${verdict}"><details${!isFolded && ' open'}>
<summary><h2>${chip(verdict)}${scenario.title}</h2></summary>
<p class="dim" id="${anchorOf(id)}"><code>${id}</code>${about.map((item) => [' · ', item])}<span class="up"> · <a href="#top">to the top</a></span></p>
${cause(scenario)}
${table(`Rounds: ${rateOf(scenario)}`, ['#', 'Verdict', 'Cause', 'Took', ''], rounds.map(roundRow))}
${timeline && markup`<h3>Timeline</h3>${timeline}`}
${checks(scenario)}
${table('Steps', ['#', 'At', 'Step', 'Measured', 'Limit'], scenario.steps.map(stepRow))}
${table('Time to restore each object', ['Object', 'Back after', 'Limit'], scenario.recoveries.map(recoveryRow))}
${warnings.length > 0 && markup`<h3>Warnings</h3>${list(warnings.map(message))}`}
${
  (startedAt || cleanup !== 'clean') &&
  markup`<h3>Cleanup</h3><p class="${cleanup === 'failed' && 'over'}">${CLEANUP_WORDS[cleanup]}</p>${list(cleanupNotes)}`
}
${evidence(scenario)}${repeatLine(scenario, results)}
</details></section>
`;
}
