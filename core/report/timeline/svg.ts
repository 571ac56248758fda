import { count } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { ScenarioResult, Step } from '../results.js';
import { stepAnchor } from '../summary/links.js';
import { axisOf, type Axis } from './axis.js';
import { blamedIn, failuresOf } from './blame.js';
import type { Timeline } from './builder.js';
import { captionsOf } from './captions.js';
import { PANICS } from './events.js';
import { drawAxis, drawFlag, drawLegend, drawPhases } from './frame.js';
import { FULL, PHONE, type PictureLayout } from './layout.js';
import { REVISIONS } from './operators.js';
import * as shapes from './shapes.js';
import { Sheet } from './sheet.js';
import { stepRows } from './steps.js';
import { DEFINITIONS } from './style.js';
import { MARKS, totalOf, type Row } from './track.js';

/** In pixels. */
const LONGEST_FIGURE = 130;

function tallyOf({ section, subject, marks }: Row): string {
  const total = (kind: keyof Row['marks']) => totalOf(marks[kind]);
  if (subject === PANICS) return count(total('fault'), 'panic');
  if (marks.logged) return `${total('logged')} in log, ${count(total('event'), 'Event')}`;
  if (marks.event) return count(total('event'), 'Event');
  if (section.startsWith(REVISIONS)) return marks.created ? count(total('created'), 'new revision') : '';
  if (total('write') > 1) return `${total('write')} writes of ours`;
  const changes = total('created') + total('changed') + total('deleted');
  return changes > 1 ? `${changes} changes` : '';
}

function drawStep({ kind, outcome, start, end }: Step, { x }: Axis, y: number): Markup {
  const length = x(end) - x(start);
  if (outcome === 'failed') return shapes.drawBar('bad', x(start), length, y);
  const [width, exact] = [Math.max(3, length), markup`data-width="${length}"`];
  if (outcome === 'stopped')
    return markup`<path class="wait stopped" ${exact} d="M${x(start)} ${y - 4}v8m0 -4h${width}"/>`;
  if (kind === 'wait') return markup`<path class="wait" ${exact} d="M${x(start)} ${y - 4}v8m0 -4h${width}m0 -4v8"/>`;
  return markup`<rect class="write" ${exact} x="${x(start)}" y="${y - 4}" width="${width}" height="8" rx="1.5"/>`;
}

/** A step's own row repeats the figure of the table of steps, which for a recovery runs from the fault. */
function figureBeside(group: Step[]): string {
  const [only] = group.length === 1 ? group : [];
  if (only?.measured) return shapes.fit(only.measured, LONGEST_FIGURE, false);
  const took = formatDuration(group.reduce((sum, { start, end }) => sum + end - start, 0));
  return group.some(({ outcome }) => outcome === 'stopped') ? `stopped after ${took}` : took;
}

function addSteps(sheet: Sheet, steps: Step[], axis: Axis, linkedId: string | undefined): void {
  const { x } = axis;
  for (const { label, steps: group, first } of stepRows(steps)) {
    sheet.add({
      section: 'Our steps',
      label,
      total: figureBeside(group),
      isBlamed: group.some(({ outcome }) => outcome === 'failed'),
      anchor: linkedId && stepAnchor(linkedId, first),
      draw: (y) =>
        group.map(
          (step, index) =>
            markup`<g data-step="${first + index}" data-extent="${x(step.start)} ${x(step.end) - x(step.start)}">${drawStep(step, axis, y)}</g>`,
        ),
    });
  }
}

interface PictureOptions {
  /** The picture is a file of its own, which needs its own style. */
  standsAlone?: boolean;
  /** The page has the scenario's table of steps, to which each step's label then leads. */
  linksToSteps?: boolean;
}

function draw(
  scenario: ScenarioResult,
  timeline: Timeline,
  layout: PictureLayout,
  { standsAlone, linksToSteps }: PictureOptions,
): Markup {
  const { steps } = scenario;
  const { name, width } = layout;
  const failures = failuresOf(scenario);
  const blamed = blamedIn(scenario);
  const end = Math.max(1, timeline.end, ...steps.map((step) => step.end), ...failures.map(({ at }) => at));
  const axis = axisOf(timeline.phases, end, layout.left, layout.plot);

  const top = 4 + failures.length * 19;
  const sheet = new Sheet(layout, top + 20);
  addSteps(sheet, steps, axis, linksToSteps ? scenario.id : undefined);
  for (const row of timeline.rows) {
    sheet.add({
      section: row.section,
      label: row.label,
      total: tallyOf(row),
      isBlamed: blamed.has(row.subject ?? ''),
      draw: (y) => [
        shapes.drawSpans(row.spans, axis, y),
        MARKS.map((kind) => row.marks[kind] && shapes.drawBursts(kind, row.marks[kind], axis, y)),
      ],
    });
  }

  const bottom = sheet.y + 4;
  const { legend, bottom: height } = drawLegend(timeline.rows, width, bottom + (axis.squeezed.length > 0 ? 48 : 34));
  return markup`<svg xmlns="http://www.w3.org/2000/svg" class="tl ${name}" role="${linksToSteps ? 'group' : 'img'}" aria-label="Timeline" data-axis="${axis.geometry}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
${standsAlone && DEFINITIONS}<rect class="paper" width="${width}" height="${height}"/>
<g class="plot">${drawPhases(timeline.phases, end, axis, top, bottom)}</g>${drawAxis(axis, top, bottom)}
${failures.map((failure, index) => drawFlag(failure, axis, width, 2 + index * 19, bottom))}
${sheet.body}<path class="rule" d="M0 ${bottom}H${width}"/>${legend}
</svg>`;
}

/** The scenario as an SVG file. Undefined if nothing was recorded. */
export function drawTimeline(scenario: ScenarioResult): Markup | undefined {
  return scenario.timeline && draw(scenario, scenario.timeline, FULL, { standsAlone: true });
}

/** For a page, which has the definitions once: the picture, and the same for a phone. */
export function timelinePictures(
  scenario: ScenarioResult,
  layout: PictureLayout,
  options: PictureOptions = {},
): Content {
  const { timeline } = scenario;
  const captions = captionsOf(scenario).map((caption) => markup`<p class="dim caption">${caption}</p>`);
  return (
    timeline &&
    markup`<div class="timeline">${[layout, PHONE].map((size) => draw(scenario, timeline, size, options))}${captions}</div>`
  );
}
