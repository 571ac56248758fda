import { InputError } from '../../core/base/errors.js';
import { count } from '../../core/base/text.js';
import { readPath } from '../../core/history/read-path.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { describeRef } from '../../core/kube/resources.js';
import { OperatorIndex } from '../../core/openshift/operators/operator-index.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { interruption } from '../run/signals.js';
import type { TargetOptions } from '../run/target.js';
import type { Terminal } from '../run/terminal.js';

async function onCluster(options: TargetOptions): Promise<Operator[]> {
  const { openTarget } = await import('../run/target.js');
  const target = await openTarget(options, new Scrubber(), interruption());
  await target.close();
  return target.operators.found.filter(({ source }) => source !== 'assumed');
}

async function inPath(path: string, options: TargetOptions): Promise<{ found: Operator[]; unreadable: string[] }> {
  const indexes: Operator[][] = [];
  const { unreadable } = await readPath(
    path,
    ({ operators }) => {
      // A recording without an index is judged by the built-in operators.
      indexes.push(operators?.filter(({ source }) => source !== 'assumed') ?? new OperatorIndex().all);
      return () => undefined;
    },
    new Scrubber(),
    options.operators,
  );
  if (indexes.length > 1) throw new InputError(`${path} holds ${indexes.length} clusters. Give the folder of one.`);
  return { found: indexes[0] ?? [], unreadable };
}

function entryOf({ name, source, namespaces, home, namespace, deployment, config, lock, revisions }: Operator) {
  return {
    name,
    source,
    namespaces,
    operandNamespace: namespace ?? null,
    deployment: home && deployment ? { namespace: home, name: deployment } : null,
    config: config
      ? {
          apiVersion: config.resource.apiVersion,
          kind: config.resource.kind,
          namespace: config.namespace,
          name: config.name,
        }
      : null,
    lock: home && lock ? { namespace: home, name: lock } : null,
    revisions,
  };
}

function describe({ name, source, namespaces, home, deployment, config, lock, revisions }: Operator): string {
  const facts = [
    ['Deployment', deployment ? `${home}/${deployment}` : 'not found'],
    ['namespaces', namespaces.join(', ') || 'none'],
    ['config', config && `${describeRef(config)}${revisions ? ', with revisions' : ''}`],
    ['lock', lock],
  ];
  const lines = facts.flatMap(([label = '', value]) => (value ? `  ${label.padEnd(11)} ${value}` : []));
  return [source === 'ClusterOperator' ? name : `${name} (${source})`, ...lines].join('\n');
}

/** Prints the index of a live cluster, or that of a dump or a recording. */
export async function operators(
  path: string | undefined,
  options: TargetOptions & { json?: boolean },
  terminal: Terminal,
): Promise<number> {
  const { found, unreadable } =
    path === undefined ? { found: await onCluster(options), unreadable: [] } : await inPath(path, options);
  // The cluster-version operator is the same in every cluster, and not one of those that it lists.
  const listed = found.filter(({ source }) => source !== 'ClusterVersion');
  if (options.json) terminal.say(JSON.stringify(listed.map(entryOf), null, 2));
  else {
    for (const operator of listed) terminal.say(describe(operator));
    const more =
      listed.length < found.length ? ' The cluster-version operator can be named too, as "cluster-version".' : '';
    terminal.say(`${listed.length > 0 ? '\n' : ''}${count(listed.length, 'operator')}.${more}`);
  }
  if (unreadable.length > 0) throw new InputError(unreadable.join('\n'));
  return 0;
}
