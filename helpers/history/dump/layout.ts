import { operatorIn } from '../../openshift/operators/known.js';

/** What a file of a dump is to the checks. */
export type Role =
  /** `loose`: it lies outside a must-gather's tree, and may be any YAML or JSON. */
  | { is: 'objects'; loose: boolean }
  | { is: 'log'; namespace: string; pod: string; container: string }
  | { is: 'timestamp' };

const DOCUMENT = /\.(ya?ml|json)(\.gz)?$/i;
const CLUSTER_SCOPED =
  /^(config\.openshift\.io\/(clusteroperators|clusterversions|infrastructures)[./]|operator\.openshift\.io\/)/;
const NAMESPACED = /^(core\/(secrets|configmaps|pods|events)[./]|apps\/deployments[./]|pods\/[^/]+\/[^/]+$)/;
const LOG = /^pods\/([^/]+)\/([^/]+)\/[^/]+\/logs\/(?:current\.log|previous\.log|rotated\/[^/]+)$/;
/** A folder of loose lists may come wrapped in a folder or two. */
const DEEPEST_LOOSE = 3;

/** Undefined for the many files that no check needs. The folders above a must-gather's tree vary, and may be absent. */
export function roleOf(path: string): Role | undefined {
  const parts = path.split('/');
  const file = parts.at(-1) ?? '';
  // macOS packs a "._" file of attributes beside each real one.
  if (file.startsWith('.')) return undefined;
  const root = parts.findIndex((part) => part === 'cluster-scoped-resources' || part === 'namespaces');
  if (root === -1) {
    if (file === 'timestamp') return { is: 'timestamp' };
    return DOCUMENT.test(file) && parts.length <= DEEPEST_LOOSE ? { is: 'objects', loose: true } : undefined;
  }
  const objects = DOCUMENT.test(file) ? ({ is: 'objects', loose: false } as const) : undefined;
  if (parts[root] !== 'namespaces') return CLUSTER_SCOPED.test(parts.slice(root + 1).join('/')) ? objects : undefined;

  const namespace = parts[root + 1] ?? '';
  const rest = parts.slice(root + 2).join('/');
  const operator = operatorIn(namespace);
  if (!operator) return undefined;
  if (NAMESPACED.test(rest)) return objects;
  const [, pod, container] = LOG.exec(rest) ?? [];
  if (pod === undefined || container === undefined) return undefined;
  // An operand's own log is large, and only its last words before a crash are of use.
  const wanted = namespace === operator.home || container.endsWith('-controller') || file === 'previous.log';
  return wanted ? { is: 'log', namespace, pod, container } : undefined;
}
