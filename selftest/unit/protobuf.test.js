import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import protobuf from 'protobufjs';
import { ProtobufTranslator } from '../../lab/fault-proxy/protobuf.js';
import { scratch } from '../support/scratch.js';

const file = (name, body) => `syntax = "proto2"; package ${name}; ${body}`;
const META = 'k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto';
const SCHEMAS = {
  'k8s.io/apimachinery/pkg/runtime/generated.proto': file(
    'k8s.io.apimachinery.pkg.runtime',
    `message TypeMeta { optional string apiVersion = 1; optional string kind = 2; }
     message Unknown { optional TypeMeta typeMeta = 1; optional bytes raw = 2; }`,
  ),
  [META]: file(
    'k8s.io.apimachinery.pkg.apis.meta.v1',
    `message Time { optional int64 seconds = 1; }
     message ObjectMeta { optional string name = 1; optional string uid = 2; optional Time creationTimestamp = 3;
       optional int64 generation = 4; map<string, string> labels = 5; }
     message DeleteOptions { optional string propagationPolicy = 1; }`,
  ),
  'github.com/openshift/api/path/v1/generated.proto': file(
    'github.com.openshift.api.path.v1',
    `import "${META}";
     message IntOrString { optional int64 type = 1; optional int32 intVal = 2; optional string strVal = 3; }
     message Path { optional .k8s.io.apimachinery.pkg.apis.meta.v1.ObjectMeta metadata = 1; repeated IntOrString ports = 2;
       optional int32 weight = 3; optional .k8s.io.apimachinery.pkg.apis.meta.v1.Time openedAt = 4; }`,
  ),
};
const checkout = scratch(Object.fromEntries(Object.entries(SCHEMAS).map(([path, text]) => [`vendor/${path}`, text])));
const root = new protobuf.Root();
root.resolvePath = (_, path) => join(checkout, 'vendor', path);
root.loadSync(Object.keys(SCHEMAS));

const PROTOBUF = 'application/vnd.kubernetes.protobuf';
const apiVersion = 'path.openshift.io/v1';

function requestWith(kind, content, url = `/apis/${apiVersion}/paths`) {
  const raw = root.lookupType(kind).encode(content).finish();
  const envelope = root.lookupType('Unknown').encode({ typeMeta: { apiVersion, kind }, raw }).finish();
  const headers = { 'content-type': PROTOBUF, accept: `${PROTOBUF},application/json` };
  return { method: 'POST', url, headers, body: Buffer.concat([Buffer.from('k8s\0'), envelope]) };
}

test("protobuf for one of OpenShift's kinds becomes the JSON that Go would have sent", () => {
  const { headers, body } = new ProtobufTranslator(checkout).translate(
    requestWith('Path', {
      metadata: { name: 'a', uid: '', creationTimestamp: {}, generation: 3, labels: { blank: '' } },
      ports: [
        { type: 0, intVal: 443, strVal: '' },
        { type: 1, intVal: 0, strVal: 'https' },
      ],
      weight: 0,
      openedAt: { seconds: 1767225600 },
    }),
  );
  assert.deepEqual(JSON.parse(body), {
    apiVersion,
    kind: 'Path',
    metadata: { name: 'a', generation: 3, labels: { blank: '' } },
    ports: [443, 'https'],
    weight: 0,
    openedAt: '2026-01-01T00:00:00Z',
  });
  assert.deepEqual([headers['content-type'], headers.accept], ['application/json', 'application/json']);
});

test('the options of a deletion are translated too', () => {
  const { body } = new ProtobufTranslator(checkout).translate(
    requestWith('DeleteOptions', { propagationPolicy: 'Orphan' }),
  );
  assert.equal(JSON.parse(body).propagationPolicy, 'Orphan');
});

test("a request for one of Kubernetes' own kinds stays as it is", () => {
  const request = requestWith('Path', {}, '/apis/apps/v1/deployments');
  assert.equal(new ProtobufTranslator(checkout).translate(request), request);
});

test('a checkout without the schema is told what it lacks', () => {
  assert.throws(
    () => new ProtobufTranslator(scratch()).translate(requestWith('Path', {})),
    /api\/path\/v1\/generated\.proto/,
  );
});
