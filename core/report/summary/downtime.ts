import { formatDuration } from '../../base/durations.js';
import { describeDowntime, worstOfConnections, type DowntimeFigures } from '../../openshift/downtime.js';
import { BACKENDS, CONNECTION_TYPES, samplerName } from '../../openshift/backends.js';
import { markup, type Content } from '../markup.js';
import { cell, folded, table } from './parts.js';

const COLUMNS = { new: 'On new connections', reused: 'On reused connections' };

/** The seconds for which each backend was down. The table is folded if all of them are zero. */
export function downtimeSection({ downtime, outages = [], slowestRequest }: DowntimeFigures): Content {
  if (!downtime) return undefined;
  const measured = worstOfConnections(downtime).map(({ backend }) => backend);
  const rows = measured.map((name) => {
    const samplers = CONNECTION_TYPES.map((type) => samplerName(name, type));
    const cells = CONNECTION_TYPES.map((type) => {
      const seconds = downtime.find(({ backend }) => backend === samplerName(name, type))?.seconds;
      return cell(
        seconds ? 'value over' : 'value',
        COLUMNS[type],
        seconds === undefined ? 'not measured' : `${seconds} s`,
      );
    });
    const errors = new Set(outages.filter(({ backend }) => samplers.includes(backend)).map(({ error }) => error));
    return markup`<td class="name"><code>${name}</code></td>${cells}<td class="wide">${[...errors].join(', ')}</td>`;
  });
  const unmeasured = BACKENDS.map(({ name }) => name).filter((name) => !measured.includes(name));
  const notes = [
    slowestRequest &&
      `The slowest good answer took ${formatDuration(slowestRequest.ms)}, on ${slowestRequest.backend}.`,
    unmeasured.length > 0 &&
      `Not measured, since they were absent or out of reach at the start: ${unmeasured.join(', ')}.`,
  ];
  const body = [
    table('', ['Backend', ...Object.values(COLUMNS), 'Errors'], rows),
    markup`<p class="dim">${notes.filter(Boolean).join(' ')}</p>`,
  ];
  const wasDown = downtime.some(({ seconds }) => seconds > 0);
  return [markup`<h3>Downtime</h3>`, wasDown ? body : folded(describeDowntime(downtime), body)];
}
