import { describeObject } from '../kube/resources.js';

// Operators that are not built on library-go log their writes in words of their own, through zap, logrus or klog.

const KINDS = [
  'ClusterRoleBinding',
  'ClusterRole',
  'ConfigMap',
  'CronJob',
  'DaemonSet',
  'Deployment',
  'NetworkPolicy',
  'PodDisruptionBudget',
  'PrometheusRule',
  'RoleBinding',
  'Role',
  'Route',
  'Secret',
  'ServiceAccount',
  'ServiceMonitor',
  'Service',
  'StatefulSet',
];
const KIND = `(?<kind>${KINDS.map((kind) => kind.replace(/\B[A-Z]/g, ' ?$&')).join('|')})`;
const NAME = '[a-z0-9][a-z0-9.-]*[a-z0-9]';
const QUOTE = '\\\\?["\']?';
const PATH = `(?<namespace>${NAME})/(?<name>${NAME})`;
/** A message begins after a quote, a tab, or the header of klog or of Go's own logger. */
const START = '(?:^|["\\t]|[\\]:\\d] )(?:successfully )?';

const FORMS = [
  // updated dns daemonset openshift-dns/dns-default; "Updated deployment" deployment="a/b"
  `${START}updat(?:ed|ing) (?:[\\w-]+ ){0,2}?${KIND}(?::? |" \\w+=)${QUOTE}${PATH}`,
  // updated router deployment {"namespace": "a", "name": "b"}
  `${START}updat(?:ed|ing) (?:[\\w-]+ ){0,2}?${KIND}(?:["\\t]| [{]| \\w+=)`,
  // Deployment a/b updated
  `${START}${KIND} ${QUOTE}${PATH}${QUOTE} (?:was |has been |successfully )?updated\\b(?!,)`,
  // object *v1.Deployment, Namespace=a, Name=b updated: changed:spec…
  `\\*\\w+\\.${KIND}, Namespace=(?<namespace>${NAME}), Name=(?<name>${NAME}) updated: \\S`,
].map((form) => new RegExp(form, 'i'));

/** The last is the message's own. A logger's fields, which come first, name what is being reconciled. */
function fieldIn(line: string, key: string): string | undefined {
  const field = new RegExp(`[\\s{,."]${key}"?(?:=|: ?)"?(${NAME})`, 'gi');
  return [...line.replace(/"?diff"?[=:].*/, '').matchAll(field)].at(-1)?.[1];
}

/** The object that a log line says was updated, as "Kind namespace/name". */
export function loggedUpdate(line: string): string | undefined {
  for (const form of FORMS) {
    const found = form.exec(line)?.groups;
    if (!found) continue;
    const kind = KINDS.find((each) => each.toLowerCase() === found.kind?.replaceAll(' ', '').toLowerCase());
    const { namespace = fieldIn(line, 'namespace'), name = fieldIn(line, 'name') } = found;
    return kind && name && describeObject({ kind, namespace, name });
  }
  return undefined;
}
