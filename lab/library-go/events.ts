import { randomBytes } from 'node:crypto';
import { messageOf } from '../../core/base/errors.js';
import { ignoring } from '../../core/kube/errors.js';
import { deployments, events } from '../../core/kube/resources.js';
import type { KubeEvent } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { debug } from '../api/loop.js';
import { timestamp } from '../api/values.js';
import type { ContainerLog } from '../node/container-log.js';
import type { Deployed } from './component.js';

/** library-go's spam filter in 4.20. */
const BURST = 60;
const PER_SECOND = 1;
/** How many distinct Events are remembered for folding. */
const MEMORY = 500;

/** The Events of one controller. Each is logged; those that pass the spam filter reach the API, repeats folded. */
export class EventRecorder {
  private readonly sent = new Map<string, KubeEvent>();
  private queue: Promise<unknown> = Promise.resolve();
  private allowance = BURST;
  private refilled = Date.now();

  constructor(
    private readonly cluster: LabApi,
    private readonly owner: Deployed,
    private readonly component: string,
    private readonly log: ContainerLog,
  ) {}

  record(reason: string, message: string, type: 'Normal' | 'Warning' = 'Normal'): void {
    const { namespace, name, uid } = this.subject;
    const reference = `Kind:"Deployment", Namespace:"${namespace}", Name:"${name}", UID:"${uid}", APIVersion:"apps/v1", ResourceVersion:"", FieldPath:""`;
    const line = `Event(v1.ObjectReference{${reference}}): type: '${type}' reason: '${reason}' ${message}`;
    this.log.klog('I', 'event.go:377', line);
    if (this.admits()) this.enqueue({ type, reason, message }, 1);
  }

  /** As after minutes of looping: one Event stands at `count`, and the filter lets nothing more through. */
  exhaust(reason: string, message: string, count: number): void {
    this.allowance = -Infinity;
    this.enqueue({ type: 'Normal', reason, message }, count);
  }

  private get subject() {
    const { namespace, deployment: name } = this.owner;
    const uid = this.cluster.get({ resource: deployments, namespace, name })?.metadata.uid;
    return { apiVersion: 'apps/v1', kind: 'Deployment', namespace, name, uid };
  }

  private admits(): boolean {
    const now = Date.now();
    this.allowance = Math.min(BURST, this.allowance + ((now - this.refilled) / 1000) * PER_SECOND);
    this.refilled = now;
    if (this.allowance < 1) return false;
    this.allowance--;
    return true;
  }

  private enqueue(content: Omit<KubeEvent, 'metadata'>, count: number): void {
    this.queue = this.queue
      .then(() => this.send(content, count))
      .catch((error) => debug('an Event was lost: %s', messageOf(error)));
  }

  private async send(content: Omit<KubeEvent, 'metadata'>, count: number): Promise<void> {
    const key = JSON.stringify(content);
    const now = timestamp();
    const earlier = this.sent.get(key);
    const repeat = earlier && { ...earlier, count: (earlier.count ?? 0) + count, lastTimestamp: now };
    const folded = repeat && (await this.cluster.replace(events, repeat).catch(ignoring(404, 409)));
    const involvedObject = this.subject;
    const { namespace, name } = involvedObject;
    const fresh = {
      ...content,
      metadata: { namespace, name: `${name}.${randomBytes(8).toString('hex')}` },
      involvedObject,
      source: { component: this.component },
      count,
      firstTimestamp: now,
      lastTimestamp: now,
    };
    this.sent.set(key, folded ?? (await this.cluster.create(events, fresh)));
    const [oldest = ''] = this.sent.keys();
    if (this.sent.size > MEMORY) this.sent.delete(oldest);
  }
}
