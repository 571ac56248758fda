import { CHECKS } from '../../core/checks/all.js';
import { Judge } from '../../core/checks/judge.js';
import { migrationOf } from '../../core/history/recording/reader.js';

export const STARTED_AT = Date.parse('2026-01-01T00:00:00Z');
export const KCM = 'openshift-kube-controller-manager';
export const KAS = 'openshift-kube-apiserver';
export const SECOND = 1000;
export const MINUTE = 60_000;

/** An entry for an object. At time zero it is the state in which it was found. */
export function seen(t, resource, path, { metadata, ...content } = {}, extra = {}) {
  const [name, namespace] = path.split('/').reverse();
  const object = { metadata: { name, namespace, uid: path, ...metadata }, ...content };
  return { t, resource, type: t === 0 ? 'ADDED' : 'MODIFIED', object, ...(t === 0 && { initial: true }), ...extra };
}

export const ago = (ms) => new Date(STARTED_AT - ms).toISOString();

export const tick = (t) => ({ t, tick: t });

export function nodes(t, resource, latest, ...revisions) {
  const nodeStatuses = revisions.map((each, index) => {
    const [currentRevision, targetRevision] = [each].flat();
    return { nodeName: `node-${index}`, currentRevision, targetRevision };
  });
  return seen(t, resource, 'cluster', { status: { latestAvailableRevision: latest, nodeStatuses } });
}

export function updateLine(name = 'csr-signer', namespace = KCM) {
  return `I0101 00:00:00.000000 1 event.go:278] Event(v1.ObjectReference{Kind:"Deployment", Namespace:"${KCM}-operator"}): type: 'Normal' reason: 'SecretUpdated' Updated Secret/${name} -n ${namespace} because it changed`;
}

/** The findings by check, and the warnings. */
export function judge(entries, header = {}) {
  const whole = { t: 0, startedAt: new Date(STARTED_AT).toISOString(), format: 1, ...header };
  const running = new Judge(whole, CHECKS);
  for (const entry of entries.flatMap(migrationOf(whole) ?? ((entry) => entry))) running.observe(entry);
  const { findings, warnings } = running.finish();
  return { ...Object.fromEntries(findings.map((finding) => [finding.check, finding])), warnings };
}
