import { load } from 'js-yaml';
import { JSONParse, JSONStringify } from 'json-with-bigint';
import { InputError } from '../base/errors.js';
import { isTree } from '../base/tree.js';
import type { DeleteOptions } from '../faults/action.js';
import { queryOf, type ApiRequest } from './request.js';

export interface Deletion {
  options: DeleteOptions;
  isDryRun: boolean;
  preconditions: { uid?: string | undefined; resourceVersion?: string | undefined };
}

/** DeleteOptions as a client sends them. */
interface WireOptions extends DeleteOptions {
  preconditions?: Deletion['preconditions'];
  orphanDependents?: boolean;
  dryRun?: string[];
}

type ProtobufField = Buffer | number | undefined;

/** The fields of one protobuf message, by their numbers. */
function fieldsOf(message: ProtobufField): ProtobufField[] {
  const bytes = Buffer.isBuffer(message) ? message : Buffer.alloc(0);
  const fields: ProtobufField[] = [];
  let at = 0;
  const varint = () => {
    let value = 0n;
    for (let shift = 0n, byte = 0x80; byte & 0x80; shift += 7n)
      value |= BigInt((byte = bytes.readUInt8(at++)) & 0x7f) << shift;
    return Number(BigInt.asIntN(64, value));
  };
  while (at < bytes.length) {
    const [tag, value] = [varint(), varint()];
    if ((tag & 7) === 0) fields[tag >> 3] = value;
    else if ((tag & 7) === 2 && value >= 0) fields[tag >> 3] = bytes.subarray(at, (at += value));
    else throw new InputError('Its options are not valid protobuf.');
  }
  return fields;
}

/** Clients send built-in kinds as protobuf. For any other write, the server's dry run does the decoding. */
function protobufOptions(body: Uint8Array, isEviction: boolean): WireOptions {
  // After four magic bytes comes an envelope, whose second field is the object. An Eviction's second is its options.
  const object = fieldsOf(Buffer.from(body).subarray(4))[2];
  const [, grace, preconditions, orphans, policy, dryRun] = fieldsOf(isEviction ? fieldsOf(object)[2] : object);
  const [, uid, resourceVersion] = fieldsOf(preconditions);
  return {
    gracePeriodSeconds: typeof grace === 'number' ? grace : undefined,
    propagationPolicy: policy?.toString(),
    preconditions: { uid: uid?.toString(), resourceVersion: resourceVersion?.toString() },
    orphanDependents: orphans === 1,
    dryRun: dryRun === undefined ? [] : [dryRun.toString()],
  };
}

export type BodyMetadata = Partial<Record<'name' | 'generateName' | 'resourceVersion', string>>;

/** The metadata of the object in a request or reply. A body that holds no object, such as a JSON patch, has none. */
export function metadataIn(body: Uint8Array): BodyMetadata {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  try {
    if (bytes.toString('latin1', 0, 4) !== 'k8s\0')
      return (JSON.parse(bytes.toString()) as { metadata?: BodyMetadata }).metadata ?? {};
    const [, name, generateName, , , , resourceVersion] = fieldsOf(fieldsOf(fieldsOf(bytes.subarray(4))[2])[1]);
    return {
      name: name?.toString(),
      generateName: generateName?.toString(),
      resourceVersion: resourceVersion?.toString(),
    };
  } catch {
    return {};
  }
}

function protobufField(number: number, content: Uint8Array): Buffer {
  const head = [(number << 3) | 2];
  let rest = content.length;
  for (; rest >= 0x80; rest >>>= 7) head.push((rest & 0x7f) | 0x80);
  return Buffer.concat([Buffer.from([...head, rest]), content]);
}

/** The request with this name in its object's metadata, unless it names the object already. */
export function withName(request: ApiRequest, name: string): ApiRequest {
  if (metadataIn(request.body).name) return request;
  if (!isProtobuf(request)) {
    // A body that is not JSON is YAML, or the dry run would have failed.
    const object = (jsonOf(request) ?? load(Buffer.from(request.body).toString())) as { metadata?: object };
    const body = Buffer.from(JSONStringify({ ...object, metadata: { ...object.metadata, name } }));
    return { ...request, body, headers: { ...request.headers, 'content-type': 'application/json' } };
  }
  // Protobuf merges a message that comes twice, and of plain fields takes the last.
  const object = fieldsOf(Buffer.from(request.body).subarray(4))[2] as Buffer;
  const named = Buffer.concat([object, protobufField(1, protobufField(1, Buffer.from(name)))]);
  return { ...request, body: Buffer.concat([request.body, protobufField(2, named)]) };
}

export function isProtobuf({ headers }: ApiRequest): boolean {
  return headers['content-type']?.includes('protobuf') ?? false;
}

/** Undefined for a body that is not JSON. */
export function jsonOf({ body }: ApiRequest): unknown {
  try {
    return JSONParse(Buffer.from(body).toString());
  } catch {
    return undefined;
  }
}

function optionsIn(request: ApiRequest, isEviction: boolean): WireOptions {
  if (request.body.length === 0) return {};
  if (isProtobuf(request)) return protobufOptions(request.body, isEviction);
  const json = jsonOf(request);
  if (!isTree(json)) throw new InputError('Its options are neither JSON nor protobuf.');
  return (isEviction ? json.deleteOptions : json) ?? {};
}

/** A deletion has its options in the body or in the query. The server ignores the query's dryRun if there is a body. */
export function deletionOf(request: ApiRequest, isEviction: boolean): Deletion {
  const query = queryOf(request);
  const given = optionsIn(request, isEviction);
  const grace = given.gracePeriodSeconds ?? query.get('gracePeriodSeconds') ?? undefined;
  const orphans = given.orphanDependents === true || query.get('orphanDependents') === 'true';
  return {
    options: {
      gracePeriodSeconds: grace === undefined ? undefined : Number(grace),
      propagationPolicy: orphans ? 'Orphan' : (given.propagationPolicy ?? query.get('propagationPolicy') ?? undefined),
    },
    isDryRun: Boolean(given.dryRun?.length) || query.has('dryRun'),
    preconditions: given.preconditions ?? {},
  };
}
