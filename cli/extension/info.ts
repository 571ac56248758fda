import { existsSync, readFileSync } from 'node:fs';
import { VERSION } from '../../core/base/version.js';
import { deadlinesFor } from '../../core/openshift/deadlines.js';

const COMPONENT = { product: 'openshift', type: 'external', name: 'ocp-recovery' };

/** How a test names the extension that it comes from. */
export const TEST_SOURCE = `${COMPONENT.product}:${COMPONENT.type}:${COMPONENT.name}`;

/** Only the packed extension has this file. scripts/extension/build.js writes it. */
const BUILD_FILE = new URL('build.json', import.meta.url);
const UNPACKED_BUILD = { commit: `v${VERSION}`, build_date: 'unknown', git_tree_state: 'unknown' };

/** openshift-tests selects a suite's tests from those of all extensions, with an expression in CEL. */
const hasLabel = (label: string) => `labels.exists(label, label == "${label}")`;
const REVERSIBLE = `!${hasLabel('irreversible')}`;

function describeSuite(name: string, description: string, conditions: string[], parents: string[] = []) {
  return {
    name: `${COMPONENT.name}/${name}`,
    description,
    parents,
    qualifiers: [[`source == "${TEST_SOURCE}"`, ...conditions].join(' && ')],
    parallelism: 1,
    clusterStability: 'Disruptive',
    // In nanoseconds. The [Timeout:…] in a test's name takes its place.
    testTimeout: deadlinesFor('cluster').scenario * 1e6,
  };
}

/**
 * The answer to `info`. The irreversible scenarios are a suite apart, because openshift-tests shuffles a suite's tests,
 * and what those leave changed could spoil the others.
 */
export function describeExtension() {
  return {
    apiVersion: 'v1.1',
    source: existsSync(BUILD_FILE) ? (JSON.parse(readFileSync(BUILD_FILE, 'utf8')) as unknown) : UNPACKED_BUILD,
    component: COMPONENT,
    suites: [
      describeSuite(
        'bugs',
        'The reversible QA steps of documented control-plane bugs.',
        [hasLabel('suite:bugs'), REVERSIBLE],
        ['openshift/disruptive-longrunning'],
      ),
      describeSuite('operators', 'The reversible conformance tests of every operator.', [
        hasLabel('suite:operators'),
        REVERSIBLE,
      ]),
      describeSuite('all', 'Every reversible scenario.', [REVERSIBLE]),
      describeSuite('irreversible', 'The scenarios that change the cluster for good.', [hasLabel('irreversible')]),
    ],
    images: [],
  };
}
