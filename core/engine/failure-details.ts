import { readFileSync } from 'node:fs';
import { dump } from 'js-yaml';
import type { Ledger } from '../checks/ledger/ledger.js';
import { redact } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import { describeRef } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { ScenarioResult } from '../report/results.js';
import type { ScenarioState } from './driver.js';
import { shortPathOf } from './spec-line.js';

export type Failure = NonNullable<ScenarioResult['failure']>;

const LINES_AROUND = 2;
const MOST_CHARACTERS = 20_000;
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|(['"])(?:\\.|(?!\1).)*\1|`(?:\\[^]|[^`])*`/g;

/** The first fault that kept the scenario from passing. */
export function unresolvedFault({ accounts }: Ledger) {
  const having = (outcome: string) =>
    accounts.find((account) => account.fault.kind !== 'stimulus' && account.standing().outcome === outcome);
  return (having('failed') ?? having('open') ?? having('pending'))?.fault;
}

/**
 * The lines of a spec around `place`, which is "file:line". A spec may hold a password, so a string is shown only if the
 * report has it already, in `published`. For example, the name in `secret('csr-signer')` is in a step's title.
 */
export function sourceAround(file: string, place: string | undefined, published: string): Failure['source'] {
  const name = shortPathOf(file);
  if (!place?.startsWith(`${name}:`)) return undefined;
  const line = Number(place.slice(name.length + 1));
  const masked = readFileSync(file, 'utf8').replace(COMMENT_OR_STRING, (text) => {
    const lineBreaks = text.replace(/[^\n]/g, '');
    if (text.startsWith('/')) return lineBreaks;
    return published.includes(text.slice(1, -1)) ? text : `${text[0]}…${lineBreaks}${text[0]}`;
  });
  const firstLine = Math.max(1, line - LINES_AROUND);
  return { file: name, line, firstLine, lines: masked.split(/\r?\n/).slice(firstLine - 1, line + LINES_AROUND) };
}

/** The object that did not recover, before the fault and now, as redacted YAML. */
export function objectBeforeAndAfter(name: string, state: ScenarioState, scrubber: Scrubber): Failure['object'] {
  const ref = state.disturbed().find((each) => describeRef(each) === name);
  const asYaml = (object: KubeObject | undefined) => {
    if (!object) return undefined;
    const { metadata, ...rest } = redact(object, scrubber);
    const shown = { ...rest, metadata: { ...metadata, managedFields: undefined } };
    return scrubber.scrub(dump(shown, { skipInvalid: true, sortKeys: true })).slice(0, MOST_CHARACTERS);
  };
  return ref && { name, before: asYaml(state.original(ref)), after: asYaml(state.now.get(ref)) };
}
