import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { configWith, run } from '../support/cli.js';
import { startProxy } from '../support/proxy.js';
import { CONFIRM, JOURNAL_HOME, secret, testLab } from '../support/test-lab.js';

/** Calls `act` once, when the first disturbance arrives. */
function atFirstDisturbance(act) {
  let hasActed = false;
  return async (request) => {
    if (hasActed || !request.isDisturbance) return;
    hasActed = true;
    await act(request);
  };
}

/** Each sets a proxy up, and calls `struck` when it does harm. */
const TROUBLES = {
  'cuts every connection': (proxy, lab, struck) => {
    proxy.before = atFirstDisturbance((request) => struck(proxy.cut(request)));
  },
  'freezes every connection': (proxy, lab, struck) => {
    proxy.before = atFirstDisturbance((request) => struck(proxy.freeze(request)));
  },
  'delays, and answers 429 and 5xx': (proxy, lab, struck) => {
    let requests = 0;
    proxy.before = async () => {
      const n = requests++;
      await setTimeout((n % 4) * 60);
      return n % 4 === 3 ? struck([429, 500, 502, 503, 504][n % 5]) : undefined;
    };
  },
  'drops the first reply to every write': (proxy, lab, struck) => {
    const answered = new Set();
    proxy.after = ({ isWrite, method, url, body }) => {
      const key = `${method} ${url} ${body}`;
      return isWrite && answered.size < answered.add(key).size ? struck('drop') : undefined;
    };
  },
  'loses the API server for a restart': (proxy, lab, struck) => {
    proxy.after = atFirstDisturbance(() => void struck(lab.restartApiServer()));
  },
};

async function runThrough(lab, trouble, ids, flags = []) {
  const proxy = await startProxy(lab);
  const strikes = [];
  trouble(proxy, lab, (value) => strikes[strikes.push(value) - 1]);
  try {
    const ended = await run([...ids, ...proxy.flags, ...CONFIRM, ...flags]);
    assert.ok((await Promise.all(strikes)).length > 0, 'the trouble struck');
    return ended;
  } finally {
    proxy.close();
  }
}

function onLab(name, options, tests) {
  describe(name, { concurrency: 1 }, () => {
    const context = {};
    before(async () => (context.lab = await testLab(options)));
    after(() => context.lab.stop());
    tests(context);
  });
}

describe('behind a proxy', { concurrency: 2 }, () => {
  onLab('a healthy lab', {}, (context) => {
    for (const [name, trouble] of Object.entries(TROUBLES)) {
      test(`is not failed when the proxy ${name}`, async () => {
        const id = name.includes('freezes') ? 'token-held-empty' : 'csr-signer-delete';
        const ended = await runThrough(context.lab, trouble, [id]);
        // A frozen watch hides the operator's reaction for longer than the token may be held.
        assert.match(ended.results.verdict, name.includes('freezes') ? /passed|inconclusive/ : /passed/, ended.output);
        assert.equal(await context.lab.client.get(JOURNAL_HOME), undefined);
        assert.ok((await context.lab.client.get(secret('localhost-recovery-client-token'))).data.token);
      });
    }

    test('is inconclusive when its log cannot be read', async () => {
      const refuseLogs = (proxy, lab, struck) =>
        (proxy.before = ({ url }) => (url.includes('/log?') ? struck(403) : undefined));
      const ended = await runThrough(context.lab, refuseLogs, ['csr-signer-delete']);
      assert.equal(ended.code, 3, ended.output);
      assert.match(ended.of['csr-signer-delete'].reason, /no-hot-loop could not be judged.*could not be read/);
    });

    test('ends with exit 4 and the way to restore when the API never comes back', async () => {
      const vanish = (proxy, lab, struck) => {
        proxy.after = atFirstDisturbance((request) => {
          proxy.before = () => struck(503);
          proxy.cut(request);
        });
      };
      const ended = await runThrough(
        context.lab,
        vanish,
        ['csr-signer-delete'],
        configWith({ deadlines: { outage: '6s', request: '5s' } }),
      );
      assert.equal(ended.code, 4, ended.output);
      assert.equal(ended.results.verdict, 'inconclusive');
      assert.match(ended.stdout, /ocp-recovery restore --confirm ocp-recovery-lab/);
    });
  });

  onLab('a lab with a hot loop', { fault: 'csr-signer-hot-loop' }, (context) => {
    for (const [name, trouble] of Object.entries(TROUBLES)) {
      test(`is not passed when the proxy ${name}`, async () => {
        // A long preflight would see the loop before there is a write for the trouble to strike at.
        const flags = configWith({ deadlines: { preflightQuiet: '0s' } });
        const ended = await runThrough(context.lab, trouble, ['csr-signer-delete'], flags);
        assert.match(ended.results.verdict, /failed|inconclusive/, ended.output);
      });
    }
  });
});
