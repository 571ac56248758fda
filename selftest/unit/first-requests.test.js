import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { test } from 'node:test';
import { FirstRequests } from '../../lab/first-requests.js';
import { scratchFile } from '../support/scratch.js';

test("an operator's open watches are those that have started and not ended", () => {
  const file = scratchFile('audit.log', '');
  const requests = new FirstRequests(file, (user) => user === 'operator');
  const log = (auditID, stage, username, requestURI) =>
    appendFileSync(
      file,
      `${JSON.stringify({ kind: 'Event', auditID, stage, verb: 'watch', user: { username }, requestURI })}\n`,
    );
  log('a', 'ResponseStarted', 'operator', '/api/v1/pods?watch=true');
  log('b', 'ResponseStarted', 'operator', '/api/v1/nodes?watch=true');
  log('b', 'ResponseComplete', 'operator', '/api/v1/nodes?watch=true');
  log('c', 'ResponseStarted', 'admin', '/api/v1/secrets?watch=true');
  assert.deepEqual(requests.openWatches(), ['operator watch /api/v1/pods']);
  assert.ok(requests.includes(['operator watch /api/v1/pods']));
  assert.ok(!requests.includes(['operator watch /api/v1/secrets']));
});
