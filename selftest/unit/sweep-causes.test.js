import assert from 'node:assert/strict';
import { test } from 'node:test';
import { causeOf } from '../../cli/sweep/causes.js';

for (const [build, goSource] of Object.entries({ 'with -trimpath': '', 'without -trimpath': '/usr/lib/golang/src/' }))
  test(`a panic is placed in the operator's own code, in a build ${build}`, () => {
    const proof = [
      'panic: assignment to entry in nil map',
      'panic({0x4056420?, 0x64fb4f0?})',
      `\t${goSource}runtime/panic.go:860 +0x14f`,
      'runtime.mapassign_faststr(0x0)',
      `\t${goSource}internal/runtime/maps/runtime_faststr.go:265 +0x405`,
      'example.com/shop/pkg/runtime.ensureLabels({0x4881f60})',
      '\texample.com/shop/pkg/runtime/labels.go:976 +0x405',
    ];
    assert.equal(
      causeOf('shop', { problem: { check: 'no-panic', proof } }),
      'The shop operator panics at labels.go:976: assignment to entry in nil map',
    );
  });

test('a panic that zap logs on one line has its place and its words too', () => {
  const stacktrace =
    'goroutine 1 [running]:\npanic({0x1?})\n\truntime/panic.go:860 +0x13a\nmain.update()\n\texample.com/op/configmap.go:105 +0x1d2\n';
  const line = `ERROR\tObserved a panic\t{"panic": "assignment to entry in nil map", "stacktrace": ${JSON.stringify(stacktrace)}}`;
  assert.equal(
    causeOf('ingress', { problem: { check: 'no-panic', proof: [line] }, result: {} }, undefined),
    'The ingress operator panics at configmap.go:105: assignment to entry in nil map',
  );
});
