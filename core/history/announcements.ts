import { describeObject } from '../kube/resources.js';

/** What an operator says of its own doings: an Event, or the same words in its log. */
export interface Announcement {
  reason: string;
  message: string;
}

const IN_LOG = /type: '\w+' reason: '(\w+)' (.*)/;
/** Newer klog builds print the same Event as key-value pairs. */
const IN_STRUCTURED_LOG = /"Event occurred".* reason="(\w+)" message="(.*)"/;

/** As library-go words it: "Created Role.rbac.authorization.k8s.io/name -n namespace because it was missing". */
const WRITE = /^(Created|Updated) (\w+)[\w.-]*\/([^\s:]\S*?)(?: -n ([a-z0-9-]+))?(?::?$|:?\s|:\\n)/;

/** The write that a message tells of. Its object is "Kind namespace/name". */
export function announcedWrite(message: string): { verb: string; object: string } | undefined {
  const [, verb, kind = '', name = '', namespace] = WRITE.exec(message) ?? [];
  return verb === undefined ? undefined : { verb, object: describeObject({ kind, namespace, name }) };
}

/** Operators log every Event, including those that the spam filter then keeps from the API. */
export function announcementIn(logLine: string): Announcement | undefined {
  const [, reason, message] = IN_LOG.exec(logLine) ?? IN_STRUCTURED_LOG.exec(logLine) ?? [];
  return reason === undefined || message === undefined ? undefined : { reason, message };
}

const STATUS_OF = /Status for clusteroperator\/(\S+) changed/;
const TURNED_BAD = /\b(?:(Degraded|Progressing) changed from \w+ to (True)|(Available) changed from \w+ to (False))\b/g;

/** The conditions that an OperatorStatusChanged message says have left their steady state, such as "Degraded=True". */
export function statusChangesIn(message: string): { operator: string; state: string }[] {
  const [, operator] = STATUS_OF.exec(message) ?? [];
  if (operator === undefined) return [];
  return [...message.matchAll(TURNED_BAD)].map(([, ...parts]) => ({
    operator,
    state: parts.filter(Boolean).join('='),
  }));
}
