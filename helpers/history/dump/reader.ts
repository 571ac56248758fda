import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../../base/errors.js';
import { splitStamp } from '../../kube/log.js';
import { groupOf } from '../../kube/resources.js';
import type { KubeEvent, KubeObject, Secret } from '../../kube/types.js';
import { isOperatorGroup, knownResource, operatorIn } from '../../openshift/operators/known.js';
import type { WithConditions } from '../../openshift/resources.js';
import { objectsIn } from './documents.js';
import type { DumpFile } from './files.js';
import { roleOf, type Role } from './layout.js';
import { RECORDING_FORMAT, type Entry } from '../entries.js';
import { LIMITS, MIB } from '../limits.js';
import { eachLine } from '../lines.js';
import type { Consumer } from '../recording/reader.js';
import { redact } from '../redact.js';
import type { Scrubber } from '../scrubber.js';

/** `oc` replaces a Secret's value by its length, so an empty one looks filled. */
const ELIDED_EMPTY = Buffer.from('0 bytes long').toString('base64');
const GO_TIME = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)\S* ([+-]\d\d)(\d\d)/m;

function contentOf(file: DumpFile): Readable {
  return file.path.endsWith('.gz') ? pipeline(file.open(), createGunzip(), () => undefined) : file.open();
}

async function bytesOf(file: DumpFile): Promise<Buffer> {
  const tooLarge = new InputError(`${file.name}: larger than the limit of ${LIMITS.file / MIB} MiB.`);
  if (file.size > LIMITS.file) throw tooLarge;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of contentOf(file) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > LIMITS.file) throw tooLarge;
      chunks.push(chunk);
    }
  } catch (error) {
    if (error === tooLarge) throw error;
    const line = Buffer.concat(chunks).toString().split('\n').length;
    throw new InputError(`${file.name}, line ${line}: truncated or unreadable (${messageOf(error)}).`);
  }
  return Buffer.concat(chunks);
}

/** Turns a dump into a history: each object as found, each log line, and one tick at the time of the dump. */
class DumpReader {
  found = 0;
  private gatheredAt = Infinity;
  private latestSeen = 0;

  constructor(
    private readonly observe: (entry: Entry) => void,
    private readonly scrubber: Scrubber,
  ) {}

  async read(file: DumpFile, role: Role): Promise<void> {
    if (role.is === 'log') return eachLine(file.name, contentOf(file), (line) => this.readLine(line, role));
    const bytes = await bytesOf(file);
    if (role.is === 'timestamp') return this.readTimestamp(bytes.toString());
    for (const object of objectsIn(file.name, bytes, !role.loose)) {
      try {
        this.readObject(object);
      } catch (error) {
        throw new InputError(
          `${file.name}: ${object.kind} ${object.metadata.name} is malformed (${messageOf(error)}).`,
        );
      }
    }
  }

  /** A gather takes minutes. Its start is the one time by which no object's age is overstated. */
  finish(): void {
    const tick = Number.isFinite(this.gatheredAt) ? this.gatheredAt : this.latestSeen;
    this.observe({ t: tick, tick });
  }

  private readTimestamp(text: string): void {
    const [, day, time, hours, minutes] = GO_TIME.exec(text) ?? [];
    const at = Date.parse(`${day}T${time}${hours}:${minutes}`);
    if (at < this.gatheredAt) this.gatheredAt = at;
  }

  private readLine(line: string, { namespace, pod, container }: Role & { is: 'log' }): void {
    const { at, text } = splitStamp(line) ?? { text: line };
    this.found++;
    this.observe({ t: 0, log: text, at: at ?? NaN, from: container, namespace, pod });
  }

  private readObject(object: KubeObject): void {
    const { apiVersion = '', kind = '', metadata } = object;
    this.found++;
    const { lastTimestamp, status } = object as KubeEvent & WithConditions;
    const conditions = Array.isArray(status?.conditions) ? status.conditions : [];
    for (const stamp of [
      metadata.creationTimestamp,
      lastTimestamp,
      ...conditions.map((each) => each.lastTransitionTime),
    ]) {
      this.latestSeen = Math.max(this.latestSeen, Date.parse(stamp ?? '') || 0);
    }
    const otherOperator = isOperatorGroup(apiVersion) ? `${kind.toLowerCase()}s.${groupOf(apiVersion)}` : undefined;
    const resource = knownResource(apiVersion, kind)?.id ?? otherOperator;
    if (!resource || (metadata.namespace && !operatorIn(metadata.namespace))) return;
    const values = kind === 'Secret' ? ((object as Secret).data ?? {}) : {};
    for (const key of Object.keys(values)) if (values[key] === ELIDED_EMPTY) values[key] = '';
    this.observe({ t: 0, resource, type: 'ADDED', initial: true, object: redact(object, this.scrubber) });
  }
}

export async function readDump(
  name: string,
  files: AsyncIterable<DumpFile> | DumpFile[],
  consumer: Consumer,
  scrubber: Scrubber,
): Promise<void> {
  const header = { t: 0, startedAt: new Date(0).toISOString(), format: RECORDING_FORMAT, snapshot: true } as const;
  const reader = new DumpReader(consumer(header), scrubber);
  let seen = 0;
  let isTree = false;
  // Beside a must-gather's tree lie other tools' files, which need not parse. An archive shows only later which it is.
  let looseError: InputError | undefined;
  for await (const file of files) {
    if (++seen > LIMITS.files) throw new InputError(`${name}: more than the limit of ${LIMITS.files} files.`);
    const role = roleOf(file.path);
    if (!role) continue;
    const isLoose = role.is === 'objects' && role.loose;
    isTree ||= role.is === 'objects' && !role.loose;
    try {
      await reader.read(file, role);
    } catch (error) {
      if (!isLoose || !(error instanceof InputError) || error.message.includes('the limit')) throw error;
      looseError ??= error;
    }
  }
  if (looseError && !isTree) throw looseError;
  if (reader.found === 0)
    throw new InputError(
      `${name} holds no Kubernetes objects. Give a must-gather, an "oc adm inspect" tree, YAML or JSON lists, or a recording.`,
    );
  reader.finish();
}
