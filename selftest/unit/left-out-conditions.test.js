import assert from 'node:assert/strict';
import { test } from 'node:test';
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
