import assert from 'node:assert/strict';
import { test } from 'node:test';
import { badConditionsIn } from '../../core/engine/bad-conditions.js';
import { findMissingInput, markLeftOut } from '../../core/openshift/left-out-conditions.js';

// The messages are those of the real console operator in a lab.
const conditions = [
  { type: 'RouteHealthDegraded', status: 'True', message: 'failed to GET route: connection refused' },
  { type: 'OAuthServingCertValidationDegraded', status: 'True', message: 'oauth-serving-cert configmap not found' },
];
const resource = { kind: 'Console', metadata: { name: 'cluster' }, status: { conditions } };
const missingIfLeftOut = (type) =>
  findMissingInput(markLeftOut(resource, new Set([`condition Console cluster ${type}`])));

test('an input that is missing in the undisturbed lab may keep a change from taking effect', () =>
  assert.equal(missingIfLeftOut(conditions[1].type).message, conditions[1].message));

test('an operand that does not answer excuses nothing, and nor does an input that went missing later', () =>
  assert.equal(missingIfLeftOut(conditions[0].type), undefined));

test('a condition that has turned False since the lab settled is bad, and one that always was is not', () => {
  const falseSince = (type, minute) => ({ type, status: 'False', lastTransitionTime: `2027-01-04T12:${minute}:00Z` });
  const status = { conditions: [falseSince('DNSManaged', '00'), falseSince('CanaryChecksSucceeding', '06')] };
  const state = { get: () => ({ kind: 'IngressController', metadata: { name: 'default' }, status }) };
  const lab = { realOperators: ['ingress'], settledAt: '2027-01-04T12:01:00.500Z' };
  assert.deepEqual(
    badConditionsIn(state, lab, [{ name: 'ingress' }]).map(({ id }) => id),
    ['condition IngressController default CanaryChecksSucceeding'],
  );
});
