import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { parseDocument, isMap, isSeq } from 'yaml';
import { decodeText } from '../../core/base/decode.js';
import type { ScenarioResult } from '../../core/report/results.js';
import type { KnownFailure } from '../sweep/known-failures.js';

/** Writes today's failures into the config's `knownFailures`, and takes out the entries that are fixed. Comments stay. */
export function updateBaseline(
  file: string,
  { known, fixed }: Record<'known' | 'fixed', KnownFailure[]>,
  results: ScenarioResult[],
): KnownFailure[] {
  const fresh = results
    .filter(({ verdict }) => verdict === 'failed')
    .map(({ object = '', disturbance = '', law, cause = '' }) => ({ object, disturbance, law, reason: cause }));

  const document = parseDocument(decodeText(readFileSync(file)));
  const listed = document.get('knownFailures');
  const entries = isSeq(listed) ? listed.items : [];
  const ofSweeps = entries.filter((item) => !(isMap(item) && item.has('id')));
  const kept = entries.filter((item) => fixed.every((entry) => entry !== known[ofSweeps.indexOf(item)]));
  document.set('knownFailures', document.createNode([...kept, ...fresh]));
  const text = file.endsWith('.json') ? `${JSON.stringify(document.toJS(), undefined, 2)}\n` : document.toString();
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
  return fresh;
}
