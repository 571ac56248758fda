import { count, firstLine } from '../../base/text.js';
import type { Finding } from '../../base/verdict.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Content, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import { commandToRepeatOne } from '../repeat.js';
import type { Results, ScenarioResult } from '../results.js';
import { specPath } from '../saved-steps.js';
import { FULL } from '../timeline/layout.js';
import { timelinePictures } from '../timeline/svg.js';
import { CLEANUP_WORDS, downtimeOf, isLate, limitOfRecovery, ranOn, rateOf, recoveryTime, utc } from '../wording.js';
import { downtimeSection } from './downtime.js';
import { failureDetails } from './failure.js';
import { anchorOf, outputLink, timelineAnchor } from './links.js';
import {
  bugLinks,
  cause,
  cell,
  chip,
  cleanupChip,
  folded,
  list,
  measureCells,
  message,
  proof,
  table,
} from './parts.js';
import { faultsTable, stepsTable } from './steps.js';
import { filtered } from './toolbar.js';

const CHECK_COLUMNS = ['Verdict', 'Check', 'Finding', 'Measured', 'Limit'];

/** `reason` is the cause that stands above the table in full, with the proof of every failure. */
export function findingRow(finding: Finding, reason: string): Markup {
  const { check, verdict, message: text, measured, limit } = finding;
  const details = [
    message(text === reason ? firstLine(text) : text),
    !(verdict === 'failed' && reason) && proof(finding.proof),
  ];
  return markup`<td class="tight">${chip(verdict)}</td><td class="name"><code>${check}</code></td>
<td class="wide">${details}</td>${measureCells(measured, limit, verdict === 'failed')}`;
}

/** Most checks pass in any scenario, and would bury the one that did not. */
function checks({ findings, reason }: ScenarioResult): Content {
  const isQuiet = (finding: Finding) => finding.verdict === 'passed' || finding.verdict === 'not-applicable';
  const tableOf = (some: Finding[]) =>
    table(
      '',
      CHECK_COLUMNS,
      worstFirst(some).map((finding) => findingRow(finding, reason)),
    );
  const quiet = findings.filter(isQuiet);
  return (
    findings.length > 0 && [
      markup`<h3>Checks</h3>`,
      tableOf(findings.filter((finding) => !isQuiet(finding))),
      quiet.length > 0 && folded(`${count(quiet.length, 'check')} that passed or did not apply`, tableOf(quiet)),
    ]
  );
}

function recoveryRow(recovery: ScenarioResult['recoveries'][number]): Markup {
  return markup`<td class="wide">${recovery.object}</td>${measureCells(formatDuration(recovery.ms), limitOfRecovery(recovery), isLate(recovery))}`;
}

function roundRow(
  { verdict, reason, durationMs, recording }: NonNullable<ScenarioResult['rounds']>[number],
  index: number,
): Markup {
  return markup`<td class="tight">${index + 1}</td><td class="tight">${chip(verdict)}</td><td class="wide">${firstLine(reason)}</td>
${cell('tight', 'Took', formatDuration(durationMs))}<td class="tight">${recording && outputLink('Recording', recording)}</td>`;
}

function evidence({ id, evidence: attachments, recording, spec, script, disturbance }: ScenarioResult): Content {
  const hasSavedSpec = spec !== undefined && !disturbance;
  const saved = [
    ...(script ? [{ name: 'The steps as a script', text: script }] : []),
    ...(spec ? [{ name: disturbance ? 'As a regression test' : 'The steps as a spec', text: spec }] : []),
  ];
  const files = [...attachments, ...saved].map(
    ({ name, text }) =>
      markup`<details class="evidence"><summary>${name}</summary><pre class="copyable">${text}</pre></details>`,
  );
  const specFile =
    hasSavedSpec &&
    markup`<p class="dim repeat">The spec is saved as <code>${outputLink(specPath(id), specPath(id))}</code></p>`;
  const replay =
    recording &&
    markup`<p class="dim repeat">To judge it again: <code class="copyable">ocp-recovery check ${outputLink(recording, recording)}</code></p>`;
  return (files.length > 0 || replay) && markup`<h3>Evidence</h3>${files}${specFile}${replay}`;
}

