import { groupBy } from '../../base/group-by.js';
import type { DowntimeFigures } from '../../openshift/downtime.js';
import { Track, type Row } from './track.js';

/** A row for each backend that was down. */
export function outageRows({ downtime = [], outages = [] }: DowntimeFigures, end: number): Row[] {
  const byBackend = groupBy(outages, ({ backend }) => backend);
  return downtime
    .filter(({ seconds }) => seconds > 0)
    .map(({ backend, seconds }) => {
      const track = new Track('Downtime', `${backend}: ${seconds} s`);
      for (const { from, to, error } of byBackend.get(backend) ?? []) track.span(from, to, 'bad', error);
      return track.row(end);
    });
}
