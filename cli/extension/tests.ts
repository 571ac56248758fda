import { plain } from '../../core/base/text.js';
import { tagsOf, type Definition } from '../../core/engine/definition.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { deadlinesFor, resolveDuration } from '../../core/openshift/deadlines.js';
import { KNOWN_OPERATORS } from '../../core/openshift/operators/overrides.js';
import { loadCatalog } from '../run/catalog.js';
import { profilesOf, withInstances } from '../run/choice.js';
import { openTarget } from '../run/target.js';
import type { Config } from '../run/config.js';
import { TEST_SOURCE } from './info.js';
import type { ExtensionSettings } from './settings.js';

/** A release has about 35. */
const MOST_OPERATORS = 40;

/** The built-in scenarios, and those of the config's folders. */
export function loadScenarios({ config, irreversible }: ExtensionSettings): Promise<Definition[]> {
  return loadCatalog(config.scenarios, true, { files: [], flags: { irreversible } });
}

/**
 * The tests for the cluster of `$KUBECONFIG`. If no cluster answers, each generic scenario is one test that covers all
 * operators, so that a moment's outage cannot take those tests out of a job.
 */
export async function listTests(settings: ExtensionSettings, signal: AbortSignal): Promise<Definition[]> {
  // Nothing but --allow-node-faults consents to a node fault, and openshift-tests passes no flags.
  const catalog = (await loadScenarios(settings)).filter(({ labOnly, nodeFaults }) => !labOnly && !nodeFaults);
  if (!process.env.KUBECONFIG) return catalog;
  try {
    const target = await openTarget({ operators: settings.config.operators }, new Scrubber(), signal);
    return withInstances(catalog, await profilesOf(target).finally(() => target.close()));
  } catch {
    return catalog;
  }
}

/** The id of the scenario in a test's name. An id serves as a name too. */
export function idIn(name: string): string {
  return /\[ocp-recovery\] (\S+): /.exec(name)?.[1] ?? name;
}

/** Longer than the scenario's own limit, so that it ends with a verdict and a cleanup before it is interrupted. */
function timeoutOf({ limit, expected, instanceFor }: Definition, config: Config): string {
  const deadlines = deadlinesFor('cluster', config.deadlines);
  const others = instanceFor ? MOST_OPERATORS * resolveDuration(expected, deadlines) : 0;
  return `${Math.ceil((resolveDuration(limit, deadlines) + deadlines.preflight + others) / 60_000)}m`;
}

/**
 * openshift-tests reads the tags in a name: it runs a [Serial] test alone, keeps a [Disruptive] one out of the
 * conformance suites, and lets [Timeout:…] replace the suite's timeout. Sippy joins a test's history on the whole name.
 */
export function testNameOf(definition: Definition, config: Config): string {
  const { id, title, readOnly } = definition;
  const owner = config.junit?.jiraComponent ? `[Jira:"${config.junit.jiraComponent}"] ` : '';
  const tags = `[Serial]${readOnly ? '' : '[Disruptive]'}[Timeout:${timeoutOf(definition, config)}]`;
  return plain(`${owner}[ocp-recovery] ${id}: ${title} ${tags}`).replace(/\s+/g, ' ');
}

/** A hosted control plane, whose topology is `External`, runs its operators outside the cluster. */
export function appliesToTopology(definition: Definition, topology: string | undefined): boolean {
  const tags = tagsOf(definition);
  return topology !== 'External' || !KNOWN_OPERATORS.some(({ name }) => tags.includes(name));
}

/** One line of `list`. */
export function describeTest(definition: Definition, { config, lifecycle }: ExtensionSettings) {
  const labels = [`suite:${definition.suite ?? 'bugs'}`, ...tagsOf(definition)];
  return {
    name: testNameOf(definition, config),
    labels: Object.fromEntries(labels.map((label) => [label, {}])),
    resources: { isolation: {}, timeout: timeoutOf(definition, config) },
    source: TEST_SOURCE,
    lifecycle,
  };
}