export function repeatLine(scenario: ScenarioResult, results: Results): Content {
  const command = commandToRepeatOne(results, scenario);
  return command && markup`<p class="dim repeat">To repeat it alone: <code class="copyable">${command}</code></p>`;
}

/** The scenario's line in the list, which is all that shows while it is folded. */
function heading(scenario: ScenarioResult): Markup {
  const { id, title, verdict, reason, startedAt, durationMs } = scenario;
  const recovery = recoveryTime(scenario);
  const wasDown = scenario.downtime?.some(({ seconds }) => seconds > 0);
  const gist = verdict === 'passed' ? wasDown && `Downtime: ${downtimeOf(scenario)}` : firstLine(reason);
  const remark = [rateOf(scenario), gist].filter(Boolean).join(': ');
  return markup`<summary><h2>${chip(verdict)}<span><code>${id}</code> ${title} ${cleanupChip(scenario)}</span></h2>
<span class="time" data-label="Recovery">${recovery}</span><span class="time" data-label="Took">${startedAt && formatDuration(durationMs)}</span>
${remark && markup`<span class="remark dim">${remark}</span>`}</summary>`;
}

function aboutLine(scenario: ScenarioResult, results: Results): Markup {
  const { id, bugs, startedAt, tags = [] } = scenario;
  const cluster = ranOn(results, scenario);
  const about = [
    bugs.length > 0 && bugLinks(bugs),
    startedAt ? `Started ${utc(startedAt)}` : 'Not started',
    cluster && `on ${cluster}`,
    tags.length > 0 && `tags: ${tags.join(', ')}`,
  ].filter(Boolean);
  return markup`<p class="dim sought" id="${anchorOf(id)}">${about.map((item, index) => [index > 0 && ' · ', item])}<span class="up"> · <a href="#${anchorOf(id)}">link</a></span></p>`;
}

/** A browser unfolds it for a link to anything inside, so that is where the anchor is. */
export function scenarioSection(scenario: ScenarioResult, results: Results, { isOpen }: { isOpen: boolean }): Markup {
  const { id, verdict, startedAt, warnings, cleanup, cleanupNotes, faults, rounds = [] } = scenario;
  const timeline = timelinePictures(scenario, FULL, { linksToSteps: true });
  // The table of faults has these times too, but older results lack it.
  const recoveries = faults ? [] : scenario.recoveries;
  return markup`<section class="scenario result v-${verdict}"${filtered([scenario])}><details${isOpen && ' open'}>${heading(scenario)}
<div class="inside">${aboutLine(scenario, results)}${cause(scenario)}${failureDetails(scenario)}
${table(`Rounds: ${rateOf(scenario)}`, ['#', 'Verdict', 'Cause', 'Took', ''], rounds.map(roundRow))}
<div class="sought">${faultsTable(scenario)}${stepsTable(scenario)}</div>
${timeline && markup`<h3 id="${timelineAnchor(id)}">Timeline</h3>${timeline}`}
${downtimeSection(scenario)}
${checks(scenario)}
${table('Time to restore each object', ['Object', 'Back after', 'Limit'], recoveries.map(recoveryRow))}
${warnings.length > 0 && markup`<h3>Warnings</h3>${list(warnings.map(message))}`}
${
  (startedAt || cleanup !== 'clean') &&
  markup`<h3>Cleanup</h3><p class="${cleanup === 'failed' && 'over'}">${CLEANUP_WORDS[cleanup]}</p>${list(cleanupNotes)}`
}
${evidence(scenario)}${repeatLine(scenario, results)}
</div></details></section>
`;
}
