import { firstLine } from '../../base/text.js';
import type { Finding } from '../../base/verdict.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Content, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { Results, ScenarioResult, Step } from '../results.js';
import { bugLinks, chip, list, message, table } from './parts.js';
import { drawTimeline } from '../timeline/svg.js';
import { CLEANUP_WORDS, ranOn, utc } from '../wording.js';

function values(measured: Content, limit: Content, over: boolean): Markup {
  return markup`<td class="value${over && ' over'}">${measured}</td><td class="value">${limit}</td>`;
}

export function findingRow({ check, verdict, message: text, measured, limit }: Finding, reason: string): Markup {
  const said = message(text === reason ? firstLine(text) : text);
  return markup`<td class="tight">${chip(verdict)}</td><td class="tight"><code>${check}</code></td>
<td class="wide">${said}</td>${values(measured, limit, verdict === 'failed')}`;
}

function stepRow(step: Step, index: number): Markup {
  const outcome = { done: undefined, failed: chip('failed'), stopped: chip('inconclusive', 'Stopped') }[step.outcome];
  const details = [
    step.command && markup`<pre class="command">${step.command}</pre>`,
    step.departure && markup`<p class="departure"><b>Departs from the bug report:</b> ${step.departure}</p>`,
    step.observed && markup`<div class="dim">${message(step.observed)}</div>`,
  ];
  return markup`<td class="tight">${index + 1}</td><td class="tight dim">+${formatDuration(step.start)}</td>
<td class="wide">${step.kind === 'cleanup' && markup`<span class="dim">Cleanup: </span>`}${step.title} ${outcome}${details}</td>
${values(step.measured, step.limit, step.outcome === 'failed')}`;
}

function recoveryRow({ object, ms, limitMs }: ScenarioResult['recoveries'][number]): Markup {
  return markup`<td class="wide">${object}</td>${values(formatDuration(ms), formatDuration(limitMs), ms > limitMs)}`;
}

export function scenarioSection(scenario: ScenarioResult, results: Results): Markup {
  const { verdict, reason, startedAt, warnings, cleanup, cleanupNotes, evidence, recording } = scenario;
  const cluster = ranOn(results, scenario);
  const about = [
    scenario.bugs.length > 0 && bugLinks(scenario.bugs),
    startedAt ? `${utc(startedAt)}, for ${formatDuration(scenario.durationMs)}` : 'not started',
    cluster && `on ${cluster}`,
  ].filter(Boolean);
  const timeline = drawTimeline(scenario);
  const findings = worstFirst(scenario.findings).map((finding) => findingRow(finding, reason));
  const files = evidence.map(
    ({ name, text }) => markup`<details><summary>${name}</summary><pre>${text}</pre></details>`,
  );
  const replay =
    recording && markup`<p class="dim">To judge it again: <code>ocp-recovery check ${recording}</code></p>`;

  return markup`<section class="card scenario v-${verdict}">
<h2>${chip(verdict)}${scenario.title}</h2>
<p class="dim"><code>${scenario.id}</code>${about.map((item) => [' · ', item])}</p>
<div class="cause">${message(reason)}</div>
${timeline && markup`<h3>Timeline</h3><div class="scroll">${timeline}</div>`}
${table('Checks', ['Verdict', 'Check', 'Finding', 'Measured', 'Limit'], findings)}
${table('Steps', ['#', 'At', 'Step', 'Measured', 'Limit'], scenario.steps.map(stepRow))}
${table('Recovery times', ['Object', 'Back after', 'Limit'], scenario.recoveries.map(recoveryRow))}
${warnings.length > 0 && markup`<h3>Warnings</h3>${list(warnings.map(message))}`}
${
  (startedAt || cleanup !== 'clean') &&
  markup`<h3>Cleanup</h3><p class="${cleanup === 'failed' && 'over'}">${CLEANUP_WORDS[cleanup]}</p>${list(cleanupNotes)}`
}
${(files.length > 0 || replay) && markup`<h3>Evidence</h3>${files}${replay}`}
</section>
`;
}
