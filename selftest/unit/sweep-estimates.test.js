import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Forecast } from '../../cli/sweep/estimate.js';
import { isInert } from '../../cli/sweep/steering.js';

/** Plays a sweep second by second, and returns each forecast with the time that was really left. */
function forecastsOf(durations, planned, workers) {
  const deadlines = { stillness: 15, quiet: 90 };
  const forecast = new Forecast(planned, workers, deadlines);
  const [queue, running, said] = [[...durations], new Set(), []];
  let now = 0;
  for (; queue.length + running.size > 0; now++) {
    for (const each of running) if (each.endsAt <= now && running.delete(each)) forecast.end(each, now);
    while (running.size < workers && queue.length > 0) {
      const each = { endsAt: now + queue.shift() };
      running.add(each);
      forecast.begin(each, now);
    }
    if (running.size < workers) forecast.noteNoMore();
    said.push(forecast.timeLeft(now));
  }
  const end = now + deadlines.stillness + deadlines.quiet;
  for (; now < end; now++) said.push(forecast.timeLeft(now));
  return said.flatMap((left, at) => (left === undefined ? [] : { at, left, truth: end - at }));
}

test('the time left follows the cases so far, though a third of them fail and take five times as long', () => {
  const durations = Array.from({ length: 145 }, (_, index) => (index % 3 === 0 ? 160 : 32));
  const forecasts = forecastsOf(durations, 145, 10);
  assert.ok(forecasts.length > 1000);
  for (const { at, left, truth } of forecasts)
    assert.ok(
      Math.abs(left - truth) <= Math.max(truth / 3, 90),
      `at ${at} s it said ${left} s, and ${truth} s were left`,
    );
});

test('the time left is not given while the last case takes far longer than the others', () => {
  const forecasts = forecastsOf([30, 30, 30, 30, 30, 600], 6, 2);
  assert.deepEqual(
    forecasts.filter(({ at }) => at > 200 && at < 650),
    [],
  );
});

const found = (kind, content = {}) => ({ ref: { resource: { kind } }, object: { metadata: {}, ...content } });
const strip = (field, key) => ({ name: `strip-${field}`, patch: { metadata: { [field]: { [key]: null } } } });
const monitor = found('ServiceMonitor', { spec: { selector: { matchLabels: { app: 'dns' } } } });

for (const { title, variant, kind, isExpected } of [
  { title: 'a label by which a monitor selects a Service', variant: strip('labels', 'app'), kind: 'Service' },
  { title: 'a label that nothing selects by', variant: strip('labels', 'team'), kind: 'Service', isExpected: true },
  { title: 'that first label on a ConfigMap', variant: strip('labels', 'app'), kind: 'ConfigMap', isExpected: true },
  {
    title: "a namespace's pod security",
    variant: strip('labels', 'pod-security.kubernetes.io/enforce'),
    kind: 'Namespace',
  },
  {
    title: 'the request for a certificate',
    variant: strip('annotations', 'service.beta.openshift.io/serving-cert-secret-name'),
    kind: 'Service',
  },
  {
    title: 'a rule that grants nothing',
    variant: { name: 'add-item:rules', patch: [], grantsNothing: true },
    kind: 'Role',
    isExpected: true,
  },
  { title: 'a deletion', variant: { name: 'delete' }, kind: 'ConfigMap' },
])
  test(`${title} is ${isExpected ? 'harmless drift' : 'ranked as breaking the operand'}`, () => {
    assert.equal(isInert(variant, found(kind), [monitor]), isExpected === true);
  });

test('the time left is not given while most labs wait for the cases of a few', () => {
  const forecast = new Forecast(10, 4, { stillness: 15, quiet: 90 });
  const cases = [{}, {}, {}, {}, {}, {}, {}];
  for (const each of cases.slice(0, 4)) forecast.begin(each, 0);
  for (const each of cases.slice(0, 4)) forecast.end(each, 30);
  forecast.begin(cases[4], 30);
  assert.equal(forecast.timeLeft(31), undefined);
  for (const each of cases.slice(5)) forecast.begin(each, 31);
  assert.ok(forecast.timeLeft(32) > 0);
});
