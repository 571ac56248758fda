import type { Action } from '../disrupt/action.js';
import type { Ref } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Case } from './cases.js';
import { lawOf, SETTLES } from './laws.js';

const literal = (value: unknown) => JSON.stringify(value);

function handle({ resource: { apiVersion, kind }, namespace, name }: Ref): string {
  const fields = Object.entries({ apiVersion, kind, namespace, name }).filter(([, value]) => value);
  return `cluster.object({ ${fields.map(([key, value]) => `${key}: ${literal(value)}`).join(', ')} })`;
}

function write(action: Action, subject: string): string {
  if (action.verb !== 'patch') return `await disrupt.delete(${subject});`;
  const verb = action.hold ? 'hold' : action.subresource ? 'patchStatus' : 'patch';
  return `await disrupt.${verb}(${subject}, ${literal(action.patch)});`;
}

/** Only a static pod has the same name in the next run. */
function lasts({ ref }: Action, { staticPods }: Operator): boolean {
  return ref.resource.kind === 'Pod' ? staticPods : ref.resource.kind !== 'ConfigMap';
}

function expectations({ action, target, hold }: Case, check: string): string[] {
  const law = lawOf(check);
  const healed = `await expect(object).${action.verb === 'delete' ? 'toBeRecreated' : 'toBeRestored'}();`;
  const undone = ['await disrupt.undo(object);', 'await expect(operator).toSettle();'];
  if (hold && law !== 'no-panic' && law !== 'goes-quiet')
    return [
      'await expect(operator).toTurnDegraded();',
      'await disrupt.undo(object);',
      'await expect(operator).toClearDegraded();',
    ];
  if (law === 'heals-or-says-so') return [healed];
  if (law === 'contains') {
    const kept = target.feeds
      .filter(({ object }) => 'data' in object)
      .map(({ ref }) => `await expect(${handle(ref)}).toChangeAtMost(0);`);
    return target.role === 'input'
      ? [...kept, ...undone]
      : [healed, 'await expect(operator).toSettle();', "await expect(cluster).toKeep('contains');"];
  }
  const kept = `await expect(cluster).toKeep(${literal(check === SETTLES ? 'operators-healthy' : check)});`;
  if (target.role === 'owned' && !hold) return [healed, 'await disrupt.provokeSyncs(operator);', kept];
  return [
    ...(check === SETTLES || check === 'operators-healthy' ? [] : [kept]),
    ...undone,
    'await disrupt.provokeSyncs(operator);',
    kept,
  ];
}

/** The source of a scenario that does what this case did, and expects what it did not get. */
export function specFor(
  operator: Operator,
  id: string,
  title: string,
  check: string,
  failed?: { subject: Case; nudges: Action[] },
): string {
  const steps = failed
    ? [
        `const object = ${handle(failed.subject.target.ref)};`,
        '',
        write(failed.subject.action, 'object'),
        ...failed.nudges.filter((each) => lasts(each, operator)).map((each) => write(each, handle(each.ref))),
        ...expectations(failed.subject, check),
      ]
    : ['', 'await disrupt.provokeSyncs(operator);', `await expect(cluster).toKeep(${literal(check)});`];
  const body = [`const operator = cluster.operator(${literal(operator.name)});`, ...steps];
  const options = `{ title: ${literal(title)}, disturbs: [${literal(operator.name)}] }`;
  return [
    'import { expect, scenario } from "ocp-recovery";',
    '',
    `scenario(${literal(id.replace(/[^a-z0-9]+/g, '-'))}, ${options}, async ({ cluster, disrupt }) => {`,
    ...body.map((line) => line && `  ${line}`),
    '});',
    '',
  ].join('\n');
}
