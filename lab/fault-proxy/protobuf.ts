import { existsSync } from 'node:fs';
import { join } from 'node:path';
import protobuf from 'protobufjs';
import { isProtobuf } from '../../core/gateway/bodies.js';
import { type ApiRequest, parsePath } from '../../core/gateway/request.js';
import { groupOf } from '../../core/kube/resources.js';

type Fields = Record<string, unknown>;

const MAGIC_BYTES = 4;
const ENVELOPE = 'k8s.io/apimachinery/pkg/runtime/generated.proto';

const timeOf = ({ seconds }: Fields) =>
  Number(seconds) > 0 ? new Date(Number(seconds) * 1000).toISOString().replace('.000', '') : undefined;
const embedded = (bytes: unknown): unknown =>
  bytes ? JSON.parse(Buffer.from(bytes as Uint8Array).toString()) : undefined;

/** The messages that are no object in JSON. */
const SCALARS: Record<string, ((message: Fields) => unknown) | undefined> = {
  Time: timeOf,
  IntOrString: ({ type, intVal, strVal }) => (Number(type) === 1 ? strVal : intVal),
  Quantity: ({ string }) => string,
  Duration: ({ duration }) => `${Number(duration) / 1e9}s`,
  FieldsV1: ({ Raw }) => embedded(Raw),
  RawExtension: ({ raw }) => embedded(raw),
};

function valueAsJson({ resolvedType, long, bytes }: protobuf.Field, value: unknown): unknown {
  if (resolvedType instanceof protobuf.Type) return messageAsJson(resolvedType, value as Fields);
  if (bytes) return Buffer.from(value as Uint8Array).toString('base64');
  return long ? Number(value) : value;
}

function messageAsJson(type: protobuf.Type, message: Fields): unknown {
  const asScalar = SCALARS[type.name];
  if (asScalar) return asScalar(message);
  const json: Fields = {};
  for (const field of type.fieldsArray.filter(({ name }) => Object.hasOwn(message, name))) {
    const value = message[field.name];
    const convert = (item: unknown) => valueAsJson(field, item);
    const entries = field.map || field.repeated ? Object.entries(value as object) : undefined;
    // Go sends every string in protobuf, where its JSON leaves out the empty ones. A schema may refuse those.
    if (value === '' || entries?.length === 0) continue;
    if (!entries) json[field.name] = convert(value);
    else if (field.repeated) json[field.name] = entries.map(([, item]) => convert(item));
    else json[field.name] = Object.fromEntries(entries.map(([key, item]) => [key, convert(item)]));
  }
  return json;
}

/** A client's Accept header, without protobuf. */
export function acceptingJson(accept = ''): string {
  const others = accept.split(',').filter((type) => type.trim() !== '' && !type.includes('protobuf'));
  return others.join(',') || 'application/json';
}

/**
 * OpenShift's own API servers take protobuf for kinds such as Route. In a lab those are custom resources, which take only
 * JSON. This translates an operator's requests, by the `.proto` files that its checkout vendors.
 */
export class ProtobufTranslator {
  private readonly root = new protobuf.Root();

  constructor(private readonly checkout: string) {
    this.root.resolvePath = (_importer, file) => join(checkout, 'vendor', file);
  }

  /** Throws if the checkout lacks the schema of the request's kind. */
  translate(request: ApiRequest): ApiRequest {
    const { apiVersion = '' } = parsePath(request.url) ?? {};
    if (!groupOf(apiVersion).endsWith('.openshift.io')) return request;
    const headers = { ...request.headers, accept: acceptingJson(request.headers.accept) };
    if (!isProtobuf(request) || request.body.length === 0) return { ...request, headers };
    const body = Buffer.from(JSON.stringify(this.decode(apiVersion, request.body)));
    return {
      ...request,
      body,
      headers: { ...headers, 'content-type': 'application/json', 'content-length': String(body.length) },
    };
  }

  private decode(apiVersion: string, body: Uint8Array): object {
    const folder = `github.com/openshift/api/${apiVersion.replace(/\..*\//, '/')}`;
    const schema = `${folder}/generated.proto`;
    if (!existsSync(join(this.checkout, 'vendor', schema)))
      throw new Error(`The lab needs vendor/${schema} in order to read protobuf. Run "go mod vendor" in the checkout.`);
    this.root.loadSync([ENVELOPE, schema], { keepCase: true }).resolveAll();
    const envelope = this.root.lookupType('k8s.io.apimachinery.pkg.runtime.Unknown').decode(body.subarray(MAGIC_BYTES));
    const { typeMeta, raw } = envelope as unknown as {
      typeMeta: { apiVersion: string; kind: string };
      raw: Uint8Array;
    };
    const owner = typeMeta.kind === 'DeleteOptions' ? 'k8s.io/apimachinery/pkg/apis/meta/v1' : folder;
    const type = this.root.lookupType(`${owner.replaceAll('/', '.')}.${typeMeta.kind}`);
    const content = messageAsJson(type, type.decode(raw) as unknown as Fields) as Fields;
    return { apiVersion: typeMeta.apiVersion, kind: typeMeta.kind, ...content };
  }
}
