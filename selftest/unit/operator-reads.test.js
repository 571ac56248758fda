import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OperatorReads } from '../../lab/fault-proxy/reads.js';

const SENT_ON = {
  'resourceVersion=70': '',
  'labelSelector=app&resourceVersion=70&resourceVersionMatch=NotOlderThan': 'labelSelector=app',
  'resourceVersion=0': 'resourceVersion=0',
  'limit=500&resourceVersion=70': 'limit=500&resourceVersion=70',
  'resourceVersion=70&resourceVersionMatch=Exact': 'resourceVersion=70&resourceVersionMatch=Exact',
};

for (const [asked, expected] of Object.entries(SENT_ON))
  test(`a list with ${asked} ${asked === expected ? 'is sent on as it is' : "does not wait for the server's cache"}`, async () => {
    const request = { method: 'GET', url: `/api/v1/nodes?${asked}`, headers: {} };
    let sent;
    await new OperatorReads().pass(
      { request, send: (url) => url, relay: (url) => (sent = url) },
      { apiVersion: 'v1', plural: 'nodes' },
    );
    assert.equal(sent, `/api/v1/nodes?${expected}`);
  });
