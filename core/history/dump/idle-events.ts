import type { KubeEvent, KubeObject } from '../../kube/types.js';

// Most objects in a dump are idle Events: those that no check reads. A namespace's latest still tells the time.

/** An Event of either API group, before its types have been made sure of. */
interface RawEvent extends KubeEvent {
  note?: string;
  eventTime?: string;
  deprecatedLastTimestamp?: string;
}

/** The Events that a check or discovery reads: updates, revisions, and changes of status and of leader. */
function isRelevant({ reason, message, note }: RawEvent): boolean {
  return (
    /Updated$|^LeaderElection$|^OperatorStatusChanged$/.test(String(reason)) ||
    String(message ?? note).includes('new revision')
  );
}

export function withoutIdleEvents(objects: KubeObject[]): KubeObject[] {
  const timeOf = (event: RawEvent | undefined) =>
    String(event?.lastTimestamp ?? event?.deprecatedLastTimestamp ?? event?.eventTime ?? '');
  const latest = new Map<string | undefined, RawEvent>();
  const kept: KubeObject[] = [];
  for (const object of objects) {
    if (object.kind !== 'Event' || isRelevant(object)) kept.push(object);
    else if (timeOf(object) >= timeOf(latest.get(object.metadata.namespace)))
      latest.set(object.metadata.namespace, object);
  }
  return [...kept, ...latest.values()];
}

const NEXT_ITEM = '\n- ';
/** Keys as `oc` writes them: in order, one after the other. */
const KIND_AND_TIME = /\n {2}kind: Event\n {2}lastTimestamp: ["']?(\d[\w:-]+)/;
const PLAIN_REASON = /^ {2}reason: (?!LeaderElection$|OperatorStatusChanged$)[A-Za-z]+(?<!Updated)$/m;
/** The list's end or a damaged stretch, either of which the parser has to see. */
const IRREGULAR = /\n(?! {2}|\n)|[^\n -~]/;

/** The time of a list's item, if its text leaves no doubt that it is an idle Event. */
function timeIfIdle(item: string): string | undefined {
  const isIdle = PLAIN_REASON.test(item) && !item.includes('revision') && !IRREGULAR.test(item);
  return isIdle ? KIND_AND_TIME.exec(item)?.[1] : undefined;
}

/** The YAML list of one namespace, short of most idle Events. Parsing those would be the largest cost of a must-gather. */
export function withoutIdleEventText(yaml: string): string {
  if (!KIND_AND_TIME.test(yaml)) return yaml;
  const items = yaml.split(NEXT_ITEM);
  const times = items.map(timeIfIdle);
  const latest = times.lastIndexOf(times.reduce((most = '', time = '') => (time > most ? time : most), ''));
  // The last item shows whether the file was cut.
  const isKept = (index: number) => times[index] === undefined || index === latest || index === items.length - 1;
  return items.filter((_, index) => isKept(index)).join(NEXT_ITEM);
}
